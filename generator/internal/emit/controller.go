package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).controller) }

func (f *file) controller(s *plan.Subject, controller *plan.Controller) {
	for _, kind := range controller.RBAC {
		// A blank line follows, because controller-gen does not read a function's doc comment.
		f.decls = append(f.decls, jen.Comment(fmt.Sprintf("// +kubebuilder:rbac:groups=%s,resources=%s,verbs=get;list;watch", cmp.Or(kind.Group, `""`), kind.Plural)))
	}
	f.decls = append(f.decls, jen.Line())

	var fields []jen.Code
	if s.Renamed {
		// controller-runtime names a controller after its kind, and refuses two of one name.
		fields = append(fields, keyed("name", jen.Lit(strings.ToLower(s.Name))))
	}
	fields = append(fields, keyed("primary", jen.Id(controller.Primary.Name).Call()))
	doc := "sets up a controller that reconciles " + one(s.Kind.Name) + " when " + controller.Primary.Name
	if relations := callsOf[plan.Related](s); relations != nil {
		fields = append(fields, keyed("relations", jen.Index().Add(f.support("Relation")).Add(onLines(relations...))))
		doc += ", or one of the relations below,"
	}
	if indexes := callsOf[*plan.Index](s); indexes != nil {
		fields = append(fields, keyed("indexes", jen.Index().Add(f.support("cacheIndex")).Add(onLines(indexes...))))
	}
	f.support("Causes")
	f.function(controller.Func, doc+" passes an event.", jen.Op("*").Add(f.generic("Controller", s.Kind)),
		jen.Op("&").Add(f.generic("Controller", s.Kind)).Add(onLines(fields...)))
}

// hasController reports whether the output has a controller of a kind, under any of its names.
func (f *file) hasController(kind *plan.Kind) bool {
	return slices.ContainsFunc(f.plan.Subjects, func(s *plan.Subject) bool { return s.Kind == kind && plan.FeaturesOf[*plan.Controller](s) != nil })
}

// callsOf returns a call of each of a subject's features that is an F.
func callsOf[F plan.Feature](s *plan.Subject) (calls []jen.Code) {
	for _, feature := range plan.FeaturesOf[F](s) {
		calls = append(calls, jen.Id(feature.Function().Name).Call())
	}
	return calls
}
