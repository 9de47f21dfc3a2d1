package support

//support:needs record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ownerLink is one step of ownership: how a child of one kind names an owner of another.
type ownerLink struct {
	owner, child *objectKind
	// watched is child in the form in which the cache is asked for it.
	watched *objectKind
	// anyOwner accepts owners that are not the child's controller.
	anyOwner bool
	// recordKey is the annotation that names the owner where an
	// ownerReference cannot. It is empty if the link has no such children.
	recordKey string
}

// ownerID tells one owner from another, and from a predecessor of the same name.
type ownerID struct {
	key types.NamespacedName
	uid types.UID
}

func (l *ownerLink) idOf(owner client.Object) ownerID {
	return ownerID{l.ownerKey(client.ObjectKeyFromObject(owner)), owner.GetUID()}
}

func (l *ownerLink) ownerKey(key types.NamespacedName) types.NamespacedName {
	if !l.owner.namespaced {
		key.Namespace = ""
	}
	return key
}

// canRefer reports whether child may hold an ownerReference to an owner in namespace.
func (l *ownerLink) canRefer(child client.Object, namespace string) bool {
	return !l.owner.namespaced || l.child.namespaced && child.GetNamespace() == namespace
}

// isOwnerKind matches an ownerReference on group and kind, in any version.
func (l *ownerLink) isOwnerKind(ref *metav1.OwnerReference) bool {
	if ref.Kind != l.owner.gvk.Kind {
		return false
	}
	group, version, hasGroup := strings.Cut(ref.APIVersion, "/")
	if !hasGroup {
		group, version = "", group
	}
	return group == l.owner.gvk.Group && version != "" && !strings.Contains(version, "/")
}

func isControllerRef(ref *metav1.OwnerReference) bool {
	return ref.Controller != nil && *ref.Controller
}

// appendOwners appends the owners that child names over this link.
func (l *ownerLink) appendOwners(owners []ownerID, child client.Object) []ownerID {
	if l.child.namespaced || !l.owner.namespaced {
		refs := child.GetOwnerReferences()
		for i := range refs {
			if ref := &refs[i]; (l.anyOwner || isControllerRef(ref)) && ref.Name != "" && l.isOwnerKind(ref) {
				key := l.ownerKey(types.NamespacedName{Namespace: child.GetNamespace(), Name: ref.Name})
				owners = append(owners, ownerID{key, ref.UID})
			}
		}
	}
	if l.recordKey != "" {
		if owner, ok := readOwnerRecord(child, l.child, l.recordKey); ok {
			owners = append(owners, owner)
		}
	}
	return owners
}

func (l *ownerLink) isOwnerItself(owner ownerID, child client.Object) bool {
	return l.owner.gvk.GroupKind() == l.child.gvk.GroupKind() && l.idOf(child).key == owner.key
}

// sameOwners reports whether two versions of a child name the same owners over this link.
func (l *ownerLink) sameOwners(a, b client.Object) bool {
	return slices.Equal(l.appendOwners(nil, a), l.appendOwners(nil, b))
}

// setOwner makes child name owner. It changes nothing if it fails.
func (l *ownerLink) setOwner(owner, child client.Object) error {
	id := l.idOf(owner)
	switch {
	case id.key.Name == "" || l.owner.namespaced && id.key.Namespace == "":
		return fmt.Errorf("the %s needs its name and namespace", l.owner.gvk.Kind)
	case l.child.namespaced && child.GetNamespace() == "":
		return fmt.Errorf("the %s needs its namespace first", l.child.gvk.Kind)
	case l.isOwnerItself(id, child):
		return fmt.Errorf("a %s cannot own itself", l.owner.gvk.Kind)
	case !l.canRefer(child, id.key.Namespace) && l.recordKey == "":
		return fmt.Errorf("the garbage collector would delete a child in namespace %q; add crossNamespace=true to the marker", child.GetNamespace())
	}

	// A predecessor of the same name counts as the owner itself, as after a restore from backup.
	// Where a reference is illegal, only its UID can tell that it means this owner.
	refersToOwner := func(ref metav1.OwnerReference) bool {
		return l.isOwnerKind(&ref) && ref.Name == id.key.Name && (l.canRefer(child, id.key.Namespace) || ref.UID == id.uid && id.uid != "")
	}
	refs := child.GetOwnerReferences()
	if !l.anyOwner {
		for _, ref := range refs {
			if isControllerRef(&ref) && !refersToOwner(ref) {
				return fmt.Errorf("%s %s controls it already", ref.Kind, ref.Name)
			}
		}
		for key, other := range ownerRecordsOf(child, l.child) {
			if key != ownerRecordKey(l.owner) || other.key != id.key {
				return fmt.Errorf("%s controls it already, says its annotation %s", other.key, key)
			}
		}
	}
	if !l.canRefer(child, id.key.Namespace) {
		if err := writeOwnerRecord(child, l.child, l.recordKey, id); err != nil {
			return err
		}
		child.SetOwnerReferences(slices.DeleteFunc(slices.Clone(refs), refersToOwner))
		return nil
	}

	ref := metav1.OwnerReference{APIVersion: l.owner.gvk.GroupVersion().String(), Kind: l.owner.gvk.Kind, Name: id.key.Name, UID: id.uid}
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
func (l *ownerLink) removeOwner(owner ownerID, child client.Object) {
	child.SetOwnerReferences(slices.DeleteFunc(slices.Clone(child.GetOwnerReferences()), func(ref metav1.OwnerReference) bool {
		return l.isOwnerKind(&ref) && ref.Name == owner.key.Name && ref.UID == owner.uid
	}))
	if recorded, ok := readOwnerRecord(child, l.child, l.recordKey); ok && recorded == owner {
		eraseOwnerRecord(child, l.recordKey)
	}
}
