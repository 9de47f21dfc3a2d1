package emit

import (
	"cmp"
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// watchesFile returns the part that a reviewer reads.
func (e *emitter) watchesFile() *file {
	f := e.newFile("zz_generated.watches.go")
	f.sources = e.plan.Sources
	for _, s := range e.plan.Subjects {
		if s.Controller != nil {
			f.controller(s)
		}
		for _, predicate := range s.Predicates {
			f.function(predicate.Func, predicateDoc(s, predicate), f.generic("Predicate", s.Kind),
				f.support("newPredicate").Call(f.rules(predicate.Rules)))
		}
		if s.Normalizer != nil {
			f.function(*s.Normalizer, normalizerDoc(s), f.generic("Normalizer", s.Kind), f.generic("Normalizer", s.Kind).Values())
		}
		for _, ownership := range s.Owns {
			f.ownership(s, ownership)
		}
		for _, reference := range s.Refs {
			f.reference(s, reference)
		}
		for _, index := range s.Indexes {
			f.index(s, index)
		}
	}
	for _, kind := range e.plan.Kinds {
		if e.needs[e.names.kinds[kind]] {
			f.declareKind(kind)
		}
	}
	return f
}

func (f *file) function(function plan.Func, doc string, result, value jen.Code) {
	f.declare(append(wrap(function.Name+" "+doc), quoteLines(function.Quotes)...), jen.Func().Id(function.Name).Params().Add(result).Block(jen.Return(value)))
}

// generic returns a support type with pointers to kinds as its arguments.
func (f *file) generic(name string, kinds ...*plan.Kind) *jen.Statement {
	args := make([]jen.Code, len(kinds))
	for i, kind := range kinds {
		args[i] = f.pointerTo(kind.Type)
	}
	return f.support(name).Types(args...)
}

// kind returns the variable that describes a kind, and sees to it that it is declared.
func (f *file) kind(kind *plan.Kind) jen.Code {
	f.needs[f.names.kinds[kind]] = true
	return jen.Id(f.names.kinds[kind])
}

func (f *file) declareKind(kind *plan.Kind) {
	gvk := []jen.Code{keyed("Kind", jen.Lit(kind.Name))}
	if kind.Version != "" {
		gvk = []jen.Code{keyed("Group", jen.Lit(kind.Group)), keyed("Version", jen.Lit(kind.Version)), gvk[0]}
	}
	fields := []jen.Code{
		keyed("gvk", f.qualified(schemaPackage, "GroupVersionKind").Values(gvk...)),
		keyed("namespaced", jen.Lit(kind.Namespaced)),
		keyed("object", jen.Op("&").Add(f.typeCode(kind.Type)).Values()),
	}
	// A field that no kind sets would be reported as unused.
	list := jen.Nil()
	if kind.List != nil {
		list = jen.Op("&").Add(f.typeCode(kind.List)).Values()
	}
	fields = append(fields, keyed("list", list))
	f.declare(nil, jen.Var().Id(f.names.kinds[kind]).Op("=").Op("&").Add(f.support("objectKind")).Add(onLines(fields...)))
}

func (f *file) controller(s *plan.Subject) {
	for _, kind := range s.Controller.RBAC {
		// A blank line follows, because controller-gen does not read a function's doc comment.
		f.decls = append(f.decls, jen.Comment(fmt.Sprintf("// +kubebuilder:rbac:groups=%s,resources=%s,verbs=get;list;watch", cmp.Or(kind.Group, `""`), kind.Plural)))
	}
	f.decls = append(f.decls, jen.Line())

	var relations, indexes []jen.Code
	for _, ownership := range s.Owns {
		relations = append(relations, jen.Id(ownership.Name).Call())
	}
	for _, reference := range s.Refs {
		relations = append(relations, jen.Id(reference.Name).Call())
	}
	for _, index := range s.Indexes {
		indexes = append(indexes, jen.Id(index.Name).Call())
	}
	fields := []jen.Code{keyed("primary", jen.Id(s.Controller.Primary.Name).Call())}
	if relations != nil {
		fields = append(fields, keyed("relations", jen.Index().Add(f.support("watchedRelation")).Add(onLines(relations...))))
	}
	if indexes != nil {
		fields = append(fields, keyed("indexes", jen.Index().Add(f.support("cacheIndex")).Add(onLines(indexes...))))
	}
	f.support("Causes")
	f.function(s.Controller.Func, controllerDoc(s), jen.Op("*").Add(f.generic("Controller", s.Kind)),
		jen.Op("&").Add(f.generic("Controller", s.Kind)).Add(onLines(fields...)))
}

func (f *file) ownership(s *plan.Subject, ownership *plan.Ownership) {
	fields := []jen.Code{keyed("owner", f.kind(s.Kind))}
	var via []jen.Code
	for _, kind := range ownership.Via {
		via = append(via, f.kind(kind))
	}
	if via != nil {
		fields = append(fields, keyed("via", jen.Index().Op("*").Add(f.support("objectKind")).Values(via...)))
	}
	fields = withFlag(withFlag(fields, "anyOwner", ownership.AnyOwner), "recorded", ownership.Recorded)
	fields = append(fields, keyed("child", f.rules(ownership.Child)))
	f.function(ownership.Func, ownershipDoc(s, ownership), f.generic("Ownership", s.Kind, ownership.Child.Kind),
		f.support("newOwnership").Call(f.generic("ownershipRules", s.Kind, ownership.Child.Kind).Add(onLines(fields...))))
}

func withFlag(fields []jen.Code, name string, set bool) []jen.Code {
	if set {
		return append(fields, keyed(name, jen.True()))
	}
	return fields
}
