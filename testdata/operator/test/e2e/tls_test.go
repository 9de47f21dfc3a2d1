package e2e

import (
	"context"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
)

var (
	hashKey    = []byte("the operator's key")
	secretHash = watches.SecretHash().Keyed(hashKey)
)

// TestThePodsFollowTheSecret counts rollouts by the Deployment's generation, which rises with each new template.
func TestThePodsFollowTheSecret(t *testing.T) {
	t.Parallel()
	o := startOperator(t)
	widget := newWidget(o.namespace, "subject")
	widget.Spec.TLSSecret = "tls"
	f := o.add(widget)
	o.flush()
	generation := await(t, f.deployment, exists).Generation
	wantRollouts := func(event, cause string, want int64, hash string) {
		t.Helper()
		o.causes.await(t, "subject", cause)
		o.flush() // The one worker has then finished that reconcile.
		o.causes.take("subject")
		d := await(t, f.deployment, exists)
		wantEqual(t, "rollouts after "+event, d.Generation-generation, want)
		wantEqual(t, "the hash after "+event, d.Spec.Template.Annotations[controller.TLSHashAnnotation], hash)
		generation = d.Generation
	}

	secret := &corev1.Secret{ObjectMeta: named(o.namespace, "tls"), StringData: map[string]string{"tls.key": "old"}}
	first := secretHash.Sum(secret) // The API server has yet to move StringData into Data.
	create(t, secret)
	wantRollouts("the creation", "create Secret", 1, first)
	patch(t, secret, `{"metadata":{"labels":{"team":"shop"}}}`)
	wantRollouts("a new label", "update Secret", 0, first)
	patch(t, secret, `{"stringData":{"tls.key":"new"}}`)
	wantRollouts("a new value", "update Secret", 1, secretHash.Sum(secret))
	remove(t, secret)
	wantRollouts("the deletion", "delete Secret", 1, secretHash.Sum())
}

// hasTLSVersion tests that a Deployment has the hash of its Secret, and that this has the given resourceVersion.
func hasTLSVersion(version string) func(*appsv1.Deployment) bool {
	return func(d *appsv1.Deployment) bool {
		for _, volume := range d.Spec.Template.Spec.Volumes {
			if volume.Secret != nil {
				secret := &corev1.Secret{}
				err := kube.Client.Get(context.Background(), client.ObjectKey{Namespace: d.Namespace, Name: volume.Secret.SecretName}, secret)
				return err == nil && secret.ResourceVersion == version &&
					d.Spec.Template.Annotations[controller.TLSHashAnnotation] == secretHash.Sum(secret)
			}
		}
		return false
	}
}
