// Package describe says in words what each generated function does. Its comment
// and its part of the report are both made from that, so they cannot disagree.
package describe

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Style spells the user's text, so that it stays text wherever the description goes.
type Style struct {
	// Code is for a path or a name, and Prose for anything else.
	Code, Prose func(string) string
}

// Plain is the style of a Go comment.
var Plain = Style{Code: func(text string) string { return text }, Prose: func(text string) string { return text }}

// Description is what one generated function does.
type Description struct {
	// Summary is a sentence without its subject, which is the function's name.
	Summary string
	// Passes and Drops list events. Both are empty if the function filters none.
	Passes, Drops []Item
	// Notes holds further sentences.
	Notes []string
	// Flow is nil if the function enqueues nothing.
	Flow *Flow
}

// Item is one entry of a list.
type Item struct {
	Text string
	// Fields lists the compared fields under a path. The function's body shows them too.
	Fields []string
}

// Flow is the way from an event to a reconcile.
type Flow struct {
	// Kinds starts with the kind of the event, and goes on with those that lead to the one that is reconciled.
	Kinds      []*plan.Kind
	Reconciled *plan.Kind
	// Label names the last step, in plain text.
	Label string
}

// describer holds what a description depends on, besides its feature.
type describer struct {
	Style
	pkg     *plan.Package
	subject *plan.Subject
}

// describers goes by the type of a feature.
var describers = map[reflect.Type]func(describer, plan.Feature) Description{}

// register says how to describe one type of feature. Each marker's file calls it.
func register[F plan.Feature](describe func(describer, F) Description) {
	describers[reflect.TypeFor[F]()] = func(d describer, feature plan.Feature) Description { return describe(d, feature.(F)) }
}

// Feature describes what a marker of a subject generates.
func Feature(style Style, pkg *plan.Package, subject *plan.Subject, feature plan.Feature) Description {
	describe := describers[reflect.TypeOf(feature)]
	if describe == nil {
		panic(fmt.Sprintf("%T has no description", feature))
	}
	return describe(describer{style, pkg, subject}, feature)
}

// Series returns "a, b and c".
func Series(items []string, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

// One returns a kind with its indefinite article.
func One(kind string) string {
	spelledOut := len(kind) > 1 && kind[1] >= 'A' && kind[1] <= 'Z'
	if strings.ContainsAny(kind[:1], "AEIO") || spelledOut && strings.ContainsAny(kind[:1], "FHLMNRSX") {
		return "an " + kind
	}
	return "a " + kind
}

func each[T any](items []T, spell func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, spell(item))
	}
	return texts
}

func (d describer) one(kind *plan.Kind) string {
	return d.Prose(One(kind.Name))
}

func (d describer) name(kind *plan.Kind) string {
	return d.Prose(kind.Name)
}

// holds says that all of some tests do.
func (d describer) holds(tests []plan.Test) string {
	return d.Prose(Series(each(tests, func(test plan.Test) string { return test.Words }), "and"))
}
