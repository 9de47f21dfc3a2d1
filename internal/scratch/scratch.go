// Package scratch starts the Go modules in which tests generate and compile.
package scratch

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/mod/modfile"

	"github.com/predicategen/predicate-gen/templates"
)

// Form says how a module's output gets the runtime.
type Form int

// The forms.
const (
	// Imported requires this checkout's runtime, which the build cache then holds for every test.
	Imported Form = iota
	Copied
)

// Repository returns the root of this checkout.
func Repository() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Module writes a go.mod and a go.sum into dir, with the requirements of testdata/cases.
func Module(dir, path string, form Form) error {
	cases := filepath.Join(Repository(), "testdata", "cases")
	goMod, modErr := os.ReadFile(filepath.Join(cases, "go.mod"))
	goSum, sumErr := os.ReadFile(filepath.Join(cases, "go.sum"))
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err := cmp.Or(modErr, sumErr, err); err != nil {
		return err
	}
	err = file.AddModuleStmt(path)
	for _, local := range file.Replace {
		if old := local.Old.Path; old == templates.RuntimePath && form == Imported {
			err = cmp.Or(err, file.AddReplace(old, "", filepath.Join(cases, local.New.Path), ""))
		} else {
			err = cmp.Or(err, file.DropRequire(old), file.DropReplace(old, ""))
		}
	}
	file.Cleanup()
	return cmp.Or(err, os.MkdirAll(dir, 0o777),
		os.WriteFile(filepath.Join(dir, "go.mod"), modfile.Format(file.Syntax), 0o666),
		os.WriteFile(filepath.Join(dir, "go.sum"), goSum, 0o666))
}
