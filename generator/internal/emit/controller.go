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
	if s.Renamed || controller.Suffix != "" {
		// controller-runtime names a controller after its kind, and refuses two of one name.
		fields = append(fields, keyed("Name", jen.Lit(strings.ToLower(strings.TrimSuffix(s.Name+"_"+controller.Suffix, "_")))))
	}
	fields = append(fields, keyed("Kind", f.subjectKind(s)), keyed("Primary", jen.Id(controller.Primary.Name).Call()))
	if relations := callsOf(controller.Relations); relations != nil {
		fields = append(fields, keyed("Relations", jen.Index().Add(f.api("Relation")).Add(onLines(relations...))))
	}
	if indexes := callsOf(plan.FeaturesOf[*plan.Index](s)); indexes != nil {
		for i, index := range indexes {
			indexes[i] = f.runtime("index.DefinitionOf").Call(index)
		}
		fields = append(fields, keyed("Indexes", jen.Index().Add(f.runtime("index.Definition")).Add(onLines(indexes...))))
	}
	if plan.FeaturesOf[*plan.Reading](s) != nil {
		fields = append(fields, keyed("Observers", jen.Index().Add(f.runtime("controller.Observer")).Values(f.runtime("reads.Observe").Call())))
	}
	result, build := "Controller", "controller.New"
	if controller.Audit {
		f.api("AuditFinding")
		if build = "audit.NewController"; !f.auditsAll() {
			result = "AuditedController"
		}
	}
	f.function(s, controller, jen.Op("*").Add(f.generic(result, s.Kind)),
		f.runtime(build).Call(f.generic("controller.Rules", s.Kind).Add(onLines(fields...))))
}

// hasController reports whether the output has a controller that passes a test.
func (e *emitter) hasController(test func(*plan.Kind, *plan.Controller) bool) bool {
	return slices.ContainsFunc(e.plan.Subjects, func(s *plan.Subject) bool {
		return slices.ContainsFunc(plan.FeaturesOf[*plan.Controller](s), func(c *plan.Controller) bool { return test(s.Kind, c) })
	})
}

// isAudited reports whether a controller of a kind, under any of its names, has audit=true.
func (e *emitter) isAudited(kind *plan.Kind) bool {
	return e.hasController(func(k *plan.Kind, c *plan.Controller) bool { return k == kind && c.Audit })
}

// auditsAll reports whether every controller has audit=true. The type with Audit is then the one that is named Controller.
func (e *emitter) auditsAll() bool {
	return !e.hasController(func(_ *plan.Kind, c *plan.Controller) bool { return !c.Audit })
}

// callsOf returns a call of each feature's function.
func callsOf[F plan.Feature](features []F) (calls []jen.Code) {
	for _, feature := range features {
		calls = append(calls, jen.Id(feature.Function().Name).Call())
	}
	return calls
}
