package indexname

import (
	"reflect"
	"testing"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// TestEveryFieldCounts fails when the plan gains a field that JSON skips, which could give two definitions one name.
func TestEveryFieldCounts(t *testing.T) {
	seen := map[reflect.Type]bool{}
	var check func(reflect.Type)
	check = func(part reflect.Type) {
		for part.Kind() == reflect.Pointer || part.Kind() == reflect.Slice {
			part = part.Elem()
		}
		if part.Kind() != reflect.Struct || seen[part] {
			return
		}
		seen[part] = true
		for field := range part.Fields() {
			if !field.IsExported() || field.Tag != "" {
				t.Errorf("%s.%s may not count towards an index's name; export it, and give it no tag", part, field.Name)
			}
			check(field.Type)
		}
	}
	check(reflect.TypeFor[plan.IndexPart]())
	check(reflect.TypeFor[plan.SelectorPart]())
	check(reflect.TypeFor[reference]())
}

func TestAPartThatHoldsItselfCounts(t *testing.T) {
	nameWith := func(field string) string {
		part := &plan.PodPart{ID: "Secret in Tree"}
		part.Sites = []plan.RefSite{{Part: part}, {Steps: []plan.Step{{Name: field}}}}
		return OfReference("Secret", []plan.RefSite{{Part: part}}, &plan.Kind{Name: "Secret"}, false)
	}
	if one, same, other := nameWith("A"), nameWith("A"), nameWith("B"); one != same || one == other {
		t.Errorf("the names are %s, %s and %s", one, same, other)
	}
}
