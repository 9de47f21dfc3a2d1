package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).index) }

func (f *file) index(s *plan.Subject, index *plan.Index) {
	var parts []jen.Code
	for _, part := range index.Parts {
		keys := visitor{
			zeroIsAbsent: part.Key.IsString(),
			visit:        func(key operand) (jen.Code, []term) { return appendTo("keys", f.text(key, part.Key)), nil },
		}
		if part.KeepEmpty {
			keys.absent = appendTo("keys", jen.Lit(""))
		}
		fields := withFlag(f.withTests(nil, "When", s.Kind, part.When), "KeepEmpty", part.KeepEmpty)
		if part.Func != nil {
			fields = append(fields, keyed("Keys", f.goName(*part.Func)))
		} else {
			fields = append(fields, keyed("Keys", f.collector(s.Kind, "keys", jen.String(), f.walk(pointee("obj"), part.Steps, nil, keys))))
		}
		parts = append(parts, onLines(fields...))
	}
	f.function(s, index, f.generic("Index", s.Kind), f.runtime("index.New").Call(f.generic("index.Rules", s.Kind).Add(onLines(
		keyed("Kind", f.subjectKind(s)),
		keyed("Name", jen.Lit(index.Index)),
		keyed("Parts", jen.Index().Add(f.generic("index.Part", s.Kind)).Values(parts...)),
	))))
}
