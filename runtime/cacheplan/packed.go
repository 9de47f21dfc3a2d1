//nolint:staticcheck // SelfLink is deprecated, and so free for this use.
package cacheplan

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A Go map with one label takes more memory than the rest of an object's metadata. So tier 1 holds
// the maps and lists of each object in one string, in the unused field SelfLink:
//
//	NUL key=value,key=value, NUL [NUL] the others, as protobuf
//
// The third NUL, with which no protobuf starts, stands for the annotation omittedKey.
// Whatever leaves tier 1 is unpacked first.
const packMark = "\x00"

// pack changes an object that nobody else has yet. It leaves one that is packed, or cannot be, as it is.
func pack(partial *metav1.PartialObjectMetadata, typeMeta metav1.TypeMeta) {
	if strings.HasPrefix(partial.SelfLink, packMark) {
		return
	}
	var text strings.Builder
	for key, value := range partial.Labels {
		if strings.ContainsAny(key, "=,"+packMark) || strings.ContainsAny(value, ","+packMark) {
			return // Only an aggregated API server could allow that.
		}
		text.WriteString(key + "=" + value + ",")
	}
	var rest metav1.ObjectMeta
	swapPacked(&rest, &partial.ObjectMeta)
	if text.WriteString(packMark); rest.Annotations[omittedKey] == omittedValue {
		delete(rest.Annotations, omittedKey)
		text.WriteString(packMark)
	}
	encoded, _ := rest.Marshal() // It cannot fail.
	if len(encoded) == new(metav1.ObjectMeta).Size() {
		encoded = nil
	}
	partial.TypeMeta, partial.Labels, partial.SelfLink = typeMeta, nil, packMark+text.String()+string(encoded)

	// One allocation for all the strings wastes less than one for each.
	all := partial.SelfLink + string(partial.UID) + partial.Namespace + partial.Name + partial.ResourceVersion
	for _, part := range [...]*string{&partial.SelfLink, (*string)(&partial.UID), &partial.Namespace, &partial.Name, &partial.ResourceVersion} {
		*part, all = all[:len(*part)], all[len(*part):]
	}
}

func swapPacked(a, b *metav1.ObjectMeta) {
	a.SelfLink, b.SelfLink = b.SelfLink, a.SelfLink
	a.GenerateName, b.GenerateName = b.GenerateName, a.GenerateName
	a.Annotations, b.Annotations = b.Annotations, a.Annotations
	a.OwnerReferences, b.OwnerReferences = b.OwnerReferences, a.OwnerReferences
	a.Finalizers, b.Finalizers = b.Finalizers, a.Finalizers
	a.ManagedFields, b.ManagedFields = b.ManagedFields, a.ManagedFields
}

func partsOf(held client.Object) (_ packedLabels, encoded string, isPacked bool) {
	text, isPacked := strings.CutPrefix(held.GetSelfLink(), packMark)
	set, encoded, _ := strings.Cut(text, packMark)
	return packedLabels(set), encoded, isPacked
}

// unpack returns a copy of a packed object as it was, and any other object itself.
func unpack(held client.Object) client.Object {
	set, encoded, isPacked := partsOf(held)
	if !isPacked {
		return held
	}
	partial := *held.(*metav1.PartialObjectMetadata)
	var rest metav1.ObjectMeta
	encoded, hasOmitted := strings.CutPrefix(encoded, packMark)
	if _ = rest.Unmarshal([]byte(encoded)); hasOmitted { // pack wrote it.
		metav1.SetMetaDataAnnotation(&rest, omittedKey, omittedValue)
	}
	swapPacked(&rest, &partial.ObjectMeta)
	if set != "" {
		partial.Labels = map[string]string{}
	}
	for set != "" {
		var key, value string
		key, value, set = set.cut()
		partial.Labels[key] = value
	}
	return &partial
}

// matches tests an object's labels without unpacking it. The selector may be nil.
func matches(selector labels.Selector, held client.Object) bool {
	if selector == nil {
		return true
	}
	if set, _, isPacked := partsOf(held); isPacked {
		return selector.Matches(set)
	}
	return selector.Matches(labels.Set(held.GetLabels()))
}

// packedLabels implements labels.Labels.
type packedLabels string

func (p packedLabels) cut() (key, value string, rest packedLabels) {
	first, others, _ := strings.Cut(string(p), ",")
	key, value, _ = strings.Cut(first, "=")
	return key, value, packedLabels(others)
}

func (p packedLabels) Lookup(label string) (value string, exists bool) {
	for p != "" {
		var key string
		if key, value, p = p.cut(); key == label {
			return value, true
		}
	}
	return "", false
}

func (p packedLabels) Has(label string) bool {
	_, exists := p.Lookup(label)
	return exists
}

func (p packedLabels) Get(label string) string {
	value, _ := p.Lookup(label)
	return value
}
