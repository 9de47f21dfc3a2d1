package describe

import (
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register(describer.predicate) }

func (d describer) predicate(predicate *plan.Predicate) Description {
	e := d.events("decides which events of "+d.one(d.subject.Kind)+" lead to a reconcile.", predicate.Rules)
	e.Flow = &Flow{[]*plan.Kind{d.subject.Kind}, d.subject.Kind, predicate.Name}
	return e
}
