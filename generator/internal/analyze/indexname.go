package analyze

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// A cache takes two indexes of one name for the same index, so a name must
// change when the definition does. Users' tests hold these names, so it must
// change at no other time. A name is
//
//	predicate-gen/by/NAME/DIGEST
//	predicate-gen/ref/NAME/DIGEST
//
// DIGEST is the first 12 hex digits of the SHA-256 of the canonical text. That is
// a compact JSON list with one object for each place that holds keys, followed by
// "[]" for an index, or by "[GROUP KIND NAMESPACED]" of a reference's target. An
// empty list is null. The functions below give each object's keys and their order.
//
// The format is frozen. To extend it, append a key with ifSet, or a constant at
// the end of its list, so that the definitions that do not use it keep their names.

// The position of a constant in its list is its number in the canonical text.
var (
	stepNumbers = []plan.StepKind{plan.StepField, plan.StepDeref, plan.StepKey, plan.StepEach, plan.StepPrefix, plan.StepSelect, plan.StepKeys}

	checkNumbers = []plan.Check{
		plan.CheckPresent, plan.CheckEquals, plan.CheckTrue, plan.CheckNotEmptyString, plan.CheckNotZeroNumber,
		plan.CheckNotZeroIntOrString, plan.CheckHasItems, plan.CheckNotIsZero, plan.CheckNotEmptyValue,
	}

	scalarNumbers = []plan.Scalar{
		plan.NotScalar, plan.String, plan.DefinedString, plan.Bool, plan.DefinedBool, plan.Int, plan.Uint,
		plan.Float32, plan.Float64, plan.Bytes, plan.IntOrString, plan.Quantity, plan.Duration,
	}
)

func nameOfIndex(name string, parts []plan.IndexPart) string {
	return indexName("by/"+name, canonicalList(parts, canonicalPart)+"[]")
}

func nameOfReferenceIndex(name string, sites []plan.RefSite, target *plan.Kind) string {
	return indexName("ref/"+name, fmt.Sprintf("%s[%s %s %t]", canonicalList(sites, canonicalSite), target.Group, target.Name, target.Namespaced))
}

func indexName(label, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("predicate-gen/%s/%x", label, sum[:6])
}

func canonicalPart(part plan.IndexPart) string {
	return canonicalObject(
		always("Path", literal(part.Path)),
		always("Steps", canonicalList(part.Steps, canonicalStep)),
		always("Key", numberIn(scalarNumbers, part.Key)),
		always("When", canonicalList(part.When, canonicalTest)),
		always("KeepEmpty", literal(part.KeepEmpty)),
	)
}

func canonicalSite(site plan.RefSite) string {
	return canonicalObject(
		always("Path", literal(site.Path)),
		always("Steps", canonicalList(site.Steps, canonicalStep)),
		always("Name", canonicalText(site.Name)),
		always("Namespace", orNull(site.Namespace, canonicalText)),
		always("Filters", canonicalList(site.Filters, canonicalFilter)),
	)
}

func canonicalFilter(filter plan.RefFilter) string {
	accepted := filter.Accepted
	if slices.Contains(accepted, "core") && accepted[0] == "" {
		accepted = []string{"", "core"} // This stands for every spelling of the core group.
	}
	return canonicalObject(
		always("Text", canonicalText(filter.Text)),
		always("Accepted", canonicalList(accepted, literal)),
		always("IsAPIVersion", literal(filter.IsAPIVersion)),
	)
}

func canonicalText(text plan.Text) string {
	return canonicalObject(
		always("Steps", canonicalList(text.Steps, canonicalStep)),
		always("Optional", literal(text.Optional)),
		always("Defined", literal(text.Defined)),
		always("Default", literal(text.Default)),
		always("HasDefault", literal(text.HasDefault)),
		ifSet("Hidden", literal(text.Hidden)),
	)
}

func canonicalStep(step plan.Step) string {
	return canonicalObject(
		always("Kind", numberIn(stepNumbers, step.Kind)),
		always("Name", literal(step.Name)),
		always("Var", literal(step.Var)),
		always("Match", orNull(step.Match, canonicalTest)),
		always("Known", literal(step.Known)),
	)
}

func canonicalTest(test plan.Test) string {
	return canonicalObject(
		always("Text", literal(test.Text)),
		always("Words", literal(test.Words)),
		always("Opposite", literal(test.Opposite)),
		always("InMetadata", literal(test.InMetadata)),
		always("Steps", canonicalList(test.Steps, canonicalStep)),
		always("Negated", literal(test.Negated)),
		always("Check", numberIn(checkNumbers, test.Check)),
		always("Scalar", numberIn(scalarNumbers, test.Scalar)),
		always("Values", canonicalList(test.Values, literal)),
	)
}

func always(key, value string) string {
	return literal(key) + ":" + value
}

// ifSet leaves a key out if its value is null, false or "".
func ifSet(key, value string) string {
	if value == "null" || value == "false" || value == `""` {
		return ""
	}
	return always(key, value)
}

func canonicalObject(members ...string) string {
	return "{" + strings.Join(slices.DeleteFunc(members, func(member string) bool { return member == "" }), ",") + "}"
}

func canonicalList[T any](items []T, spell func(T) string) string {
	if len(items) == 0 {
		return "null"
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "[" + strings.Join(texts, ",") + "]"
}

func orNull[T any](value *T, spell func(T) string) string {
	if value == nil {
		return "null"
	}
	return spell(*value)
}

func numberIn[T ~int](constants []T, constant T) string {
	number := slices.Index(constants, constant)
	if number < 0 {
		panic(fmt.Sprintf("indexname.go has no number for the %T %[1]d", constant))
	}
	return literal(number)
}

func literal[T string | bool | int](value T) string {
	text, _ := json.Marshal(value) // These types always encode.
	return string(text)
}
