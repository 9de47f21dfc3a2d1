package porting

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"

	"github.com/predicategen/predicate-gen/runtime/audit"
)

// AuditByHand completes a builder that has no marker behind it.
func AuditByHand(t *testing.T, mgr ctrl.Manager, b *builder.Builder, r *AppReconciler) error {
	a := audit.New(mgr, func(f audit.Finding) { t.Error(f) })
	r.Client, r.APIReader = a.Client(r.Client), a.Reader(r.APIReader)
	t.Cleanup(func() { t.Log(a.Summary()) })
	return b.WatchesRawSource(a.Source()).Complete(a.Reconciler(r))
}

// AuditFromOutside leaves the reconciler's setup as it is.
func AuditFromOutside(a *audit.Auditor, r *AppReconciler) error {
	a.Accept(&corev1.Namespace{})
	return r.SetupByHand(a.Manager())
}

// ProbeAtTheEnd asks about what the tests have left alone.
func ProbeAtTheEnd(ctx context.Context, t *testing.T, a *audit.Auditor) {
	if err := a.Probe(ctx); err != nil {
		t.Error(err)
	}
	if state := a.States()["Secret"]; state != audit.Woken {
		t.Errorf("Secrets are %s:\n%s", state, a.Summary())
	}
}
