package load

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/markers"
)

// Universe is the types that some inputs reach, as one module sees them.
type Universe struct {
	*Loader
	roots   map[string]*packages.Package
	sources map[string]*source
	// listed holds the roots and all that they import.
	listed map[string]*packages.Package
	// unrequired holds the wanted packages that need a module which go.mod leaves out.
	unrequired map[string]bool
}

// Types loads what the inputs' markers reach, from the module in moduleDir. It
// returns nil after reporting why, if it cannot.
func (l *Loader) Types(ctx context.Context, moduleDir string, inputs []*Input) *Universe {
	wanted := wantedTypes{}
	for _, input := range inputs {
		for _, marker := range input.Markers {
			if marker.Place != markers.OnPackage {
				wanted.add(input.ImportPath, everyType)
				wanted.add(input.ImportPath, marker.TypeName)
			}
			wanted.addNamedBy(marker)
		}
	}
	for {
		u := l.reachAll(ctx, moduleDir, inputs, wanted)
		if u == nil {
			return nil
		}
		// A field marker in a package that is no input can name a type that none of them does.
		if !u.addNamedByFields(wanted) {
			for _, importPath := range slices.Sorted(maps.Keys(u.sources)) {
				u.sources[importPath].check(l.fset)
			}
			return u
		}
	}
}

// wantedTypes holds the names of types to load, by import path.
type wantedTypes map[string][]string

func (w wantedTypes) add(importPath, name string) (isNew bool) {
	if isNew = !slices.Contains(w[importPath], name); isNew {
		w[importPath] = append(w[importPath], name)
	}
	return isNew
}

func (w wantedTypes) addNamedBy(marker *Marker) (grew bool) {
	for _, name := range marker.TypeNames() {
		grew = w.add(cmp.Or(name.ImportPath, marker.Home), name.Name) || grew
	}
	return grew
}

// addNamedByFields adds the types that the markers on reached fields name.
func (u *Universe) addNamedByFields(wanted wantedTypes) (grew bool) {
	for _, src := range u.sources {
		for _, f := range src.files {
			if !f.hasMarkers {
				continue
			}
			for _, marker := range u.commentsOf(f).markers {
				if marker.Place == markers.OnField && src.reached[marker.TypeName] {
					grew = wanted.addNamedBy(marker) || grew
				}
			}
		}
	}
	return grew
}

// reachAll lists the wanted packages, and parses what the wanted types need.
func (l *Loader) reachAll(ctx context.Context, moduleDir string, inputs []*Input, wanted wantedTypes) *Universe {
	u := &Universe{
		Loader: l, roots: map[string]*packages.Package{}, sources: map[string]*source{},
		listed: map[string]*packages.Package{}, unrequired: map[string]bool{},
	}
	if len(wanted) == 0 {
		return u
	}

	paths := slices.Sorted(maps.Keys(wanted))
	roots, err := u.listRoots(ctx, moduleDir, paths)
	if err != nil {
		l.diags.Errorf(token.Position{}, "cannot load packages: %s", goListMessage(err.Error()))
		return nil
	}
	for _, root := range roots {
		u.roots[root.ID] = root
	}
	for pkg := range packages.Postorder(roots) {
		u.listed[pkg.ID] = pkg
	}
	for _, input := range inputs {
		if root := u.roots[input.ImportPath]; root != nil && !u.adopt(root, input, moduleDir) {
			return nil
		}
	}

	errorsBefore := l.diags.Errors()
	for _, importPath := range paths {
		if root := u.roots[importPath]; root != nil && len(root.GoFiles) > 0 {
			for _, name := range wanted[importPath] {
				u.reach(u.sourceOf(root), name)
			}
		}
	}
	if l.diags.Errors() > errorsBefore {
		return nil
	}
	return u
}

// listRoots lists packages with all that they import. One that go.mod does not
// provide for fails the whole list, so it is singled out, and Lookup reports it at its marker.
func (u *Universe) listRoots(ctx context.Context, moduleDir string, paths []string) ([]*packages.Package, error) {
	const mode = packages.NeedImports | packages.NeedDeps
	roots, err := u.goList(ctx, moduleDir, mode, paths...)
	if !lacksRequirement(err) {
		return roots, err
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		if u.inputs[path] == nil {
			_, err := u.goList(ctx, moduleDir, 0, path)
			u.unrequired[path] = lacksRequirement(err)
		}
		return u.unrequired[path]
	})
	if len(paths) == 0 {
		return nil, nil
	}
	return u.goList(ctx, moduleDir, mode, paths...)
}

// adopt makes the output's module read an input's own files, where it would read a copy.
func (u *Universe) adopt(root *packages.Package, input *Input, moduleDir string) bool {
	goMod := diag.File(filepath.Join(moduleDir, "go.mod"))
	if len(root.GoFiles) == 0 {
		u.diags.Errorf(goMod, "the output's module cannot import %s: %s; require its module here, with a replace line or a go.work file", input.ImportPath, whyMissing(root))
		return false
	}
	sameContent := func(a, b string) bool {
		contentA, errA := os.ReadFile(a)
		contentB, errB := os.ReadFile(b)
		return errA == nil && errB == nil && bytes.Equal(contentA, contentB)
	}
	if !slices.Equal(root.GoFiles, input.goFiles) && !slices.EqualFunc(root.GoFiles, input.goFiles, sameContent) {
		u.diags.Warnf(goMod, "this module builds with a different version of %s than the one that holds the markers, so the output may not compile; run go mod vendor, or add a replace line or a go.work file", input.ImportPath)
	}
	root.GoFiles = input.goFiles
	return true
}

func whyMissing(pkg *packages.Package) string {
	if pkg == nil || len(pkg.Errors) == 0 {
		return "it has no Go files"
	}
	if strings.Contains(pkg.Errors[0].Msg, "disabled by -mod=vendor") {
		return fmt.Sprintf("it is not vendored; add import _ %q to a Go file, and run go mod vendor", pkg.ID)
	}
	return goListMessage(pkg.Errors[0].Msg)
}
