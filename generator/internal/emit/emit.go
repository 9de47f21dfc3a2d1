// Package emit renders a plan as Go source. It sees no marker and no go/types,
// and finds no mistake in them: a plan is already checked.
package emit

import (
	"bytes"
	"fmt"
	"go/format"
	"go/token"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// File is a generated file.
type File struct {
	Name    string
	Content []byte
}

const (
	allowDeprecated = "\n//lint:file-ignore SA1019 A deprecated field can still change.\n"
	allowUnused     = "\n//lint:file-ignore U1000 The markers may not use all of a feature.\n"
)

// emitter renders one package.
type emitter struct {
	plan  *plan.Package
	names *names
	// needs holds the names of the support code that the other files use.
	needs map[string]bool
	// called lists the helpers that are used, in the order of their first use.
	called   []*plan.Helper
	isCalled map[*plan.Helper]bool
}

// Package renders a plan. header is a Go comment or "", and declared holds the
// names that the user's files in the output package declare.
func Package(p *plan.Package, header string, declared map[string]token.Position) (files []File, clashes []Clash, err error) {
	library, err := loadLibrary()
	if err != nil {
		return nil, nil, err
	}
	e := &emitter{plan: p, needs: map[string]bool{}, isCalled: map[*plan.Helper]bool{}}
	e.names = chooseNames(p, func(name string) bool {
		_, isDeclared := declared[name]
		return isDeclared || library.byName[name] != nil
	})

	// The order matters: each file holds what those before it turned out to need.
	for _, f := range []*file{e.watchesFile(), e.equalFile()} {
		if len(f.decls) == 0 {
			continue
		}
		var source bytes.Buffer
		source.WriteString(preamble(p, header, f.sources) + allowDeprecated + importBlock(f.imports))
		if err := f.render(&source); err != nil {
			return nil, nil, err
		}
		content, err := format.Source(source.Bytes())
		if err != nil {
			return nil, nil, fmt.Errorf("predicate-gen made an invalid %s, which is a bug in it: %w", f.name, err)
		}
		files = append(files, File{f.name, content})
	}

	top, err := format.Source([]byte(preamble(p, header, nil)))
	if err != nil {
		return nil, nil, fmt.Errorf("the header is not a Go comment: %w", err)
	}
	files = append(files, File{"zz_generated.support.go", append(top, allowUnused+library.selection(e.needs)...)})
	clashes, err = giveWay(files, declared)
	return files, clashes, err
}

// preamble returns a file's text up to its imports.
func preamble(p *plan.Package, header string, sources []string) string {
	if header != "" {
		header += "\n\n"
	}
	header += "// " + outdir.Stamp + "\n"
	for _, source := range sources {
		header += "// " + outdir.SourceLabel + source + "\n"
	}
	return header + "\npackage " + p.Name + "\n"
}
