package report

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*section).predicate) }

func (s *section) predicate(p *plan.Predicate) {
	s.watches = append(s.watches, watch{Func: p.Func, rules: p.Rules, objects: "The " + prose(s.subject.Kind.Name) + " itself", relation: p.Name})
}
