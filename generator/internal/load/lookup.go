package load

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/predicategen/predicate-gen/markers"
)

// Lookup returns a type that a marker names, or an error that suggests another.
func (u *Universe) Lookup(importPath, name string) (*types.TypeName, error) {
	src := u.sources[importPath]
	if elsewhere := outsideK8sAPI(importPath); src == nil && elsewhere != "" {
		return nil, fmt.Errorf("that group is not under k8s.io/api; write %s.%s", elsewhere, name)
	}
	if u.unrequired[importPath] {
		return nil, fmt.Errorf("cannot load package %s: go.mod lacks a module that it needs; run go get %[1]s%s", importPath, u.versionToGet(importPath))
	}
	if src == nil {
		return nil, fmt.Errorf("cannot load package %s: %s%s", importPath, whyMissing(u.roots[importPath]), suggestPackage(importPath))
	}
	if typeName, ok := src.types.Scope().Lookup(name).(*types.TypeName); ok {
		return typeName, nil
	}
	advice := markers.Suggest(name, src.typeNames)
	if _, ok := markers.Closest(name, src.typeNames); !ok {
		advice = "a type of another package is written like apps/v1.Deployment, or with its full import path"
	}
	return nil, fmt.Errorf("package %s has no type %s; %s", importPath, name, advice)
}

// versionToGet returns "@VERSION" for a package of k8s.io/api, which is released
// together with apimachinery. Without it, go get could upgrade all of Kubernetes.
func (u *Universe) versionToGet(importPath string) string {
	meta := u.listed["k8s.io/apimachinery/pkg/apis/meta/v1"]
	if !strings.HasPrefix(importPath, "k8s.io/api/") || meta == nil || meta.Module == nil || meta.Module.Version == "" {
		return ""
	}
	return "@" + meta.Module.Version
}

// outsideK8sAPI returns the real import path of a built-in group that has a module of its own, or "".
func outsideK8sAPI(importPath string) string {
	dir, version := path.Split(importPath)
	switch dir {
	case "k8s.io/api/apiextensions/":
		return "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/" + version
	case "k8s.io/api/apiregistration/":
		return "k8s.io/kube-aggregator/pkg/apis/apiregistration/" + version
	default:
		return ""
	}
}

// suggestPackage recognises an API group, or a misspelled one, in place of a directory of k8s.io/api.
func suggestPackage(importPath string) string {
	groups := strings.Fields("admissionregistration apps authentication authorization autoscaling batch certificates coordination " +
		"core discovery events flowcontrol networking node policy rbac resource scheduling storage")
	dir, version := path.Split(strings.TrimPrefix(importPath, "k8s.io/api/"))
	group, _, _ := strings.Cut(strings.TrimSuffix(dir, "/"), ".")
	if closest, ok := markers.Closest(group, groups); ok && strings.Count(dir, "/") == 1 && closest+"/" != dir {
		return fmt.Sprintf("; did you mean %s/%s?", closest, version)
	}
	return ""
}

// TypesOf returns the exported types of an input that has markers on types or fields, by name.
func (u *Universe) TypesOf(input *Input) (typeNames []*types.TypeName) {
	if src := u.sources[input.ImportPath]; src != nil {
		for _, name := range src.typeNames {
			if typeName, ok := src.types.Scope().Lookup(name).(*types.TypeName); ok {
				typeNames = append(typeNames, typeName)
			}
		}
	}
	return typeNames
}

// Imports reports whether a loaded package imports another, directly or not.
func (u *Universe) Imports(pkg *types.Package, importPath string) bool {
	if u.listed[importPath] == nil {
		return false
	}
	for imported := range packages.Postorder([]*packages.Package{u.sources[pkg.Path()].pkg}) {
		if imported.ID == importPath {
			return true
		}
	}
	return false
}

// NotesOn returns what the comments above a type or a field say. It reports the
// mistakes inside a type's declaration, which for a package that is no input nothing else does.
func (u *Universe) NotesOn(object types.Object) Notes {
	if f := u.files[u.Position(object.Pos()).Filename]; f != nil {
		comments := u.commentsOf(f)
		if decl := u.sources[object.Pkg().Path()].decls[object.Name()].node; decl != nil && decl.Pos() == object.Pos() {
			u.reportOutsideInputs(object.Pkg(), decl, comments.problems)
		}
		return comments.notesAt(object.Pos())
	}
	return Notes{}
}

// reportOutsideInputs reports the mistakes in a declaration of a package that is no input.
// Other tools' markers are not ours to judge there, and the user cannot edit another module.
func (u *Universe) reportOutsideInputs(pkg *types.Package, decl ast.Node, problems []problem) {
	for _, p := range problems {
		switch {
		case u.inputs[pkg.Path()] != nil, p.marker == "", p.pos < decl.Pos(), p.pos > decl.End():
		case u.InAnotherModule(pkg) && !p.warning:
			u.diags.Warnf(u.Position(p.pos), "this marker in another module is ignored: %s", p.message)
		default:
			u.report(p)
		}
	}
}

// PackageTags returns the lines of a package that can state its API group and version.
func (u *Universe) PackageTags(pkg *types.Package) []string {
	src := u.sources[pkg.Path()]
	if src.tags != nil {
		return src.tags
	}
	src.tags = []string{}
	for _, tag := range tagsIn(src.files) {
		if strings.HasPrefix(tag, "+groupName") || strings.HasPrefix(tag, "+versionName") {
			src.tags = append(src.tags, tag)
		}
	}
	return src.tags
}

// GroupNameOf returns the value of a package's const GroupName.
func GroupNameOf(pkg *types.Package) (string, bool) {
	declared, ok := pkg.Scope().Lookup(groupNameConst).(*types.Const)
	if !ok || declared.Val().Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(declared.Val()), true
}

// HasListType reports whether a loaded package declares a type that has Items, and
// that implements client.ObjectList once its deepcopy file exists. The name is a
// loaded type's, with List after it.
func (u *Universe) HasListType(importPath, name string) bool {
	list, ok := u.sources[importPath].types.Scope().Lookup(name).(*types.TypeName)
	if !ok {
		return false
	}
	member := func(name string) types.Object {
		found, _, _ := types.LookupFieldOrMethod(list.Type(), true, nil, name)
		return found
	}
	for _, name := range []string{"GetObjectKind", "GetResourceVersion", "GetContinue", "SetRemainingItemCount"} {
		if _, isMethod := member(name).(*types.Func); !isMethod {
			return false
		}
	}
	_, hasItems := member("Items").(*types.Var)
	return hasItems
}

// InAnotherModule reports whether a loaded package is outside the main module and the workspace.
func (u *Universe) InAnotherModule(pkg *types.Package) bool {
	if input := u.inputs[pkg.Path()]; input != nil && input.inMainModule {
		return false
	}
	listed := u.listed[pkg.Path()]
	return listed == nil || listed.Module == nil || !listed.Module.Main
}

// ImportNames returns the import paths of the file at pos, by the name that the file uses for each.
func (u *Universe) ImportNames(pos token.Pos) map[string]string {
	names := map[string]string{}
	f := u.files[u.Position(pos).Filename]
	if f == nil {
		return names
	}
	for _, spec := range f.syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The file has parsed.
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		} else if listed := u.listed[importPath]; listed != nil && listed.Name != "" {
			name = listed.Name
		}
		if name != "_" && name != "." {
			names[name] = importPath
		}
	}
	return names
}

// FuncNames returns the exported functions of a loaded package, sorted.
func (u *Universe) FuncNames(importPath string) (names []string) {
	for name, decl := range u.sources[importPath].decls {
		if _, isFunc := decl.node.(*ast.FuncType); isFunc && ast.IsExported(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
