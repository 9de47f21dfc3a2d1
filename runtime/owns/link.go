package owns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Link is one step of ownership: how a child of one kind names an owner of another.
type Link struct {
	Owner, Child *object.Kind
	// Watched is Child in the form in which the cache is asked for it.
	Watched *object.Kind
	// anyOwner accepts owners that are not the child's controller.
	anyOwner bool
	// RecordKey is the annotation that names the owner where an ownerReference
	// cannot. It is empty, and records is nil, if the link has no such children.
	RecordKey string
	records   Records
	// alwaysRecord rules out an ownerReference, which another cluster's garbage collector would act on.
	alwaysRecord bool
}

// OwnerID tells one owner from another, and from a predecessor of the same name.
type OwnerID struct {
	Key types.NamespacedName
	UID types.UID
}

// IDOf returns what names an object of the owner's kind.
func (l *Link) IDOf(owner client.Object) OwnerID {
	return OwnerID{l.ownerKey(client.ObjectKeyFromObject(owner)), owner.GetUID()}
}

func (l *Link) ownerKey(key types.NamespacedName) types.NamespacedName {
	if !l.Owner.Namespaced {
		key.Namespace = ""
	}
	return key
}

// canRefer reports whether child may hold an ownerReference to an owner in namespace.
func (l *Link) canRefer(child client.Object, namespace string) bool {
	return !l.alwaysRecord && (!l.Owner.Namespaced || l.Child.Namespaced && child.GetNamespace() == namespace)
}

// isOwnerKind matches an ownerReference on group and kind, in any version.
func (l *Link) isOwnerKind(ref *metav1.OwnerReference) bool {
	if ref.Kind != l.Owner.GVK.Kind {
		return false
	}
	group, version, hasGroup := strings.Cut(ref.APIVersion, "/")
	if !hasGroup {
		group, version = "", group
	}
	return group == l.Owner.GVK.Group && version != "" && !strings.Contains(version, "/")
}

func isControllerRef(ref *metav1.OwnerReference) bool {
	return ref.Controller != nil && *ref.Controller
}

// AppendOwners appends the owners that child names over this link.
func (l *Link) AppendOwners(owners []OwnerID, child client.Object) []OwnerID {
	if l.Child.Namespaced || !l.Owner.Namespaced {
		refs := child.GetOwnerReferences()
		for i := range refs {
			if ref := &refs[i]; (l.anyOwner || isControllerRef(ref)) && ref.Name != "" && l.isOwnerKind(ref) {
				key := l.ownerKey(types.NamespacedName{Namespace: child.GetNamespace(), Name: ref.Name})
				owners = append(owners, OwnerID{key, ref.UID})
			}
		}
	}
	return l.appendRecorded(owners, child)
}

// Router routes the events of a child to the owners that it names over this link.
func (l *Link) Router() *relation.Router {
	router := &relation.Router{
		Kind:    l.Child,
		StateOf: func(child client.Object) string { return fmt.Sprint(l.AppendOwners(nil, child)) },
		Find: func(_ context.Context, child client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			var buffer [2]OwnerID
			for _, owner := range l.AppendOwners(buffer[:0], child) {
				keys = append(keys, owner.Key)
			}
			return keys, nil
		},
	}
	if l.records != nil {
		l.records.WarnOfHalves(l, router)
	}
	return router
}

// appendRecorded appends the owner in child's record. A record counts only where SetOwner writes one.
func (l *Link) appendRecorded(owners []OwnerID, child client.Object) []OwnerID {
	if l.RecordKey != "" {
		if owner, ok := readOwnerRecord(child, l.Child, l.RecordKey); ok && (owner.Key.Namespace != "") == l.Owner.Namespaced && !l.canRefer(child, owner.Key.Namespace) {
			owners = append(owners, owner)
		}
	}
	return owners
}

func (l *Link) isOwnerItself(owner OwnerID, child client.Object) bool {
	isNamesake := l.alwaysRecord && child.GetUID() != owner.UID // It may be in another cluster.
	return l.Owner.GVK.GroupKind() == l.Child.GVK.GroupKind() && l.IDOf(child).Key == owner.Key && !isNamesake
}

// SameOwners reports whether two versions of a child name the same owners over this link.
func (l *Link) SameOwners(a, b client.Object) bool {
	return slices.Equal(l.AppendOwners(nil, a), l.AppendOwners(nil, b))
}

// setOwner makes child name owner. It changes nothing if it fails. isAway says that the two are in different clusters.
func (l *Link) setOwner(owner, child client.Object, isAway bool) error {
	id := l.IDOf(owner)
	switch {
	case id.Key.Name == "" || l.Owner.Namespaced && id.Key.Namespace == "":
		return fmt.Errorf("the %s needs its name and namespace", l.Owner.GVK.Kind)
	case l.Child.Namespaced && child.GetNamespace() == "":
		return fmt.Errorf("the %s needs its namespace first", l.Child.GVK.Kind)
	case l.isOwnerItself(id, child):
		return fmt.Errorf("a %s cannot own itself", l.Owner.GVK.Kind)
	case !l.canRefer(child, id.Key.Namespace) && l.RecordKey == "":
		return fmt.Errorf("the garbage collector would delete a child in namespace %q; add crossNamespace=true to the marker", child.GetNamespace())
	case l.canRefer(child, id.Key.Namespace) && isAway:
		return errors.New("another cluster's garbage collector would delete the child; add record=true to the marker, or in the owner's cluster leave out OwnerIn")
	}

	// A predecessor of the same name counts as the owner itself, as after a restore from backup.
	// Where a reference is illegal, only its UID can tell that it means this owner.
	refersToOwner := func(ref metav1.OwnerReference) bool {
		return l.isOwnerKind(&ref) && ref.Name == id.Key.Name && (l.canRefer(child, id.Key.Namespace) || ref.UID == id.UID && id.UID != "")
	}
	refs := child.GetOwnerReferences()
	if !l.anyOwner {
		for _, ref := range refs {
			if isControllerRef(&ref) && !refersToOwner(ref) {
				return fmt.Errorf("%s %s controls it already", ref.Kind, ref.Name)
			}
		}
		for key, other := range ownerRecordsOf(child, l.Child) {
			if key != ownerRecordKey(l.Owner) || other.Key != id.Key {
				return fmt.Errorf("%s controls it already, says its annotation %s", other.Key, key)
			}
		}
	}
	if !l.canRefer(child, id.Key.Namespace) {
		if err := l.records.Write(l, child, id); err != nil {
			return err
		}
		child.SetOwnerReferences(slices.DeleteFunc(slices.Clone(refs), refersToOwner))
		return nil
	}

	ref := metav1.OwnerReference{APIVersion: l.Owner.GVK.GroupVersion().String(), Kind: l.Owner.GVK.Kind, Name: id.Key.Name, UID: id.UID}
	if !l.anyOwner {
		controller, block := true, true
		ref.Controller, ref.BlockOwnerDeletion = &controller, &block
	}
	at := slices.IndexFunc(refs, refersToOwner)
	if at < 0 {
		at = len(refs)
	} else {
		// Another relation may have made the same owner the controller.
		ref.Controller, ref.BlockOwnerDeletion = cmp.Or(ref.Controller, refs[at].Controller), cmp.Or(ref.BlockOwnerDeletion, refs[at].BlockOwnerDeletion)
	}
	child.SetOwnerReferences(slices.Insert(slices.DeleteFunc(slices.Clone(refs), refersToOwner), at, ref))
	return nil
}

// removeOwner takes every mention of owner off child.
func (l *Link) removeOwner(owner OwnerID, child client.Object) {
	child.SetOwnerReferences(slices.DeleteFunc(slices.Clone(child.GetOwnerReferences()), func(ref metav1.OwnerReference) bool {
		return l.isOwnerKind(&ref) && ref.Name == owner.Key.Name && ref.UID == owner.UID
	}))
	if recorded, ok := readOwnerRecord(child, l.Child, l.RecordKey); ok && recorded == owner {
		delete(child.GetLabels(), LabelKey(l.RecordKey))
		delete(child.GetAnnotations(), l.RecordKey)
	}
}
