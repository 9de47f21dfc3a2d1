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

// changesOf ends a sentence about an object with the changes that pass.
func changesOf(rules *plan.Rules) string {
	var text string
	if slices.Contains(rules.Watched, "*") {
		text = "any field"
	} else {
		watched := slices.Clone(rules.Watched)
		if !rules.IgnoreFinalizers {
			watched = append(watched, "its finalizers")
		}
		if !rules.IgnoreOwnerReferences {
			watched = append(watched, "its owners")
		}
		if text = series(watched, "or"); text == "" {
			text = "nothing"
		}
	}
	if len(rules.Ignored) > 0 {
		lead := ". Changes to "
		if slices.Contains(rules.Ignored, "metadata") && !rules.IgnoreOwnerReferences {
			lead = ". But for a change of owners, changes to "
		}
		return text + lead + series(rules.Ignored, "or") + " do not count."
	}
	return text + "."
}

func predicateDoc(s *plan.Subject, predicate *plan.Predicate) string {
	rules, kind := predicate.Rules, s.Kind.Name
	doc := "passes every step in the deletion of " + one(kind)
	if rules.DropDeletes {
		doc += " but the final Delete event"
	}
	switch {
	case slices.Contains(rules.Skip, "create"):
	case len(rules.Watched) == 0 && len(rules.Becomes) > 0:
		doc += ", its creation if " + allOf(rules.Becomes)
	default:
		doc += ", its creation"
	}
	if slices.Contains(rules.Skip, "update") {
		doc += ", and no other update."
	} else {
		doc += ", and each update that changes " + changesOf(rules)
	}
	if len(rules.Becomes) > 0 && !slices.Contains(rules.Skip, "update") {
		doc += " It also passes the update after which " + allOf(rules.Becomes) + ", if that was not so before."
	}
	if len(rules.Skip) > 0 {
		doc += " It skips " + series(rules.Skip, "and") + " events, unless they are part of a deletion."
	}
	if len(rules.When) > 0 {
		var paused []string
		for _, test := range rules.When {
			paused = append(paused, test.Opposite)
		}
		doc += " While " + series(paused, "or") + ", the " + kind + " is paused: only its deletion passes, and the updates that pause and resume it."
	}
	if len(rules.Only) > 0 {
		doc += " All this holds only while " + allOf(rules.Only) + ", and for the updates that start or end that. Every event of any other " + kind + " drops."
	}
	return doc
}

func normalizerDoc(s *plan.Subject) string {
	return "wraps handlers and predicates so that a deleted " + s.Kind.Name + " always reaches them with a deletion timestamp."
}

func controllerDoc(s *plan.Subject) string {
	return "wires a controller that reconciles " + one(s.Kind.Name) + " whenever its own predicate, or one of the relations below, passes an event."
}

func ownershipDoc(s *plan.Subject, ownership *plan.Ownership) string {
	child, verb := ownership.Child.Kind.Name, "controls"
	if ownership.AnyOwner {
		verb = "owns, alone or with others,"
	}
	var via []string
	for _, kind := range ownership.Via {
		via = append(via, one(kind.Name))
	}
	if via != nil {
		verb += " through " + series(via, "and")
	}
	doc := "wakes " + one(s.Kind.Name) + " when " + one(child) + " that it " + verb + " is created or deleted, or changes " + changesOf(ownership.Child)
	if via != nil {
		child = ownership.Via[0].Name
		doc += " So does the creation, deletion or re-parenting of an object in between."
	}
	if ownership.Recorded {
		doc += " " + exported(one(child)) + " outside the namespace of its " + s.Kind.Name + " names it in a label and an annotation, which the garbage collector does not follow: a finalizer has to call Cleanup."
	}
	return doc
}

func referenceDoc(s *plan.Subject, reference *plan.Reference) string {
	var paths []string
	for _, site := range reference.Sites {
		paths = append(paths, site.Path)
	}
	doc := "wakes " + one(s.Kind.Name) + " when " + one(reference.Target.Kind.Name) + " that it names in " + series(paths, "or") +
		" is created or deleted, or changes " + changesOf(reference.Target)
	if reference.MetadataOnly {
		doc += " Only metadata is watched, so any other watched path counts as changed on every update."
	}
	return doc
}

func indexDoc(s *plan.Subject, index *plan.Index) string {
	var parts []string
	for _, part := range index.Parts {
		text := "by " + part.Path
		if part.KeepEmpty {
			text += " (empty or not)"
		}
		if len(part.When) > 0 {
			text += " if " + allOf(part.When)
		}
		parts = append(parts, text)
	}
	return "finds each cached " + s.Kind.Name + " " + strings.Join(parts, ", and ") + "."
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
		doc += " but for " + series(helper.Ignored, "and")
	}
	if len(helper.Unordered) > 0 {
		doc += ", with " + series(helper.Unordered, "and") + " in any order"
	}
	return wrap(doc + ".")
}
