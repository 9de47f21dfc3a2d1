package analyze

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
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
// "[]" for an index, or by "[GROUP KIND NAMESPACED]" of a reference's target and
// such a list for each Pod part that it reaches. An empty list is null. The
// functions below give each object's keys and their order.
//
// Output packages of two releases can share a cache. So a release that reads other
// keys from the same field must say so in the plan, as RefSite.Splits does.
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
	text := fmt.Sprintf("%s[%s %s %t]", canonicalList(sites, canonicalSite), target.Group, target.Name, target.Namespaced)
	for _, part := range plan.PodPartsOf(sites) {
		text += canonicalList(part.Sites, canonicalSite)
	}
	return indexName("ref/"+name, text)
}

func indexName(label, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("predicate-gen/%s/%x", label, sum[:6])
}

func canonicalPart(part plan.IndexPart) string {
	return canonicalObject(
		always("Path", canonicalWords(part.Path)),
		always("Steps", canonicalList(part.Steps, canonicalStep)),
		always("Key", numberIn(scalarNumbers, part.Key)),
		always("When", canonicalList(part.When, canonicalTest)),
		always("KeepEmpty", literal(part.KeepEmpty)),
		ifSet("Func", orNull(part.Func, canonicalFunc)),
	)
}

func canonicalSite(site plan.RefSite) string {
	return canonicalObject(
		always("Path", canonicalWords(site.Path)),
		always("Steps", canonicalList(site.Steps, canonicalStep)),
		always("Name", canonicalText(site.Name)),
		always("Namespace", orNull(site.Namespace, canonicalText)),
		always("Filters", canonicalList(site.Filters, canonicalFilter)),
		ifSet("Splits", literal(site.Splits)),
		ifSet("When", canonicalList(site.When, canonicalTest)),
		ifSet("Func", orNull(site.Func, canonicalFunc)),
		ifSet("NamespaceFrom", orNull(site.NamespaceFrom, canonicalOuterText)),
		ifSet("Part", orNull(site.Part, func(part plan.PodPart) string { return canonicalObject(always("ID", literal(part.ID))) })),
	)
}

// canonicalFunc goes by the name alone, since one program has one body for it.
func canonicalFunc(function plan.GoName) string {
	return literal(function.ImportPath + "." + function.Name)
}

func canonicalOuterText(outer plan.OuterText) string {
	return canonicalObject(always("Path", canonicalWords(outer.Path)), always("After", literal(outer.After)), always("Text", canonicalText(outer.Text)))
}

// quotedDollar matches a value that has quotes only because it starts with a $. A map's key always has them.
var quotedDollar = regexp.MustCompile(`([^\[\\])"(\$(?:/?[\pL\p{Nd}_$@.:+%-])*/?)"`)

// canonicalWords spells a path or a test. In the canonical text, $ never starts a constant and needs no quotes.
func canonicalWords(text string) string {
	return literal(quotedDollar.ReplaceAllString(text, "$1$2"))
}

func canonicalFilter(filter plan.RefFilter) string {
	return canonicalObject(
		always("Text", canonicalText(filter.Text)),
		always("Accepted", canonicalList(filter.Accepted, literal)),
		always("IsAPIVersion", literal(filter.IsAPIVersion)),
		ifSet("AnyCase", literal(filter.AnyCase)),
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
		always("Text", canonicalWords(test.Text)),
		always("Words", canonicalWords(test.Words)),
		always("Opposite", canonicalWords(test.Opposite)),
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
