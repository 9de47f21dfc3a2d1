package analyze

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// function is an exported function that has yet to get its name.
type function struct {
	*plan.Func
	// subject is nil if suffix is the whole name.
	subject *subject
	suffix  string
	marker  *load.Marker
}

// declare asks for a function whose name is the subject's and a suffix. s may be nil.
// The first marker generates it, and the others are quoted in its comment too.
func (a *analyzer) declare(s *subject, f *plan.Func, suffix string, by ...*load.Marker) {
	f.Quotes = quotesOf(by)
	a.functions = append(a.functions, function{f, s, suffix, by[0]})
	if s != nil {
		s.claim.suffixes = append(s.claim.suffixes, suffix)
	}
}

// nameFunctions names the subjects and their functions, and reports each name that is taken.
func (a *analyzer) nameFunctions(subjects []*subject) {
	var claims []*claim
	for _, s := range subjects {
		claims = append(claims, &s.claim)
	}
	qualify(claims)
	for _, s := range subjects {
		s.planned.Name = s.claim.prefix + s.name
		s.planned.Renamed = s.planned.Name != s.kind.Name && (s.claim.prefix != "" || s.claim.chosen)
	}
	slices.SortStableFunc(a.plan.Subjects, func(x, y *plan.Subject) int { return cmp.Compare(x.Name, y.Name) })

	named := map[string]function{}
	for _, f := range a.functions {
		if f.Name = f.suffix; f.subject != nil {
			f.Name = f.subject.planned.Name + f.suffix
		}
		if other, taken := named[f.Name]; taken {
			a.errorf(f.marker.Pos, "this marker generates %s, and so does the one at %s; %s", f.Name, a.place(other.marker.Pos), f.advice(other))
		} else if at, taken := a.out.Declared[f.Name]; taken {
			a.errorf(f.marker.Pos, "this marker generates %s, which %s declares already; rename that, or choose another --output-dir", f.Name, a.diags.Relative(at))
		} else {
			named[f.Name] = f
		}
	}
}

// advice says how to give two functions different names.
func (f function) advice(other function) string {
	switch {
	case f.subject != nil && other.subject != nil && f.subject.kind != other.subject.kind:
		return "give one of the two kinds another name with +kube:resource:as=NAME"
	case f.marker.Takes("name"):
		return "give one of them a name="
	case f.subject == nil:
		return "remove one"
	default:
		return "remove one, or put it on a type alias with another name"
	}
}

func quotesOf(all []*load.Marker) (quotes []plan.Quote) {
	seen := map[plan.Quote]bool{}
	for _, marker := range all {
		quote := plan.Quote{Text: marker.Text}
		if marker.Place == markers.OnField {
			quote.Field = marker.TypeName + "." + marker.FieldName
		}
		if !seen[quote] {
			quotes, seen[quote] = append(quotes, quote), true
		}
	}
	return quotes
}

// nameOf returns a marker's name= argument, or fallback.
func (a *analyzer) nameOf(marker *load.Marker, name, fallback string) string {
	if name == "" {
		return fallback
	}
	if !token.IsIdentifier("X" + name) {
		a.errorf(marker.At("name", 0, 0), "name becomes part of a Go function's name, so it holds only letters and digits; write name=%s", cmp.Or(apitype.ExportedName(name), "Name"))
	}
	if name[0] >= 'a' && name[0] <= 'z' {
		return string(name[0]-'a'+'A') + name[1:]
	}
	return name
}
