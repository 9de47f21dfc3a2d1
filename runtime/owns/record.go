package owns

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// ownerRecord is the value of the annotation that names an owner where an
// ownerReference cannot. It is stored on users' objects: every later version
// must read this format. A label with the owner's UID goes with it, so that
// the API server can select the children.
type ownerRecord struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	UID       types.UID     `json:"uid"`
	Child     recordedChild `json:"child"`
}

// recordedChild is the one object that a record was written for. Controllers
// copy labels and annotations to other objects, where they must claim nothing.
type recordedChild struct {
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

// ownerLabelKey returns the key of the label that goes with an annotation.
func ownerLabelKey(recordKey string) string {
	return recordKey + "-uid"
}

func identifyChild(child client.Object, kind *object.Kind) recordedChild {
	identity := recordedChild{Group: kind.GVK.Group, Kind: kind.GVK.Kind, Name: child.GetName()}
	if kind.Namespaced {
		identity.Namespace = child.GetNamespace()
	}
	if identity.Name == "" {
		identity.GenerateName = child.GetGenerateName()
	}
	return identity
}

func (c recordedChild) is(child client.Object, kind *object.Kind) bool {
	actual := identifyChild(child, kind)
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
	var record ownerRecord
	uid, labelled := child.GetLabels()[ownerLabelKey(key)]
	valid := labelled && json.Unmarshal([]byte(text), &record) == nil &&
		string(record.UID) == uid && record.Child.is(child, kind) &&
		record.Name != "" && !strings.Contains(record.Namespace+record.Name, "/")
	if !valid {
		return OwnerID{}, false
	}
	return OwnerID{types.NamespacedName{Namespace: record.Namespace, Name: record.Name}, record.UID}, true
}

// checkOwnerRecord returns an error if child has the label of a record without
// its annotation, or an annotation that was written for it without its label.
func checkOwnerRecord(child client.Object, kind *object.Kind, key string) error {
	text, annotated := child.GetAnnotations()[key]
	_, labelled := child.GetLabels()[ownerLabelKey(key)]
	var record ownerRecord
	switch {
	case labelled && !annotated:
		return errors.New("the annotation " + key + " is missing")
	case annotated && !labelled && json.Unmarshal([]byte(text), &record) == nil && record.Child.is(child, kind):
		return errors.New("the label " + ownerLabelKey(key) + " is missing")
	default:
		return nil
	}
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

func writeOwnerRecord(child client.Object, kind *object.Kind, key string, owner OwnerID) error {
	identity := identifyChild(child, kind)
	if identity.Name == "" && identity.GenerateName == "" {
		return errors.New("the child needs its name or generateName first")
	}
	text, err := json.Marshal(ownerRecord{owner.Key.Namespace, owner.Key.Name, owner.UID, identity})
	if err != nil {
		return err
	}
	// The maps are replaced, because callers often share one with a selector or a template.
	with := func(entries map[string]string, key, value string) map[string]string {
		extended := make(map[string]string, len(entries)+1)
		maps.Copy(extended, entries)
		extended[key] = value
		return extended
	}
	child.SetLabels(with(child.GetLabels(), ownerLabelKey(key), string(owner.UID)))
	child.SetAnnotations(with(child.GetAnnotations(), key, string(text)))
	return nil
}

func eraseOwnerRecord(child client.Object, key string) {
	delete(child.GetLabels(), ownerLabelKey(key))
	delete(child.GetAnnotations(), key)
}

// sameOwnerRecord compares two records as they are stored, valid or not.
func sameOwnerRecord(a, b client.Object, key string) bool {
	return a.GetAnnotations()[key] == b.GetAnnotations()[key] && a.GetLabels()[ownerLabelKey(key)] == b.GetLabels()[ownerLabelKey(key)]
}
