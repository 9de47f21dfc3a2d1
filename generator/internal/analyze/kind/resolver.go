package kind

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Resolver finds the kinds of one output package, and makes each once.
type Resolver struct {
	log      *finding.Log
	universe *load.Universe
	model    *apitype.Model
	speller  apitype.Speller

	// resources holds the +kube:resource markers of the inputs.
	resources map[*types.TypeName]*load.Marker
	known     map[*types.TypeName]*Kind
}

// NewResolver returns a resolver for the output package that speller writes for.
func NewResolver(log *finding.Log, universe *load.Universe, model *apitype.Model, speller apitype.Speller) *Resolver {
	return &Resolver{
		log: log, universe: universe, model: model, speller: speller,
		resources: map[*types.TypeName]*load.Marker{}, known: map[*types.TypeName]*Kind{},
	}
}

// All returns the kinds that were resolved so far, sorted by name. It leaves out the structs that are no kinds.
func (r *Resolver) All() (all []*plan.Kind) {
	for _, k := range r.known {
		if !k.IsStruct {
			all = append(all, k.Kind)
		}
	}
	slices.SortFunc(all, func(x, y *plan.Kind) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Type.ImportPath, y.Type.ImportPath))
	})
	return all
}

// lookup resolves a type in a marker's argument. It returns nil after reporting why it cannot.
func (r *Resolver) lookup(marker *load.Marker, arg string, item int, text string) *types.TypeName {
	name, syntaxErr := markers.ParseTypeName(text)
	if syntaxErr != nil {
		r.log.Errorf(marker.At(arg, item, syntaxErr.Offset), "%s", syntaxErr.Message)
		return nil
	}
	found, err := r.universe.Lookup(cmp.Or(name.ImportPath, marker.Home), name.Name)
	if err != nil {
		r.log.Errorf(marker.At(arg, item, 0), "%v", err)
		return nil
	}
	return found
}

// InArgument resolves a marker's argument that must name an object type.
func (r *Resolver) InArgument(marker *load.Marker, arg string, item int, text string) *Kind {
	return r.Of(r.lookup(marker, arg, item, text), marker.At(arg, item, 0))
}

// objectName returns the object type that name is, or is an alias of.
func (r *Resolver) objectName(name *types.TypeName, at token.Pos) *types.TypeName {
	if name == nil {
		return nil
	}
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	switch missing := r.universe.MissingImports(name.Pkg().Path()); {
	case isNamed && named.TypeParams() != nil:
		r.log.Errorf(at, "%s is generic, so it cannot be a kind; mark a struct without type parameters", name.Name())
	case isNamed && r.model.Of(named).IsObject():
		return named.Obj()
	case len(missing) > 0:
		r.log.Errorf(at, "cannot tell whether %s is a Kubernetes object, because its package does not load: %s", name.Name(), missing[0])
	default:
		r.log.Errorf(at, "%s is not a Kubernetes object; name or mark the struct that embeds metav1.TypeMeta and metav1.ObjectMeta", name.Name())
	}
	return nil
}

// Of returns the kind that a type is, or is an alias of. It returns nil for a nil type, or after reporting why it is none.
func (r *Resolver) Of(written *types.TypeName, at token.Pos) *Kind {
	name := r.objectName(written, at)
	if name == nil {
		return nil
	}
	return r.kindNamed(written, name, at)
}

// kindNamed returns the kind or struct that is declared as name, and that a marker calls written.
func (r *Resolver) kindNamed(written, name *types.TypeName, at token.Pos) *Kind {
	if k := r.known[name]; k != nil {
		return k
	}
	pkg, object := name.Pkg(), r.model.Of(written.Type())
	spelled := r.speller.Spell(object)
	switch {
	case pkg.Path() == r.speller.From:
		r.log.Errorf(at, "the output would go into the package of %s, and an API package must not import controller-runtime; choose another --output-dir", name.Name())
	case r.universe.Imports(pkg, r.speller.From):
		r.log.Errorf(at, "%s imports the output package %s, which would import it in turn; move the type or that import to another package", pkg.Path(), r.speller.From)
	case spelled == nil:
		r.log.Errorf(at, "the output package %s cannot import %s.%s, which is unexported, internal or in a main package; export it, or choose another --output-dir", r.speller.From, pkg.Path(), name.Name())
	default:
		k := &Kind{&plan.Kind{Type: spelled, Name: name.Name()}, name, object, !object.IsObject()}
		if r.known[name] = k; !k.IsStruct {
			r.describe(k)
		}
		return k
	}
	return nil
}

// NeedGroup reports a kind whose source states no API group.
func (r *Resolver) NeedGroup(k *plan.Kind, at token.Pos) {
	if k.Version == "" {
		r.log.Errorf(at, "the API group of %s is needed here, and its package has no +groupName or const GroupName; add this package-level marker: // +kube:resource:for=%s.%s,group=GROUP,version=%s",
			k.Name, k.Type.ImportPath, k.Type.Name, r.speller.Imports[k.Type.ImportPath])
	}
}

// NeedList finds the type that lists a kind.
func (r *Resolver) NeedList(k *Kind, at token.Pos) {
	k.List = &plan.Type{ImportPath: k.Type.ImportPath, Name: k.Type.Name + "List"}
	if !r.universe.HasListType(k.List.ImportPath, k.List.Name) {
		r.log.Errorf(at, "listing %s needs a struct %s beside it in %s; declare it, with TypeMeta, ListMeta and Items []%[1]s", k.Name, k.List.Name, k.List.ImportPath)
	}
}

// OfKindOrStruct is Of for a marker whose subject may also be a struct that is no kind.
func (r *Resolver) OfKindOrStruct(name *types.TypeName, marker *load.Marker) *Kind {
	at := marker.At("for", 0, 0)
	if name == nil || len(r.universe.MissingImports(name.Pkg().Path())) > 0 {
		return r.Of(name, at)
	}
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	if isNamed && named.TypeParams() == nil {
		if t := r.model.Of(named); t.IsObject() || t.Kind == apitype.Struct && !t.Sealed {
			return r.kindNamed(name, named.Obj(), at)
		}
	}
	r.log.Errorf(at, "%s%s is for a named struct with JSON fields and no type parameters, and %s is none; name a struct that holds it, and its path in fields", markers.Prefix, marker.Name, name.Name())
	return nil
}

// SubjectOf returns the type that a type-level or package-level marker is about.
func (r *Resolver) SubjectOf(marker *load.Marker) *types.TypeName {
	return r.lookup(marker, "for", 0, cmp.Or(marker.For(), marker.TypeName))
}
