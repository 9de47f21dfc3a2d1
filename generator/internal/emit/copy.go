package emit

import (
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/templates"
)

// runtimePackage is the source of one package of the runtime.
type runtimePackage struct {
	// files holds each file's text, by name.
	files map[string]string
	// imports names the runtime's packages that it imports.
	imports []string
}

// loadRuntime returns the runtime's packages by name.
var loadRuntime = sync.OnceValues(func() (map[string]*runtimePackage, error) {
	root, err := templates.Runtime()
	if err != nil {
		return nil, err
	}
	paths, err := fs.Glob(root, "*/*.go")
	packages := map[string]*runtimePackage{}
	for _, file := range paths {
		source, err := fs.ReadFile(root, file)
		if err != nil {
			return nil, err
		}
		syntax, err := parser.ParseFile(token.NewFileSet(), file, source, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		name := path.Dir(file)
		if packages[name] == nil {
			packages[name] = &runtimePackage{files: map[string]string{}}
		}
		packages[name].files[path.Base(file)] = string(source)
		for _, spec := range syntax.Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // It has parsed.
			if other, isRuntime := strings.CutPrefix(importPath, templates.RuntimePath+"/"); isRuntime {
				packages[name].imports = append(packages[name].imports, other)
			}
		}
	}
	return packages, err
})

// copyRuntime returns the runtime's packages among some import paths, and all that they import. Only their import paths change.
func (e *emitter) copyRuntime(imported map[string]bool) (files []File, _ error) {
	packages, err := loadRuntime()
	if err != nil {
		return nil, err
	}
	needed := map[string]bool{}
	var need func(name string)
	need = func(name string) {
		if !needed[name] {
			needed[name] = true
			for _, other := range packages[name].imports {
				need(other)
			}
		}
	}
	for name := range packages {
		if imported[e.runtimeRoot()+"/"+name] {
			need(name)
		}
	}

	top, err := format.Source([]byte(e.stamp() + "// " + outdir.CopyLabel + templates.RuntimePath + "\n\npackage p\n"))
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		for base, source := range packages[name].files {
			source = strings.ReplaceAll(source, `"`+templates.RuntimePath+"/", `"`+e.runtimeRoot()+"/")
			files = append(files, File{path.Join(outdir.CopyDir, name, "zz_generated."+base), []byte(strings.TrimSuffix(string(top), "package p\n") + source)})
		}
	}
	return files, nil
}
