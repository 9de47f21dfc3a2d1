package cacheplan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// ownerIndexHint is an annotation on the empty object with which an Ownership
// asks a cache for a kind. It is never stored. Each output package has its own
// types, so the object is all that one package can show to the cache of another.
const ownerIndexHint = "predicate-gen/owner-index"

// Label is the label of a +kube:cache marker.
type Label struct {
	Key, Value string
	// Package is the import path of the output that has the label.
	Package string
	// Kinds lists the kinds that are cached by the label.
	Kinds     []*object.Kind
	Templates []Template
}

// Template is a template in a child that must have the label, because a via= needs the objects that are made from it.
type Template struct {
	owner, made *object.Kind
	path        string
	// labelsOf reports false for a child of another kind.
	labelsOf func(child client.Object) (map[string]string, bool)
}

// NewTemplate returns the template at path in a C, whose labels labelsOf returns.
func NewTemplate[C client.Object](owner, made *object.Kind, path string, labelsOf func(C) map[string]string) Template {
	return Template{owner, made, path, func(child client.Object) (map[string]string, bool) {
		if typed, ok := child.(C); ok {
			return labelsOf(typed), true
		}
		return nil, false
	}}
}

func (l *Label) String() string {
	return l.Key + "=" + l.Value
}

func (l *Label) asSet() k8slabels.Set {
	return k8slabels.Set{l.Key: l.Value}
}

func (l *Label) isOn(obj client.Object) bool {
	return obj.GetLabels()[l.Key] == l.Value
}

// isRequiredBy reports whether a selector, which may be nil, matches only objects that have the label.
func (l *Label) isRequiredBy(selector k8slabels.Selector) bool {
	if selector == nil {
		return false
	}
	value, exact := selector.RequiresExactMatch(l.Key)
	return exact && value == l.Value
}

func (l *Label) narrows(kind *object.Kind) bool {
	return slices.ContainsFunc(l.Kinds, func(narrowed *object.Kind) bool { return narrowed.GVK == kind.GVK })
}

// Request implements owns.Labeller.
func (l *Label) Request(watched *object.Kind, index string) *object.Kind {
	if !l.narrows(watched) {
		return watched
	}
	labelled := *watched
	labelled.Object = watched.New()
	labelled.Object.SetLabels(l.asSet())
	labelled.Object.SetAnnotations(map[string]string{ownerIndexHint: index})
	return &labelled
}

// Check implements owns.Labeller.
func (l *Label) Check(owner *object.Kind, child client.Object) error {
	for _, template := range l.Templates {
		if labels, applies := template.labelsOf(child); applies && template.owner == owner && labels[l.Key] != l.Value {
			return fmt.Errorf("%s.metadata.labels lacks %s, so the cache would hold no %s that is made from it; "+
				"add ManagerCache().Labels() there before you call SetOwner, or %s", template.path, l, template.made.GVK.Kind, l.exceptAdvice(template.made))
		}
	}
	return nil
}

// Set replaces the map, because callers often share one with a selector.
func (l *Label) Set(child client.Object) {
	labels := make(map[string]string, len(child.GetLabels())+1)
	maps.Copy(labels, child.GetLabels())
	labels[l.Key] = l.Value
	child.SetLabels(labels)
}

// exceptAdvice says how to have a kind cached whole.
func (l *Label) exceptAdvice(kind *object.Kind) string {
	return fmt.Sprintf("add except=%s to the +kube:cache marker that generates %s",
		relation.MarkerTypeName(reflect.TypeOf(kind.Object).Elem()), l.Package)
}
