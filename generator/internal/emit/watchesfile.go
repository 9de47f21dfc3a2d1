package emit

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// renderers goes by the type of a feature.
var renderers = map[reflect.Type]func(*file, *plan.Subject, plan.Feature){}

// register says how to render one type of feature. Each marker's file calls it.
// The subject is nil for a feature of the whole package.
func register[F plan.Feature](render func(*file, *plan.Subject, F)) {
	renderers[reflect.TypeFor[F]()] = func(f *file, s *plan.Subject, feature plan.Feature) { render(f, s, feature.(F)) }
}

func (f *file) feature(s *plan.Subject, feature plan.Feature) {
	render := renderers[reflect.TypeOf(feature)]
	if render == nil {
		panic(fmt.Sprintf("emit has no renderer for %T", feature))
	}
	render(f, s, feature)
}

// watchesFile returns the part that a reviewer reads.
func (e *emitter) watchesFile() *file {
	f := e.newFile("zz_generated.watches.go")
	f.sources, f.directives = e.plan.Sources, allowDeprecated
	for _, feature := range e.plan.Features {
		f.feature(nil, feature)
	}
	for _, s := range e.plan.Subjects {
		for _, feature := range s.Features {
			f.feature(s, feature)
		}
	}
	f.declareSharedComparisons()
	for _, kind := range e.plan.Kinds {
		if e.needs[e.names.kinds[kind]] {
			f.declareKind(kind)
		}
	}
	return f
}

// function declares a feature's function, below its description.
func (f *file) function(s *plan.Subject, feature plan.Feature, result, value jen.Code) {
	f.declare(f.doc(s, feature), jen.Func().Id(feature.Function().Name).Params().Add(result).Block(jen.Return(value)))
}

// generic returns a type with pointers to kinds as its arguments. It is of the runtime if its name has a dot, and otherwise of the generated API.
func (f *file) generic(name string, kinds ...*plan.Kind) *jen.Statement {
	args := make([]jen.Code, len(kinds))
	for i, kind := range kinds {
		args[i] = f.pointerTo(kind.Type)
	}
	if strings.Contains(name, ".") {
		return f.runtime(name).Types(args...)
	}
	return f.api(name).Types(args...)
}

// kind returns the variable that describes a kind, and sees to it that it is declared.
func (f *file) kind(kind *plan.Kind) jen.Code {
	f.needs[f.names.kinds[kind]] = true
	return jen.Id(f.names.kinds[kind])
}

// kindAs is kind, in the form in which it is watched.
func (f *file) kindAs(kind *plan.Kind, unstructured bool) jen.Code {
	if unstructured {
		return jen.Add(f.kind(kind)).Dot("AsUnstructured").Call()
	}
	return f.kind(kind)
}

// subjectKind returns a subject's kind, in the form in which its controllers watch it.
func (f *file) subjectKind(s *plan.Subject) jen.Code {
	return f.kindAs(s.Kind, s.Unstructured)
}

func (f *file) declareKind(kind *plan.Kind) {
	gvk := []jen.Code{keyed("Kind", jen.Lit(kind.Name))}
	if kind.Version != "" {
		gvk = []jen.Code{keyed("Group", jen.Lit(kind.Group)), keyed("Version", jen.Lit(kind.Version)), gvk[0]}
	}
	fields := []jen.Code{
		keyed("GVK", f.qualified(schemaPackage, "GroupVersionKind").Values(gvk...)),
		keyed("Namespaced", jen.Lit(kind.Namespaced)),
		keyed("Object", jen.Op("&").Add(f.typeCode(kind.Type)).Values()),
	}
	if kind.List != nil {
		fields = append(fields, keyed("List", jen.Op("&").Add(f.typeCode(kind.List)).Values()))
	}
	f.declare(nil, jen.Var().Id(f.names.kinds[kind]).Op("=").Op("&").Add(f.runtime("object.Kind")).Add(onLines(fields...)))
}

func withFlag(fields []jen.Code, name string, set bool) []jen.Code {
	if set {
		return append(fields, keyed(name, jen.True()))
	}
	return fields
}

func withFlags(fields []jen.Code, flags []plan.Flag) []jen.Code {
	for _, flag := range flags {
		fields = withFlag(fields, exported(flag.Field), true)
	}
	return fields
}

func appendTo(list string, value jen.Code) jen.Code {
	return jen.Id(list).Op("=").Append(jen.Id(list), value)
}

// collector returns a function of an object that returns the list which statements fill.
func (f *file) collector(kind *plan.Kind, list string, item jen.Code, statements ...jen.Code) jen.Code {
	return f.literal(jen.Id("obj").Add(f.pointerTo(kind.Type)), jen.Params(jen.Id(list).Index().Add(item)), append(statements, jen.Return(jen.Id(list))))
}
