package outdir

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/predicategen/predicate-gen/templates"
)

// Module is the Go module that an output directory is in.
type Module struct {
	Dir, Path string
	// These say that the module requires controller-runtime, and our runtime.
	HasControllerRuntime, HasRuntime bool
}

// ModuleRoot returns the nearest directory at or above dir that holds a go.mod.
func ModuleRoot(dir string) (root string, ok bool) {
	for root = dir; ; root = filepath.Dir(root) {
		if info, err := os.Stat(filepath.Join(root, "go.mod")); err == nil && !info.IsDir() {
			return root, true
		}
		if filepath.Dir(root) == root {
			return "", false
		}
	}
}

// Modules holds the modules that were read so far, by directory.
type Modules map[string]Module

// Find returns the module that holds dir, and the import path that dir has in it.
func (m Modules) Find(dir string) (_ Module, importPath string, err error) {
	root, ok := ModuleRoot(dir)
	if !ok {
		return Module{}, "", errors.New("the output directory is in no Go module; point --output-dir into your operator's module")
	}
	found, known := m[root]
	if !known {
		if found, err = readModule(root); err != nil {
			return Module{}, "", err
		}
		m[root] = found
	}
	relative, err := filepath.Rel(root, dir)
	if err != nil {
		return Module{}, "", err
	}
	importPath = path.Join(found.Path, filepath.ToSlash(relative))
	if err := module.CheckImportPath(importPath); err != nil {
		return Module{}, "", fmt.Errorf("the output directory cannot be a Go package: %w; choose another --output-dir", err)
	}
	return found, importPath, nil
}

func readModule(root string) (Module, error) {
	const controllerRuntime = "sigs.k8s.io/controller-runtime"
	name := filepath.Join(root, "go.mod")
	content, err := os.ReadFile(name)
	if err != nil {
		return Module{}, err
	}
	file, err := modfile.ParseLax(name, content, nil)
	if err != nil {
		return Module{}, err
	}
	if file.Module == nil {
		return Module{}, fmt.Errorf("%s has no module line", name)
	}
	has := func(path string) bool {
		return file.Module.Mod.Path == path || slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
	}
	return Module{root, file.Module.Mod.Path, has(controllerRuntime), has(templates.RuntimePath)}, nil
}
