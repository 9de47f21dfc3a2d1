// Command apicheck prints each part of a release's generated API that today's output
// lacks. apidiff cannot: it does not look at the methods of a type behind an alias.
//
//	apicheck FILE DIR
//
// FILE is what apidiff -m -w wrote of a module, and DIR is that module with today's output.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
	"slices"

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

func read(name string) ([]*types.Package, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReader(file)
	if _, err := content.ReadString('\n'); err != nil { // The module's path comes first.
		return nil, err
	}
	return gcexportdata.ReadBundle(content, token.NewFileSet(), map[string]*types.Package{})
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
