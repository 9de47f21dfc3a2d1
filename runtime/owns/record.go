package owns

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Records is what only a link with records needs. Package recorded has it. Every link reads them, to respect another relation's.
type Records interface {
	// Write makes child name owner.
	Write(l *Link, child client.Object, owner OwnerID) error
	// Same compares two records as they are stored, valid or not.
	Same(l *Link, a, b client.Object) bool
	// Selector matches every object that may have a record of owner.
	Selector(l *Link, owner OwnerID) client.ListOption
	// WarnOfHalves has a router log the first child that has only half of its record.
	WarnOfHalves(*Link, *relation.Router)
	// HoldsOwner reports whether a child is the Namespace of its owner. live reads the child's cluster, and owners the owner's, or is nil if they are one.
	HoldsOwner(ctx context.Context, l *Link, live, owners client.Reader, child client.Object, owner OwnerID) (bool, error)
}

// Record is the value of the annotation that names an owner where an
// ownerReference cannot. It is stored on users' objects: every later version
// must read this format. A label with the owner's UID goes with it, so that
// the API server can select the children.
type Record struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	UID       types.UID     `json:"uid"`
	Child     RecordedChild `json:"child"`
}

// RecordedChild is the one object that a record was written for. Controllers
// copy labels and annotations to other objects, where they must claim nothing.
type RecordedChild struct {
	Group        string `json:"group"`
	Kind         string `json:"kind"`
	Namespace    string `json:"namespace,omitempty"`
	Name         string `json:"name,omitempty"`
	GenerateName string `json:"generateName,omitempty"`
}

// ownerRecordKey returns the key of the annotation for owners of one kind.
func ownerRecordKey(owner *object.Kind) string {
	key := strings.ToLower(owner.GVK.Kind) + "-owner"
	if owner.GVK.Group == "" {
		return key
	}
	return owner.GVK.Group + "/" + key
}

// LabelKey returns the key of the label that goes with an annotation.
func LabelKey(recordKey string) string {
	return recordKey + "-uid"
}

// IdentifyChild returns what a record says of the object that carries it.
func IdentifyChild(child client.Object, kind *object.Kind) RecordedChild {
	identity := RecordedChild{Group: kind.GVK.Group, Kind: kind.GVK.Kind, Name: child.GetName()}
	if kind.Namespaced {
		identity.Namespace = child.GetNamespace()
	}
	if identity.Name == "" {
		identity.GenerateName = child.GetGenerateName()
	}
	return identity
}

// Is reports whether c describes child.
func (c RecordedChild) Is(child client.Object, kind *object.Kind) bool {
	actual := IdentifyChild(child, kind)
	if c.Name == "" && c.GenerateName != "" && c.GenerateName == child.GetGenerateName() {
		// The API server cuts the prefix to 58 characters and adds five.
		prefix := c.GenerateName[:min(len(c.GenerateName), 58)]
		if len(actual.Name) == len(prefix)+5 && strings.HasPrefix(actual.Name, prefix) {
			actual.Name, actual.GenerateName = "", c.GenerateName
		}
	}
	return c == actual && c.Name+c.GenerateName != ""
}

// readOwnerRecord returns the owner in child's record, if the record is whole and was written for child.
func readOwnerRecord(child client.Object, kind *object.Kind, key string) (OwnerID, bool) {
	text, ok := child.GetAnnotations()[key]
	if !ok {
		return OwnerID{}, false
	}
	var record Record
	uid, labelled := child.GetLabels()[LabelKey(key)]
	valid := labelled && json.Unmarshal([]byte(text), &record) == nil &&
		string(record.UID) == uid && record.Child.Is(child, kind) &&
		record.Name != "" && !strings.Contains(record.Namespace+record.Name, "/")
	if !valid {
		return OwnerID{}, false
	}
	return OwnerID{types.NamespacedName{Namespace: record.Namespace, Name: record.Name}, record.UID}, true
}

// ownerRecordsOf returns child's recorded owners of every kind, by annotation.
func ownerRecordsOf(child client.Object, kind *object.Kind) map[string]OwnerID {
	owners := map[string]OwnerID{}
	for key := range child.GetAnnotations() {
		if owner, ok := readOwnerRecord(child, kind, key); ok {
			owners[key] = owner
		}
	}
	return owners
}
