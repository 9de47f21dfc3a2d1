package emit

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/templates"
)

const needsDirective = "\n//support:needs "

// library is the support code. A package gets whole files of it.
type library struct {
	// files goes by name, without the directory and ".go".
	files map[string]*supportFile
	// byName holds the file that declares each top-level name.
	byName map[string]*supportFile

	// selections remembers each result, since the packages of one repository need much the same.
	selections sync.Map
}

// supportFile is one file of templates/support.
type supportFile struct {
	name string
	// needs names the files that must come with it.
	needs []string
	// imports holds the name of each imported package, by path.
	imports map[string]string
	// body is the text below the imports.
	body string
}

var loadLibrary = sync.OnceValues(func() (*library, error) {
	files, err := templates.Support()
	if err != nil {
		return nil, err
	}
	l := &library{files: map[string]*supportFile{}, byName: map[string]*supportFile{}}
	for _, file := range files {
		if err := l.add(file); err != nil {
			return nil, err
		}
	}
	for _, file := range l.files {
		for _, name := range file.needs {
			if l.files[name] == nil {
				return nil, fmt.Errorf("the support file %s needs %s, which does not exist", file.name, name)
			}
		}
	}
	return l, nil
})

func (l *library) add(source templates.File) error {
	syntax, err := parser.ParseFile(token.NewFileSet(), source.Name, source.Source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	file := &supportFile{name: strings.TrimSuffix(path.Base(source.Name), ".go"), imports: map[string]string{}}
	l.files[file.name] = file
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		file.imports[importPath] = cmp.Or(spec.Name, ast.NewIdent(path.Base(importPath))).Name
	}
	headEnd := syntax.Name.End()
	for _, decl := range syntax.Decls {
		if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			headEnd = decl.End()
		}
		for _, name := range outdir.DeclaredNames(decl) {
			l.byName[name.Name] = file
		}
	}
	file.body = source.Source[headEnd-syntax.FileStart:]
	if _, rest, ok := strings.Cut(source.Source[syntax.Name.End()-syntax.FileStart:], needsDirective); ok {
		line, _, _ := strings.Cut(rest, "\n")
		file.needs, file.body = strings.Fields(line), strings.Replace(file.body, needsDirective+line+"\n", "", 1)
	}
	file.body = "\n" + strings.TrimLeft(file.body, "\n")
	return nil
}

// selection returns the support code that declares the used names, from its imports on.
func (l *library) selection(used map[string]bool) string {
	chosen := map[string]bool{}
	for name := range used {
		if file := l.byName[name]; file != nil {
			l.choose(file, chosen)
		}
	}
	names := slices.Sorted(maps.Keys(chosen))
	key := strings.Join(names, " ")
	source, known := l.selections.Load(key)
	if !known {
		source, _ = l.selections.LoadOrStore(key, l.join(names))
	}
	return source.(string)
}

// choose adds a file and all that it needs.
func (l *library) choose(file *supportFile, chosen map[string]bool) {
	if !chosen[file.name] {
		chosen[file.name] = true
		for _, name := range file.needs {
			l.choose(l.files[name], chosen)
		}
	}
}

// join makes some files into one.
func (l *library) join(names []string) string {
	imports := map[string]string{}
	var bodies strings.Builder
	for _, name := range names {
		maps.Copy(imports, l.files[name].imports)
		bodies.WriteString(l.files[name].body)
	}
	return importBlock(imports) + bodies.String()
}
