package emit

import (
	"slices"
	"strings"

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

// series returns "a, b and c".
func series(items []string, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

// one returns a kind with its indefinite article.
func one(kind string) string {
	spelledOut := len(kind) > 1 && kind[1] >= 'A' && kind[1] <= 'Z'
	if strings.ContainsAny(kind[:1], "AEIO") || spelledOut && strings.ContainsAny(kind[:1], "FHLMNRSX") {
		return "an " + kind
	}
	return "a " + kind
}

func allOf(tests []plan.Test) string {
	words := make([]string, len(tests))
	for i, test := range tests {
		words[i] = test.Words
	}
	return series(words, "and")
}

// changesOf lists the changes to an object that pass. It returns "" if none does.
func changesOf(rules *plan.Rules) string {
	if slices.Contains(rules.Watched, "*") {
		return "any field"
	}
	watched := slices.Clone(rules.Watched)
	if rules.Generation {
		watched = append(watched, "its generation")
	}
	if !rules.IgnoreFinalizers {
		watched = append(watched, "its finalizers")
	}
	if !rules.IgnoreOwnerReferences {
		watched = append(watched, "its owners")
	}
	return series(watched, "or")
}

// exceptionsOf returns the sentences, each after a space, that narrow what changesOf says.
func exceptionsOf(rules *plan.Rules) (text string) {
	if len(rules.Ignored) > 0 {
		text = " Changes to " + series(rules.Ignored, "or") + " do not count"
		if slices.Contains(rules.Ignored, "metadata") && !rules.IgnoreOwnerReferences {
			text += ", except a change of owners"
		}
		text += "."
	}
	if rules.Status != nil {
		text += " A new generation does not count if the status changed too, because without a status subresource each status write raises it."
	}
	return text
}

// wordsOf returns the sentence of each flag, after a space.
func wordsOf(flags []plan.Flag) (text string) {
	for _, flag := range flags {
		text += " " + flag.Words
	}
	return text
}

// helperDoc explains a helper that does not simply compare all of its type.
func helperDoc(name string, helper *plan.Helper) []string {
	if helper.Variant == "" {
		return nil
	}
	doc := name + " compares " + helper.Path
	if helper.Parts != nil {
		doc = name + " notices when unordered items trade values. It compares " + series(helper.Parts, "and") + " together"
	} else if helper.Path == "" {
		doc = name + " compares all of " + one(typeWords(helper.Type, nil))
	}
	if len(helper.Ignored) > 0 {
		doc += " except " + series(helper.Ignored, "and")
	}
	if len(helper.Unordered) > 0 {
		doc += ", with " + series(helper.Unordered, "and") + " in any order"
	}
	return wrap(doc + ".")
}
