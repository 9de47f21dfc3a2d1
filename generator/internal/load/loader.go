// Package load reads Go source. It finds the input packages and their markers,
// and then type-checks the declarations that those markers reach, and no others.
//
// A good run starts the go command a fixed number of times: Inputs lists the
// patterns, and Types lists the dependencies once for each output module.
package load

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/version"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// Loader holds what a run has parsed. It is not safe for concurrent use.
type Loader struct {
	dir  string
	tags string
	// goVersion is that of the go command.
	goVersion string
	diags     *diag.List
	fset      *token.FileSet
	files     map[string]*file
	// inputs goes by import path.
	inputs map[string]*Input
	// rejected holds the name of each marker for which an error was reported here.
	rejected map[string]bool
}

// file is a parsed Go file.
type file struct {
	syntax *ast.File
	// err is why it could not be read, or parsed in full.
	err        error
	hasMarkers bool
	// comments is set once something asks for them.
	comments *fileComments
}

// New returns a loader for patterns that are relative to dir.
func New(ctx context.Context, dir string, tags []string, diags *diag.List) (*Loader, error) {
	env, err := readGoEnv(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &Loader{
		dir: dir, tags: mergeTags(env.Flags, tags), goVersion: env.Version, diags: diags,
		fset: token.NewFileSet(), files: map[string]*file{}, inputs: map[string]*Input{}, rejected: map[string]bool{},
	}, nil
}

// Position returns where pos is, ignoring //line directives.
func (l *Loader) Position(pos token.Pos) token.Position {
	return l.fset.PositionFor(pos, false)
}

// Rejected reports whether a marker with one of some names did not parse, or is
// misplaced. The run fails then, and what seems to be missing may be in that marker.
func (l *Loader) Rejected(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return l.rejected[name] })
}

// parse returns the files among paths whose content is wanted, but never our own output.
func (l *Loader) parse(paths []string, wanted func(content []byte) bool) (files []*file) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var parsed sync.Map
	for _, path := range paths {
		if l.files[path] != nil {
			continue
		}
		group.Go(func() error {
			content, err := os.ReadFile(path)
			switch {
			case err != nil && outdir.HasOurName(path) && errors.Is(err, os.ErrNotExist): // Another run removed it.
			case err != nil:
				parsed.Store(path, &file{syntax: &ast.File{Name: &ast.Ident{}}, err: err})
			case outdir.HasOurName(path) && outdir.IsOurs(content), !wanted(content):
			default:
				syntax, err := parseFile(l.fset, path, content)
				parsed.Store(path, &file{syntax: syntax, err: err, hasMarkers: mayHoldMarkers(content)})
			}
			return nil
		})
	}
	_ = group.Wait() // Each file keeps its own error.
	for _, path := range paths {
		if f, ok := parsed.Load(path); ok {
			l.files[path] = f.(*file)
		}
		if f := l.files[path]; f != nil {
			files = append(files, f)
		}
	}
	return files
}

// parseFile accepts the generic methods of Go 1.27. An older parser reads them in
// full before it objects, and no generic method affects how a type is compared.
func parseFile(fset *token.FileSet, path string, content []byte) (*ast.File, error) {
	syntax, err := parser.ParseFile(fset, path, content, parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		list = slices.DeleteFunc(list, func(e *scanner.Error) bool { return e.Msg == "method must have no type parameters" })
		err = list.Err()
	}
	return syntax, err
}

// mayHoldMarkers is a quick test that also lets misspelled prefixes through. It reads past
// invisible characters, and so past the zeros of UTF-16, so that such a file is reported and not overlooked.
func mayHoldMarkers(content []byte) bool {
	text := visible(string(content))
	return slices.ContainsFunc([]string{"ube:", "UBE:", "ube :"}, func(prefix string) bool { return strings.Contains(text, prefix) }) || wrongPrefix.MatchString(text)
}

// parsedWell reports a file's first syntax error, if it has one.
func (l *Loader) parsedWell(f *file) bool {
	if list, ok := errors.AsType[scanner.ErrorList](f.err); ok {
		l.diags.Errorf(list[0].Pos, "syntax error: %s%s", list[0].Msg, l.adviceOnSyntax())
	} else if f.err != nil {
		l.diags.Errorf(token.Position{}, "%v", f.err)
	}
	return f.err == nil
}

// adviceOnSyntax covers source that may be right, in a newer Go than this program's parser knows.
func (l *Loader) adviceOnSyntax() string {
	built, used := version.Lang(runtime.Version()), version.Lang(l.goVersion)
	if built == "" || version.Compare(used, built) <= 0 {
		return ""
	}
	return fmt.Sprintf("; if %s accepts this, rebuild predicate-gen with that Go, since it was built with %s", used, built)
}
