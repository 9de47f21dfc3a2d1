package recipe

import (
	"reflect"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestMovingFromAnOldHash(t *testing.T) {
	oldHash := func(secret *corev1.Secret) string { return "old-" + string(secret.Data["key"]) }
	upgradedHash := func(*corev1.Secret) string { return "changed by an upgrade" }
	fromOldRelease := func() *appsv1.Deployment {
		d := &appsv1.Deployment{}
		d.Spec.Template.Annotations = map[string]string{StampAnnotation: "old-1"}
		return d
	}
	restarts := func(d *appsv1.Deployment, value string, oldHash func(*corev1.Secret) string) bool {
		before := d.Spec.Template.DeepCopy()
		Stamp(d, &corev1.Secret{Data: map[string][]byte{"key": []byte(value)}}, []byte("key"), oldHash)
		return !reflect.DeepEqual(before, &d.Spec.Template)
	}

	d := fromOldRelease()
	got := []bool{restarts(d, "1", oldHash), restarts(d, "1", upgradedHash), restarts(d, "2", oldHash), restarts(d, "2", oldHash), restarts(d, "1", oldHash)}
	if want := []bool{false, false, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("restarts = %v, want %v", got, want)
	}
	if !restarts(fromOldRelease(), "2", oldHash) {
		t.Error("a change while the operator was being upgraded restarted nothing")
	}
}
