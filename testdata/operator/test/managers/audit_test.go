package managers

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
	pasted "example.com/widget-operator/test/managers/pasted/watches"
)

// stagedReconciler takes a Machine one stage further on each pass, and relies on its own status write for the next.
type stagedReconciler struct {
	client.Client
	site *site
}

func (r stagedReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	defer r.site.reconciled.add(fmt.Sprint("reconciled ", watches.Causes(ctx))) // This is not the package of every controller.
	machine, child, gate := &plantv1.Machine{}, newDeployment(r.site.meta(request.Name)), &corev1.ConfigMap{}
	if err := r.Get(ctx, request.NamespacedName, machine); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	next := map[string]string{"": "Planned", "Planned": "Checked", "Checked": "Deploying"}[machine.Status.Stage]
	switch machine.Status.Stage {
	case "Deploying":
		if err := watches.MachineOwnsDeployment().SetOwner(machine, child); err != nil {
			return ctrl.Result{}, err
		}
		if err := client.IgnoreAlreadyExists(r.Create(ctx, child)); err != nil {
			return ctrl.Result{}, err
		}
		if err := r.Get(ctx, request.NamespacedName, child); err != nil || child.Status.ReadyReplicas == 0 {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		next = "Ready"
	case "Ready":
		if err := r.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: "gate"}, gate); err != nil || gate.Data["open"] == "" {
			return ctrl.Result{}, err
		}
		next = "Done"
	}
	if next == "" {
		return ctrl.Result{}, nil
	}
	machine.Status.Stage, machine.Status.Message = next, "confidential "+next
	return ctrl.Result{}, r.Status().Update(ctx, machine)
}

// quiet waits until no reconcile has run for a while.
func (s *site) quiet() {
	for before := -1; before != len(s.reconciled.with("")); time.Sleep(700 * time.Millisecond) {
		before = len(s.reconciled.with(""))
	}
}

// driveToTheGate plays the other parties of a Machine's life. Each path that
// the reconciler needs changes together with a harmless one, which also changes alone.
func (s *site) driveToTheGate() (*plantv1.Machine, *corev1.ConfigMap) {
	gate := create(s, &corev1.ConfigMap{ObjectMeta: s.meta("gate")})
	machine, child := create(s, &plantv1.Machine{ObjectMeta: s.meta("m")}), &appsv1.Deployment{ObjectMeta: s.meta("m")}
	await(s, child, func() bool { return true })
	for i := range 2 {
		s.quiet()
		patchStatus(s, machine, fmt.Sprintf(`{"message":"confidential %d"}`, i))
		s.quiet()
		patchStatus(s, child, fmt.Sprintf(`{"replicas":%d}`, i+1))
	}
	s.quiet()
	patchStatus(s, child, `{"replicas":3,"readyReplicas":1}`)
	await(s, machine, func() bool { return machine.Status.Stage == "Ready" })
	s.quiet()
	return machine, gate
}

func TestAStagedReconcilerStallsUnderTheDefaultPredicate(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	must(t, watches.MachineController().Complete(t.Context(), s.Manager, stagedReconciler{s.GetClient(), s}))
	s.run()
	machine := create(t, &plantv1.Machine{ObjectMeta: s.meta("m")})
	await(t, machine, func() bool { return machine.Status.Stage != "" })
	s.quiet()
	await(t, machine, func() bool { return machine.Status.Stage == "Planned" })
}

func TestAuditPrintsTheMarkersThatAStagedReconcilerNeeds(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var findings lines
	machines := watches.MachineController().Audit(func(f watches.AuditFinding) { findings.add(strings.ReplaceAll(f.String(), s.namespace+"/", "")) })
	must(t, machines.Complete(t.Context(), s.Manager, stagedReconciler{machines.Client(s.GetClient()), s}))
	s.run()
	s.driveToTheGate()

	findings.await(t, "A dropped update of Machine m (status.message, status.stage) led the reconcile of m to create Deployment m.")
	findings.await(t, "A dropped update of Deployment m (status.readyReplicas, status.replicas) led the reconcile of m to update Machine/status m.")
	findings.await(t, "The reconcile of m read ConfigMap gate, and a change to it would not wake it. To cover it, write +kube:reads:type=core/v1.ConfigMap")
	findings.want(t, 0, "confidential")

	summary := machines.AuditSummary()
	source, err := os.ReadFile("pasted/markers.go")
	must(t, err)
	marker := regexp.MustCompile(`// \+kube:(predicate|owns|reads).*`)
	printed, written := marker.FindAllString(summary, -1), marker.FindAllString(string(source), -1)
	if slices.Sort(printed); !slices.Equal(printed, slices.Sorted(slices.Values(written))) || strings.Contains(summary, "confidential") {
		t.Errorf("want the markers %q, and no value, in:\n%s", written, summary)
	}
	t.Log(summary)
}

func TestThePastedMarkersLoseNothing(t *testing.T) {
	t.Parallel()
	for _, audited := range []bool{false, true} {
		t.Run(fmt.Sprint("audited=", audited), func(t *testing.T) {
			t.Parallel()
			s, machines := newSite(t, kube.Config), pasted.MachineController()
			if audited {
				machines.Audit(func(f pasted.AuditFinding) { t.Error(f) })
			}
			must(t, machines.Complete(t.Context(), s.Manager, stagedReconciler{machines.Client(s.GetClient()), s}))
			s.run()
			machine, gate := s.driveToTheGate()
			patch(t, gate, `{"data":{"open":"yes"}}`)
			await(t, machine, func() bool { return machine.Status.Stage == "Done" })
			s.reconciled.await(t, "update ConfigMap "+s.namespace+"/gate (data)")
			if s.quiet(); audited && !strings.HasSuffix(machines.AuditSummary(), "There is no marker to write.\n") {
				t.Error(machines.AuditSummary())
			}
		})
	}
}

func TestAReconcilerThatStampsTheTimeDoesNotSpin(t *testing.T) {
	t.Parallel()
	s, machines := newSite(t, kube.Config), watches.MachineController().Audit(nil)
	c := machines.Client(s.GetClient())
	must(t, machines.Complete(t.Context(), s.Manager, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		defer s.reconciled.add("reconciled")
		machine := &plantv1.Machine{ObjectMeta: s.meta(request.Name)}
		before := machine.DeepCopy()
		machine.Status.LastSeen = new(metav1.NowMicro())
		return ctrl.Result{}, c.Status().Patch(ctx, machine, client.MergeFrom(before))
	})))
	s.run()
	create(t, &plantv1.Machine{ObjectMeta: s.meta("m")})
	s.logs.await(t, "Audit cut the chain")
	s.quiet()
	s.reconciled.want(t, 9, "reconciled")
	s.logs.want(t, 2, "Audit: ") // The finding, and the end of its chain.
	cluster.Eventually(t, func() error {
		if summary := machines.AuditSummary(); !strings.Contains(summary, "watch it:\n\tstatus.lastSeen of Machine") || strings.Contains(summary, "also=") || strings.Contains(summary, "no marker to write") {
			return fmt.Errorf("the summary must warn of the timestamp, and not advise it:\n%s", summary)
		}
		return nil
	})
}
