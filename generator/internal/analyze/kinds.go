package analyze

import (
	"cmp"
	"go/token"
	"go/types"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// kind is an object type.
type kind struct {
	*plan.Kind
	name   *types.TypeName
	object *apitype.Type
	// isStruct marks a struct that is no kind. It has no group, and no part of it is special.
	isStruct bool
}

// lookup resolves a type in a marker's argument. It returns nil after reporting why it cannot.
func (a *analyzer) lookup(marker *load.Marker, home, arg string, item int, text string) *types.TypeName {
	name, syntaxErr := markers.ParseTypeName(text)
	if syntaxErr != nil {
		a.errorf(marker.At(arg, item, syntaxErr.Offset), "%s", syntaxErr.Message)
		return nil
	}
	found, err := a.universe.Lookup(cmp.Or(name.ImportPath, home), name.Name)
	if err != nil {
		a.errorf(marker.At(arg, item, 0), "%v", err)
		return nil
	}
	return found
}

// kindIn resolves a marker's argument that must name an object type.
func (a *analyzer) kindIn(marker *load.Marker, arg string, item int, text string) *kind {
	return a.kindOf(a.lookup(marker, a.packageOf[marker], arg, item, text), marker.At(arg, item, 0))
}

// objectName returns the object type that name is, or is an alias of.
func (a *analyzer) objectName(name *types.TypeName, at token.Pos) *types.TypeName {
	if name == nil {
		return nil
	}
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	switch missing := a.universe.MissingImports(name.Pkg().Path()); {
	case isNamed && named.TypeParams() != nil:
		a.errorf(at, "%s is generic, so it cannot be a kind; mark a struct without type parameters", name.Name())
	case isNamed && a.model.Of(named).IsObject():
		return named.Obj()
	case len(missing) > 0:
		a.errorf(at, "cannot tell whether %s is a Kubernetes object, because its package does not load: %s", name.Name(), missing[0])
	default:
		a.errorf(at, "%s is not a Kubernetes object; name or mark the struct that embeds metav1.TypeMeta and metav1.ObjectMeta", name.Name())
	}
	return nil
}

func (a *analyzer) kindOf(written *types.TypeName, at token.Pos) *kind {
	name := a.objectName(written, at)
	if name == nil {
		return nil
	}
	return a.kindNamed(written, name, at)
}

// kindNamed returns the kind or struct that is declared as name, and that a marker calls written.
func (a *analyzer) kindNamed(written, name *types.TypeName, at token.Pos) *kind {
	if k := a.kinds[name]; k != nil {
		return k
	}
	pkg, object := name.Pkg(), a.model.Of(written.Type())
	spelled := a.speller.Spell(object)
	switch {
	case pkg.Path() == a.out.ImportPath:
		a.errorf(at, "the output would go into the package of %s, and an API package must not import controller-runtime; choose another --output-dir", name.Name())
	case a.universe.Imports(pkg, a.out.ImportPath):
		a.errorf(at, "%s imports the output package %s, which would import it in turn; move the type or that import to another package", pkg.Path(), a.out.ImportPath)
	case spelled == nil:
		a.errorf(at, "the output package %s cannot import %s.%s, which is unexported, internal or in a main package; export it, or choose another --output-dir", a.out.ImportPath, pkg.Path(), name.Name())
	default:
		k := &kind{&plan.Kind{Type: spelled, Name: name.Name()}, name, object, !object.IsObject()}
		if a.kinds[name] = k; !k.isStruct {
			a.describe(k)
			a.plan.Kinds = append(a.plan.Kinds, k.Kind)
		}
		return k
	}
	return nil
}

// needGroup reports a kind whose source states no API group.
func (a *analyzer) needGroup(k *plan.Kind, at token.Pos) {
	if k.Version == "" {
		a.errorf(at, "the API group of %s is needed here, and its package has no +groupName or const GroupName; add this package-level marker: // +kube:resource:for=%s.%s,group=GROUP,version=%s",
			k.Name, k.Type.ImportPath, k.Type.Name, a.plan.Imports[k.Type.ImportPath])
	}
}

// needList finds the type that lists a kind.
func (a *analyzer) needList(k *kind, at token.Pos) {
	k.List = &plan.Type{ImportPath: k.Type.ImportPath, Name: k.Type.Name + "List"}
	if !a.universe.HasListType(k.List.ImportPath, k.List.Name) {
		a.errorf(at, "listing %s needs a struct %s beside it in %s; declare it, with TypeMeta, ListMeta and Items []%[1]s", k.Name, k.List.Name, k.List.ImportPath)
	}
}
