package support

//support:needs changes compare event

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func sameOwnerReferences(a, b client.Object) bool {
	return slices.EqualFunc(a.GetOwnerReferences(), b.GetOwnerReferences(), func(a, b metav1.OwnerReference) bool {
		return a.UID == b.UID && a.Name == b.Name && a.Kind == b.Kind && a.APIVersion == b.APIVersion &&
			equalPointer(a.Controller, b.Controller) && equalPointer(a.BlockOwnerDeletion, b.BlockOwnerDeletion)
	})
}

// checkLifecycle compares the metadata that says whether an object lives, and for whom.
func checkLifecycle(a, b client.Object, changes changeSet) changeSet {
	changes.check("metadata.deletionTimestamp", a.GetDeletionTimestamp().Equal(b.GetDeletionTimestamp()))
	changes.check("metadata.finalizers", sameFinalizers(a, b))
	changes.check("metadata.ownerReferences", sameOwnerReferences(a, b))
	changes.check("metadata.uid", a.GetUID() == b.GetUID())
	return changes
}
