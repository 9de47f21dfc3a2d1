package recipe

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/cases/hashes/watches"
)

// SpecAnnotation holds one hash of two specs: the one that was wanted, and the one that the API server made of it.
const SpecAnnotation = "example.com/spec-hash"

// UpdateSpec gives a Deployment the wanted spec. It makes no request if neither spec has changed since the last call.
func UpdateSpec(ctx context.Context, c client.Client, live *appsv1.Deployment, wanted *appsv1.DeploymentSpec) error {
	hasher := watches.DeploymentSpecHash()
	if live.Annotations[SpecAnnotation] == hasher.Sum(wanted, &live.Spec) {
		return nil
	}
	live.Spec = *wanted.DeepCopy()
	// A dry run fills in the defaults, so that the hash is that of the stored spec.
	if err := c.Update(ctx, live, client.DryRunAll); err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&live.ObjectMeta, SpecAnnotation, hasher.Sum(wanted, &live.Spec))
	return c.Update(ctx, live)
}
