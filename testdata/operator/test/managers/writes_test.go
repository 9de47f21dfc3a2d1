package managers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// auditedCall is what a reconcile does when a dropped update causes it, and the effect that Audit must see, if any.
type auditedCall struct {
	effect string
	// do gets a Deployment that exists, and that belongs to no Machine.
	do func(ctx context.Context, c client.Client, d *appsv1.Deployment) error
}

func mergePatch(json string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(json))
}

// auditedCalls holds a call that changes something, and one that does not, for each verb.
var auditedCalls = map[string]auditedCall{
	"create": {"create ConfigMap X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Create(ctx, &corev1.ConfigMap{ObjectMeta: bare(d).ObjectMeta})
	}},
	"create, as a dry run": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Create(ctx, &corev1.ConfigMap{ObjectMeta: bare(d).ObjectMeta}, client.DryRunAll)
	}},
	"update": {"update Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		d.Spec.Paused = true
		return c.Update(ctx, d)
	}},
	"update nothing": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error { return c.Update(ctx, d) }},
	"patch": {"patch Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Patch(ctx, bare(d), mergePatch(`{"spec":{"replicas":2}}`))
	}},
	"patch nothing, without a version": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Patch(ctx, bare(d), mergePatch(`{"spec":{"replicas":1}}`))
	}},
	"patch nothing, from a stale copy": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		if err := kube.Client.Patch(ctx, bare(d), mergePatch(`{"spec":{"replicas":2}}`)); err != nil {
			return err
		}
		return c.Patch(ctx, d, mergePatch(`{"spec":{"replicas":2}}`))
	}},
	"patch an unstructured object": {"patch Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"namespace": d.Namespace, "name": d.Name}}}
		return c.Patch(ctx, obj, mergePatch(`{"spec":{"replicas":2}}`))
	}},
	"delete": {"delete Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error { return c.Delete(ctx, d) }},
	"delete what is terminating": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		if err := kube.Client.Patch(ctx, d, mergePatch(`{"metadata":{"finalizers":["example.com/hold"]}}`)); err != nil {
			return err
		}
		if err := kube.Client.Delete(ctx, d); err != nil {
			return err
		}
		return c.Delete(ctx, d)
	}},
	"delete all": {"delete Deployment X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.DeleteAllOf(ctx, &appsv1.Deployment{}, client.InNamespace(d.Namespace), client.MatchingFields{"metadata.name": d.Name})
	}},
	"delete all of nothing": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.DeleteAllOf(ctx, &appsv1.Deployment{}, client.InNamespace(d.Namespace), client.MatchingLabels{"no": "such"})
	}},
	"update a status": {"update Deployment/status X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		d.Status.Replicas = 1
		return c.Status().Update(ctx, d)
	}},
	"patch a status": {"patch Deployment/status X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.Status().Patch(ctx, d, mergePatch(`{"status":{"replicas":1}}`))
	}},
	"scale": {"update Deployment/scale X", scaleTo(2)},
	"scale nothing": {"", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return errors.Join(scaleTo(2)(ctx, kube.Client, d), scaleTo(2)(ctx, c, d))
	}},
	"evict": {"create Pod/eviction X", func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		pod := &corev1.Pod{ObjectMeta: bare(d).ObjectMeta, Spec: d.Spec.Template.Spec}
		if err := kube.Client.Create(ctx, pod); err != nil {
			return err
		}
		return c.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
	}},
}

// bare returns an object that has only d's name.
func bare(d *appsv1.Deployment) *appsv1.Deployment {
	named := &appsv1.Deployment{}
	named.Namespace, named.Name = d.Namespace, d.Name
	return named
}

func scaleTo(replicas int32) func(context.Context, client.Client, *appsv1.Deployment) error {
	return func(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
		return c.SubResource("scale").Update(ctx, d, client.WithSubResourceBody(&autoscalingv1.Scale{Spec: autoscalingv1.ScaleSpec{Replicas: replicas}}))
	}
}

func TestAuditSeesWhatEachVerbChanges(t *testing.T) {
	t.Parallel()
	wantEffects(t, auditedCalls)
}

// wantEffects makes each call in a forced reconcile, and compares the findings.
func wantEffects(t *testing.T, audited map[string]auditedCall) {
	s := newSite(t, kube.Config)
	var findings lines
	machines := watches.MachineController().Audit(func(f watches.AuditFinding) {
		findings.add(f.Request.Name + ": " + strings.ReplaceAll(strings.Join(f.Effects, ", "), f.Request.String(), "X") + ".")
	})
	c := machines.Client(s.GetClient())
	machines.Auditor().Accept(&appsv1.Deployment{}, &corev1.ConfigMap{}, &corev1.Pod{})
	var calls sync.Map
	must(t, machines.Complete(t.Context(), s.Manager, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		machine := &plantv1.Machine{}
		if err := c.Get(ctx, request.NamespacedName, machine); err != nil {
			return reconcile.Result{}, err
		}
		defer s.reconciled.add(request.Name + " at " + machine.Status.Message + ".")
		if machine.Status.Message == "" {
			return reconcile.Result{}, nil
		}
		if call, ok := calls.LoadAndDelete(request.Name); ok {
			if err := call.(func(context.Context) error)(ctx); err != nil {
				t.Error(err)
			}
		}
		if request.Name == "requeue" {
			return reconcile.Result{RequeueAfter: 30 * time.Minute}, nil
		}
		return reconcile.Result{}, nil
	})))
	s.run()

	// Each Machine gets an update that is dropped, so Audit forces a reconcile.
	names, all := map[string]string{}, []string{"requeue"}
	for description, call := range audited {
		name := fmt.Sprintf("m%02d", len(names))
		deployment := create(t, newDeployment(s.meta(name)))
		calls.Store(name, func(ctx context.Context) error { return call.do(ctx, c, deployment) })
		names[description], all = name, append(all, name)
	}
	for _, name := range all {
		create(t, &plantv1.Machine{ObjectMeta: s.meta(name)})
	}
	for _, name := range all {
		s.reconciled.await(t, name+" at .")
		patchStatus(t, &plantv1.Machine{ObjectMeta: s.meta(name)}, `{"message":"wake"}`)
	}
	for _, name := range all {
		s.reconciled.await(t, name+" at wake.")
	}
	patchStatus(t, &plantv1.Machine{ObjectMeta: s.meta("requeue")}, `{"message":"again"}`)
	s.reconciled.await(t, "requeue at again.")
	awaitVerdicts(t, machines.AuditSummary)

	for description, call := range audited {
		want := "[]"
		if call.effect != "" {
			want = "[" + names[description] + ": " + call.effect + ".]"
		}
		if got := fmt.Sprint(findings.with(names[description] + ":")); got != want {
			t.Errorf("%s: got %s, want %s", description, got, want)
		}
	}
	findings.want(t, 1, "requeue: requeue after 30m0s.")
}
