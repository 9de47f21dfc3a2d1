package emit

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// wrap returns a paragraph as comment lines. No line starts with a word that
// gofmt or controller-gen would take for a list, a heading or a marker.
func wrap(paragraph string) (lines []string) {
	const width = 80
	line := "//"
	for _, word := range strings.Fields(paragraph) {
		if len(line)+1+len(word) > width && line != "//" && !strings.ContainsAny(word[:1], "+-*#[0123456789") {
			lines, line = append(lines, line), "//"
		}
		line += " " + word
	}
	return append(lines, line)
}

func quoteLines(quotes []plan.Quote) []string {
	lines := []string{"//"}
	for _, quote := range quotes {
		line := "//\t" + quote.Text
		if quote.Field != "" {
			line += " // on " + quote.Field
		}
		lines = append(lines, line)
	}
	return lines
}

// doc returns the comment of a feature's function. The markers stand before the lists, or gofmt would make them a part of one.
func (f *file) doc(s *plan.Subject, feature plan.Feature) []string {
	function, d := feature.Function(), describe.Feature(describe.Plain, f.plan, s, feature)
	lines := slices.Concat(wrap(function.Name+" "+d.Summary), quoteLines(function.Quotes), list("It passes:", d.Passes), list("It drops:", d.Drops))
	if d.Notes != nil {
		lines = append(append(lines, "//"), wrap(strings.Join(d.Notes, " "))...)
	}
	return lines
}

func list(title string, items []describe.Item) []string {
	if items == nil {
		return nil
	}
	lines := []string{"//", "// " + title}
	for _, item := range items {
		indent := "//   - "
		for _, line := range wrap(item.Text) {
			lines, indent = append(lines, indent+strings.TrimPrefix(line, "// ")), "//     "
		}
	}
	return lines
}

// helperDoc explains a helper that does not simply compare all of its type.
func helperDoc(name string, helper *plan.Helper) []string {
	if helper.Variant == "" {
		return nil
	}
	doc := name + " compares " + helper.Path
	if helper.Parts != nil {
		doc = name + " notices when unordered items trade values. It compares " + describe.Series(helper.Parts, "and") + " together"
	} else if helper.Path == "" {
		doc = name + " compares all of " + describe.One(typeWords(helper.Type, nil))
	}
	if len(helper.Ignored) > 0 {
		doc += " except " + describe.Series(helper.Ignored, "and")
	}
	if len(helper.Unordered) > 0 {
		doc += ", with " + describe.Series(helper.Unordered, "and") + " in any order"
	}
	return wrap(doc + ".")
}
