// Package outdir inspects a directory that output goes to: its module and
// import path, the names that its other files declare, and our earlier files.
package outdir

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Dir is an output directory, which need not exist.
type Dir struct {
	Path string
	// PackageName is that of the other Go files in it, or else follows from the directory's name.
	PackageName string
	// Declared holds the package-level names of those files, and their methods as Type.Method.
	Declared map[string]token.Position
	// Ours holds the content of our earlier files, by path.
	Ours map[string][]byte
	// Sources lists the input packages that those files were generated from.
	Sources []string
}

// Read inspects the directory at an absolute path.
func Read(path string) (*Dir, error) {
	dir := &Dir{Path: path, Declared: map[string]token.Position{}, Ours: map[string][]byte{}}
	entries, err := os.ReadDir(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the output directory: %w", err)
	}
	sources := map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		file := filepath.Join(path, name)
		content, err := os.ReadFile(file)
		switch {
		case errors.Is(err, fs.ErrNotExist): // Another run removed it.
		case err != nil:
			return nil, fmt.Errorf("cannot read the output directory: %w", err)
		case HasOurName(name) && IsOurs(content):
			dir.Ours[file] = content
			for _, source := range labelled(content, SourceLabel) {
				sources[source] = true
			}
		default:
			dir.addDeclarations(file, content)
		}
	}
	dir.Sources = slices.Sorted(maps.Keys(sources))
	if dir.PackageName == "" {
		dir.PackageName = packageName(filepath.Base(path))
	}
	return dir, nil
}

// Copies is what stands in the packages below an output directory's CopyDir.
type Copies struct {
	// Ours holds the content of our earlier copies, by path.
	Ours map[string][]byte
	// Others holds one Go file that is no copy for each directory that has any.
	Others map[string]string
}

// ReadCopies inspects the directories that copies of the runtime's packages can be in.
func (d *Dir) ReadCopies() (Copies, error) {
	copies, root := Copies{map[string][]byte{}, map[string]string{}}, filepath.Join(d.Path, CopyDir)
	names, _ := fs.Glob(os.DirFS(root), "*/[^._]*.go") // Only a malformed pattern fails.
	for _, name := range names {
		path := filepath.Join(root, name)
		var content []byte
		var err error
		if HasOurName(name) {
			if content, err = os.ReadFile(path); errors.Is(err, fs.ErrNotExist) {
				continue // Another run removed it.
			} else if err != nil {
				return copies, fmt.Errorf("cannot read the output directory: %w", err)
			}
		}
		if IsCopy(content) {
			copies.Ours[path] = content
		} else {
			copies.Others[filepath.Dir(path)] = path
		}
	}
	return copies, nil
}

// addDeclarations notes what a user's file declares, as far as it parses.
func (d *Dir) addDeclarations(path string, content []byte) {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, path, content, parser.SkipObjectResolution|parser.ParseComments)
	if file == nil || file.Name.Name == "" || strings.HasSuffix(file.Name.Name, "_test") || isIgnored(file) {
		return
	}
	d.PackageName = file.Name.Name
	for _, decl := range file.Decls {
		for _, name := range DeclaredNames(decl) {
			d.Declared[name.Name] = fset.PositionFor(name.Pos(), false)
		}
		if method := methodName(decl); method != "" {
			d.Declared[method] = fset.PositionFor(decl.Pos(), false)
		}
	}
}

func isIgnored(file *ast.File) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < file.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return c.Text == "//go:build ignore" })
	})
}

// DeclaredNames returns the package-level names that a declaration introduces.
func DeclaredNames(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// methodName returns Type.Method, or "" if a declaration is no method.
func methodName(decl ast.Decl) string {
	if function, ok := decl.(*ast.FuncDecl); ok && function.Recv.NumFields() > 0 {
		for node := range ast.Preorder(function.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return receiver.Name + "." + function.Name.Name
			}
		}
	}
	return ""
}

// packageName makes a legal name for an importable package from a directory's.
func packageName(base string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, base)
	if !token.IsIdentifier(name) || name == "main" || name == "init" {
		return "watches" + name
	}
	return name
}
