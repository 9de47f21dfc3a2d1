package load

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

var (
	versionDir   = regexp.MustCompile(`^v\d[a-z0-9]*$`)
	groupNameTag = regexp.MustCompile(`^\+groupName:?=\s*"?([^"]*)"?$`)
)

// OtherVersionsOf returns the comments on the type of the same name in the other
// versions of its API group, which controller-gen merges into one CRD. Those are
// the directories such as v1beta1 beside the type's own, in order of name. They
// need not be inputs, so a run on one version agrees with a run on all.
func (u *Universe) OtherVersionsOf(name *types.TypeName) (notes []Notes) {
	src := u.sources[name.Pkg().Path()]
	if src == nil || strings.HasPrefix(name.Pkg().Path(), "k8s.io/api/") {
		return nil
	}
	parent, own := filepath.Split(filepath.Dir(u.Position(name.Pos()).Filename))
	entries, _ := os.ReadDir(parent) // What cannot be read holds no version that controller-gen reads.
	for _, entry := range entries {
		if entry.Name() == own || !versionDir.MatchString(entry.Name()) {
			continue
		}
		files := u.parse(u.goFilesIn(filepath.Join(parent, entry.Name())), func(content []byte) bool {
			return slices.ContainsFunc([]string{name.Name(), "+groupName", "+kubebuilder:skip"}, func(text string) bool { return bytes.Contains(content, []byte(text)) })
		})
		tags := tagsIn(files)
		if groupIn(tags) != groupIn(u.PackageTags(name.Pkg())) || slices.Contains(tags, "+kubebuilder:skip") {
			continue
		}
		if f, at := findDeclared(files, token.TYPE, name.Name()); f != nil {
			notes = append(notes, u.commentsOf(f).notesAt(at.Pos()))
		}
	}
	return notes
}

// goFilesIn returns the Go files of a directory that the build constraints include, without tests.
func (l *Loader) goFilesIn(dir string) (paths []string) {
	constraints := build.Default
	constraints.BuildTags = strings.Split(l.tags, ",")
	entries, _ := os.ReadDir(dir) // It may be a file.
	for _, entry := range entries {
		if included, _ := constraints.MatchFile(dir, entry.Name()); included {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return goFilesAmong(paths)
}

// tagsIn returns every comment line of some files that starts with a +.
func tagsIn(files []*file) (tags []string) {
	for _, f := range files {
		for _, group := range f.syntax.Comments {
			for _, comment := range group.List {
				if text, ok := tagLine(comment); ok {
					tags = append(tags, text)
				}
			}
		}
	}
	return tags
}

func groupIn(tags []string) string {
	for _, tag := range tags {
		if match := groupNameTag.FindStringSubmatch(tag); match != nil {
			return match[1]
		}
	}
	return ""
}

// findDeclared returns where some files declare a package-level type or constant, or nil.
func findDeclared(files []*file, keyword token.Token, name string) (*file, *ast.Ident) {
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if general, ok := decl.(*ast.GenDecl); ok && general.Tok == keyword {
				for _, ident := range outdir.DeclaredNames(decl) {
					if ident.Name == name {
						return f, ident
					}
				}
			}
		}
	}
	return nil, nil
}
