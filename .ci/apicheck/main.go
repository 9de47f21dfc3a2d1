// Command apicheck prints each part of a release's generated API that today's output
// lacks. apidiff cannot: it does not look at the methods of a type behind an alias.
//
//	apicheck FILE DIR
//
// FILE is what apidiff -m -w wrote of a module, and DIR is that module with today's output.
package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apicheck FILE DIR")
	}
	released, readErr := read(os.Args[1])
	current, loadErr := load(os.Args[2])
	if err := errors.Join(readErr, loadErr); err != nil {
		log.Fatal(err)
	}
	promised, kept := describeOutputs(released), describeOutputs(current)
	if len(promised) == 0 {
		log.Fatalf("%s holds no output package", os.Args[1])
	}
	for _, line := range promised {
		if _, found := slices.BinarySearch(kept, line); !found {
			fmt.Println(line)
		}
	}
}

// read reads apidiff's archive, which has the export data of each package in PATH.x.
func read(name string) (all []*types.Package, _ error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	for _, entry := range archive.File {
		if importPath, isPackage := strings.CutSuffix(entry.Name, ".x"); isPackage {
			data, err := fs.ReadFile(archive, entry.Name)
			if err != nil {
				return nil, err
			}
			pkg, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, importPath)
			if err != nil {
				return nil, err
			}
			all = append(all, pkg)
		}
	}
	return all, nil
}

func load(dir string) (all []*types.Package, _ error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, "./...")
	if packages.PrintErrors(loaded) > 0 {
		return nil, fmt.Errorf("%s does not compile", dir)
	}
	for _, pkg := range loaded {
		all = append(all, pkg.Types)
	}
	return all, err
}

func describeOutputs(all []*types.Package) (lines []string) {
	for _, pkg := range all {
		if path.Base(pkg.Path()) == "watches" {
			lines = append(lines, describe(pkg)...)
		}
	}
	slices.Sort(lines)
	return lines
}
