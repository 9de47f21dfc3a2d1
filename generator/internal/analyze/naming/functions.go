// Package naming names the generated functions, and tells apart kinds that would share a name.
package naming

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Functions is the exported functions of one output package. The zero value has none.
type Functions struct {
	all []function
}

// function is an exported function that has yet to get its name.
type function struct {
	*plan.Func
	// subject is nil if suffix is the whole name.
	subject *Claim
	suffix  string
	marker  *load.Marker
}

// Declare asks for a function whose name is the subject's and a suffix. subject may be nil.
// The first marker generates it, and the others are quoted in its comment too.
func (fs *Functions) Declare(subject *Claim, f *plan.Func, suffix string, by ...*load.Marker) {
	f.Quotes = quotesOf(by)
	fs.all = append(fs.all, function{f, subject, suffix, by[0]})
	if subject != nil {
		subject.suffixes = append(subject.suffixes, suffix)
	}
}

// MarkerOf returns the marker that generates a declared function.
func (fs *Functions) MarkerOf(f *plan.Func) *load.Marker {
	return fs.declared(f).marker
}

// SuffixOf returns a declared function's name without its subject's.
func (fs *Functions) SuffixOf(f *plan.Func) string {
	return fs.declared(f).suffix
}

func (fs *Functions) declared(f *plan.Func) function {
	return fs.all[slices.IndexFunc(fs.all, func(declared function) bool { return declared.Func == f })]
}

// AssignNames names the functions after their subjects, whose claims must be qualified.
// It reports each name that another function has, or that the user has declared.
func (fs *Functions) AssignNames(log *finding.Log, declared map[string]token.Position) {
	named := map[string]function{}
	for _, f := range fs.all {
		if f.Name = f.suffix; f.subject != nil {
			f.Name = f.subject.FullName() + f.suffix
		}
		if other, taken := named[f.Name]; taken {
			log.Errorf(f.marker.Pos, "this marker generates %s, and so does the one at %s; %s", f.Name, log.Place(other.marker.Pos), f.advice(other))
		} else if at, taken := declared[f.Name]; taken {
			log.Errorf(f.marker.Pos, "this marker generates %s, which %s declares already; rename that, or choose another --output-dir", f.Name, log.Relative(at))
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

// NameOf returns a marker's name= argument, or fallback.
func NameOf(log *finding.Log, marker *load.Marker, name, fallback string) string {
	if name == "" {
		return fallback
	}
	if !token.IsIdentifier("X" + name) {
		log.Errorf(marker.At("name", 0, 0), "name becomes part of a Go function's name, so it holds only letters and digits; write name=%s", cmp.Or(apitype.ExportedName(name), "Name"))
	}
	if name[0] >= 'a' && name[0] <= 'z' {
		return string(name[0]-'a'+'A') + name[1:]
	}
	return name
}
