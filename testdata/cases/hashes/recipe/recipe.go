// Package recipe moves a Deployment from an old hash to the generated one.
package recipe

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/cases/hashes/watches"
)

const (
	// StampAnnotation is on the Pod template, so a new value restarts the Pods.
	StampAnnotation = "example.com/secret-hash"
	// SeenAnnotation is on the Deployment, where a new value restarts nothing.
	SeenAnnotation = "example.com/secret-seen"
)

// Stamp restarts a Deployment's Pods if the Secret has changed. It keeps a stamp
// that an earlier release made with oldHash for as long as the Secret stays the same.
func Stamp(d *appsv1.Deployment, secret *corev1.Secret, key []byte, oldHash func(*corev1.Secret) string) {
	hash := watches.SecretHash().Keyed(key).Sum(secret)
	seen, hasMoved := d.Annotations[SeenAnnotation]
	isCurrent := seen == hash || !hasMoved && d.Spec.Template.Annotations[StampAnnotation] == oldHash(secret)
	if !isCurrent {
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, StampAnnotation, hash)
	}
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, SeenAnnotation, hash)
}
