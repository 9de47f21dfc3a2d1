package support

//support:needs kindcheck

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	k8slabels "k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ownerIndexHint is an annotation on the empty object with which an Ownership
// asks a cache for a kind. It is never stored. Each output package has its own
// types, so the object is all that one package can show to the cache of another.
const ownerIndexHint = "predicate-gen/owner-index"

// childLabel is the label of a +kube:cache marker.
type childLabel struct {
	key, value string
	// kinds lists the kinds that are cached by the label.
	kinds     []*objectKind
	templates []labelledTemplate
}

// labelledTemplate is a template in a child that must have the label, because a via= needs the objects that are made from it.
type labelledTemplate struct {
	owner, made *objectKind
	path        string
	// labelsOf reports false for a child of another kind.
	labelsOf func(child client.Object) (map[string]string, bool)
}

func newLabelledTemplate[C client.Object](owner, made *objectKind, path string, labelsOf func(C) map[string]string) labelledTemplate {
	return labelledTemplate{owner, made, path, func(child client.Object) (map[string]string, bool) {
		if typed, ok := child.(C); ok {
			return labelsOf(typed), true
		}
		return nil, false
	}}
}

func (l *childLabel) String() string {
	return l.key + "=" + l.value
}

func (l *childLabel) asSet() k8slabels.Set {
	return k8slabels.Set{l.key: l.value}
}

func (l *childLabel) isOn(obj client.Object) bool {
	return obj.GetLabels()[l.key] == l.value
}

// isRequiredBy reports whether a selector, which may be nil, matches only objects that have the label.
func (l *childLabel) isRequiredBy(selector k8slabels.Selector) bool {
	if selector == nil {
		return false
	}
	value, exact := selector.RequiresExactMatch(l.key)
	return exact && value == l.value
}

func (l *childLabel) narrows(kind *objectKind) bool {
	return slices.ContainsFunc(l.kinds, func(narrowed *objectKind) bool { return narrowed.gvk == kind.gvk })
}

func (l *childLabel) request(watched *objectKind, index string) *objectKind {
	if !l.narrows(watched) {
		return watched
	}
	labelled := *watched
	labelled.object = watched.newObject()
	labelled.object.SetLabels(l.asSet())
	labelled.object.SetAnnotations(map[string]string{ownerIndexHint: index})
	return &labelled
}

func (l *childLabel) check(owner *objectKind, child client.Object) error {
	for _, template := range l.templates {
		if labels, applies := template.labelsOf(child); applies && template.owner == owner && labels[l.key] != l.value {
			return fmt.Errorf("%s.metadata.labels lacks %s, so the cache would hold no %s that is made from it; "+
				"add ManagerCache().Labels() there before you call SetOwner, or %s", template.path, l, template.made.gvk.Kind, exceptAdvice(template.made))
		}
	}
	return nil
}

// set replaces the map, because callers often share one with a selector.
func (l *childLabel) set(child client.Object) {
	labels := make(map[string]string, len(child.GetLabels())+1)
	maps.Copy(labels, child.GetLabels())
	labels[l.key] = l.value
	child.SetLabels(labels)
}

// exceptAdvice says how to have a kind cached whole.
func exceptAdvice(kind *objectKind) string {
	return fmt.Sprintf("add except=%s to the +kube:cache marker that generates %s",
		markerTypeName(reflect.TypeOf(kind.object).Elem()), reflect.TypeFor[childLabel]().PkgPath())
}
