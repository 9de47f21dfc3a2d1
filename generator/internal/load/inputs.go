package load

import (
	"cmp"
	"context"
	"errors"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/predicategen/predicate-gen/markers"
)

// Input is a package that the patterns match.
type Input struct {
	ImportPath, Dir string
	// Markers holds the well-formed, well-placed markers, in source order.
	Markers []*Marker
	// Editable is false for a package in the module cache or a vendor directory.
	Editable bool
	// IsModuleRoot says that the directory above belongs to another module, or to none.
	IsModuleRoot bool

	goFiles      []string
	inMainModule bool
}

// Inputs returns the packages that patterns match, by import path, and reports
// every mistake in the syntax and placement of their markers.
func (l *Loader) Inputs(ctx context.Context, patterns []string) (inputs []*Input) {
	listed, err := l.list(ctx, l.dir, patterns)
	if err != nil {
		l.diags.Errorf(token.Position{}, "cannot list packages: %s", goListMessage(err.Error()))
		return nil
	}
	if len(listed) == 0 {
		l.diags.Errorf(token.Position{}, "no package matches %s; check the path, and for a nested module run predicate-gen in that module", strings.Join(patterns, " "))
	}
	var all []string
	for _, pkg := range listed {
		all = append(all, pkg.GoFiles...)
	}
	l.parse(all, mayHoldMarkers)

	for _, pkg := range listed {
		switch {
		case pkg.PkgPath == "command-line-arguments":
			l.diags.Errorf(token.Position{}, "the arguments must be packages, not files; pass the directory, such as ./api/v1")
		case len(pkg.GoFiles) == 0 && len(pkg.IgnoredFiles) == 0 && len(pkg.Errors) > 0:
			l.diags.Errorf(token.Position{}, "cannot load %s: %s%s", pkg.ID, goListMessage(pkg.Errors[0].Msg), l.adviceOnDirectory(pkg.ID))
		default:
			inputs = append(inputs, l.input(pkg))
		}
	}
	return inputs
}

// adviceOnDirectory covers an argument that names a directory and no package, such as ./api, or api/v1 without its ./.
func (l *Loader) adviceOnDirectory(argument string) string {
	if info, err := os.Stat(filepath.Join(l.dir, argument)); err != nil || !info.IsDir() || !filepath.IsLocal(argument) {
		return ""
	}
	return "; for the packages in and below that directory, write ./" + filepath.ToSlash(filepath.Join(argument, "..."))
}

// StillMarked returns those of the packages that exist in the module at dir and hold markers.
func (l *Loader) StillMarked(ctx context.Context, dir string, importPaths []string) (marked []string, err error) {
	listed, err := l.list(ctx, dir, importPaths)
	if err != nil {
		return nil, errors.New(goListMessage(err.Error()))
	}
	for _, pkg := range listed {
		files := l.parse(slices.Concat(pkg.GoFiles, goFilesAmong(pkg.IgnoredFiles)), mayHoldMarkers)
		if slices.ContainsFunc(files, func(f *file) bool { return len(markerComments(f.syntax)) > 0 }) {
			marked = append(marked, pkg.PkgPath)
		}
	}
	return marked, nil
}

func (l *Loader) list(ctx context.Context, dir string, patterns []string) ([]*packages.Package, error) {
	listed, err := l.goList(ctx, dir, 0, patterns...)
	slices.SortFunc(listed, func(a, b *packages.Package) int { return cmp.Compare(a.ID, b.ID) })
	return listed, err
}

func (l *Loader) input(pkg *packages.Package) *Input {
	input := &Input{ImportPath: pkg.PkgPath, Dir: pkg.Dir, goFiles: pkg.GoFiles}
	l.inputs[pkg.PkgPath] = input
	if module := pkg.Module; module != nil {
		input.inMainModule = module.Main
		input.IsModuleRoot = module.Path == pkg.PkgPath
		input.Editable = module.Main || module.Dir != "" && module.Replace != nil && module.Replace.Version == ""
	}
	for _, path := range pkg.GoFiles {
		if f := l.files[path]; f != nil && l.parsedWell(f) {
			input.Markers = append(input.Markers, l.markersIn(f, pkg.PkgPath)...)
			l.report(l.commentsOf(f).problems...)
		}
	}

	l.warnOfUnread(goFilesAmong(pkg.IgnoredFiles), "build constraints exclude this file; pass its tags with --tags")
	entries, _ := os.ReadDir(pkg.Dir) // go list has just read it.
	var tests, unlisted []string
	for _, entry := range entries {
		switch name, path := entry.Name(), filepath.Join(pkg.Dir, entry.Name()); {
		case strings.HasSuffix(name, "_test.go"):
			tests = append(tests, path)
		case entry.IsDir(), name[0] == '.', name[0] == '_':
		case len(pkg.Errors) > 0 && !slices.Contains(pkg.GoFiles, path) && !slices.Contains(pkg.IgnoredFiles, path):
			unlisted = append(unlisted, path)
		}
	}
	l.warnOfUnread(tests, "test files are not read; move it to another file")

	// go list leaves out a file that it cannot read, or whose build constraint is malformed. Its markers must not vanish.
	for _, f := range l.parse(goFilesAmong(unlisted), mayHoldMarkers) {
		if lines := markerComments(f.syntax); l.parsedWell(f) && len(lines) > 0 {
			l.diags.Errorf(l.Position(lines[0].pos), "cannot use this marker, because the go command rejects its file: %s", goListMessage(pkg.Errors[0].Msg))
		}
	}
	return input
}

// goFilesAmong returns the Go files that are not tests.
func goFilesAmong(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go")
	})
}

func (l *Loader) warnOfUnread(paths []string, why string) {
	for _, f := range l.parse(paths, mayHoldMarkers) {
		for _, line := range markerComments(f.syntax) {
			l.diags.Warnf(l.Position(line.pos), "this %s marker has no effect: %s", markers.Prefix, why)
		}
	}
}

func (l *Loader) report(problems ...problem) {
	for _, p := range problems {
		if p.warning {
			l.diags.Warnf(l.Position(p.pos), "%s", p.message)
		} else {
			l.diags.Errorf(l.Position(p.pos), "%s", p.message)
			l.rejected[p.marker] = true
		}
	}
}
