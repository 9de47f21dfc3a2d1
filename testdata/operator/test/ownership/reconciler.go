// Package ownership tests +kube:owns against a real API server and garbage
// collector. Its reconciler is the recipe in docs/ownership.md.
package ownership

import (
	"context"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

const finalizer = "tenancy.example.com/cleanup"

// TenantReconciler gives each Tenant a Namespace, and a Job in a shared one.
type TenantReconciler struct {
	Client client.Client
	// Live reads from the API server: mgr.GetAPIReader().
	Live client.Reader
	// JobNamespace holds the Jobs of all Tenants.
	JobNamespace string
}

// SetupWithManager adds the controller to mgr.
func (r *TenantReconciler) SetupWithManager(mgr manager.Manager) error {
	return builder.ControllerManagedBy(mgr).
		For(&tenancyv1.Tenant{}).
		WatchesRawSource(watches.TenantOwnsNamespace().Source(mgr.GetCache())).
		WatchesRawSource(watches.TenantOwnsJob().Source(mgr.GetCache())).
		Complete(r)
}

// Reconcile implements reconcile.Reconciler.
func (r *TenantReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	tenant := &tenancyv1.Tenant{}
	if err := r.Client.Get(ctx, request.NamespacedName, tenant); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if tenant.DeletionTimestamp != nil {
		return r.finalize(ctx, tenant)
	}
	// The finalizer is stored before the first child is.
	if controllerutil.AddFinalizer(tenant, finalizer) {
		if err := r.Client.Update(ctx, tenant); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{}, errors.Join(r.ensureNamespace(ctx, tenant), r.ensureJob(ctx, tenant))
}

func (r *TenantReconciler) finalize(ctx context.Context, tenant *tenancyv1.Tenant) (reconcile.Result, error) {
	jobsGone, jobsErr := watches.TenantOwnsJob().Cleanup(ctx, r.Live, r.Client, tenant)
	namespaceGone, namespaceErr := watches.TenantOwnsNamespace().Cleanup(ctx, r.Live, r.Client, tenant)
	if err := errors.Join(jobsErr, namespaceErr); err != nil {
		return reconcile.Result{}, err
	}
	if !jobsGone || !namespaceGone {
		return reconcile.Result{RequeueAfter: 5 * time.Second}, nil
	}
	controllerutil.RemoveFinalizer(tenant, finalizer)
	return reconcile.Result{}, client.IgnoreNotFound(r.Client.Update(ctx, tenant))
}

func (r *TenantReconciler) ensureNamespace(ctx context.Context, tenant *tenancyv1.Tenant) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: childName(tenant)}}
	if err := watches.TenantOwnsNamespace().SetOwner(tenant, namespace); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(r.Client.Create(ctx, namespace))
}

func (r *TenantReconciler) ensureJob(ctx context.Context, tenant *tenancyv1.Tenant) error {
	job := newJob(r.JobNamespace, childName(tenant))
	if err := watches.TenantOwnsJob().SetOwner(tenant, job); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(r.Client.Create(ctx, job))
}

func childName(tenant *tenancyv1.Tenant) string {
	return "tenant-" + string(tenant.UID)
}

func newJob(namespace, name string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	job.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "main", Image: "provision"}},
	}
	return job
}
