package managers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

// driveToTheGate plays the other parties of a Machine's life. rest waits for the reconciles of one step.
func (s *site) driveToTheGate(rest func()) (*plantv1.Machine, *corev1.ConfigMap) {
	gate := create(s, &corev1.ConfigMap{ObjectMeta: s.meta("gate")})
	machine, child := create(s, &plantv1.Machine{ObjectMeta: s.meta("m")}), &appsv1.Deployment{ObjectMeta: s.meta("m")}
	await(s, child, func() bool { return true })
	patchStatus(s, child, `{"replicas":1}`)
	rest()
	patchStatus(s, child, `{"replicas":3,"readyReplicas":1}`)
	await(s, machine, func() bool { return machine.Status.Stage == "Ready" })
	rest()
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

// awaitVerdicts waits until no change is left for Audit to judge.
func awaitVerdicts(t testing.TB, summary func() string) {
	t.Helper()
	since := time.Now()
	cluster.Eventually(t, func() error {
		text := summary()
		if strings.Contains(text, "still waiting") {
			since = time.Now()
		}
		if time.Since(since) < time.Second {
			return fmt.Errorf("Audit is not at rest:\n%s", text)
		}
		return nil
	})
}

func awaitSummary(t testing.TB, summary func() string, text string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		if got := summary(); !strings.Contains(got, text) {
			return fmt.Errorf("want %q in:\n%s", text, got)
		}
		return nil
	})
}

func awaitState[S ~string](t testing.TB, states func() map[string]S, kind string, want S) {
	t.Helper()
	awaitSummary(t, func() string { return fmt.Sprint(states()) }, kind+":"+string(want))
}

// repeatUntilWoken makes a change until Audit credits it, since another event may hide an answer.
func repeatUntilWoken[S ~string](t testing.TB, summary func() string, states func() map[string]S, kind string, change func(value string)) {
	t.Helper()
	cluster.Eventually(t, func() error {
		change(fmt.Sprint(time.Now().UnixNano()))
		if awaitVerdicts(t, summary); states()[kind] != "Woken" {
			return errors.New(summary())
		}
		return nil
	})
}

// noteFindings returns a report function that notes each finding, without the site's namespace.
func (s *site) noteFindings(findings *lines) func(watches.AuditFinding) {
	return func(f watches.AuditFinding) { findings.add(strings.ReplaceAll(f.String(), s.namespace+"/", "")) }
}

func TestAuditPrintsTheMarkersThatAStagedReconcilerNeeds(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("pasted/markers.go")
	must(t, err)
	var written []string
	for _, match := range regexp.MustCompile(`// (\+kube:(predicate|owns|reads).*)`).FindAllStringSubmatch(string(source), -1) {
		written = append(written, match[1])
	}
	slices.Sort(written)

	together(t, map[string]bool{"once": true, "again": true, "and again": true}, func(t *testing.T, _ bool) {
		s := newSite(t, kube.Config)
		var findings lines
		machines := watches.MachineController().Audit(s.noteFindings(&findings))
		must(t, machines.Complete(t.Context(), s.Manager, stagedReconciler{machines.Client(s.GetClient()), s}))
		s.run()
		s.driveToTheGate(func() {
			awaitVerdicts(t, machines.AuditSummary)
			s.quiet()
		})

		findings.await(t, "Machine m changed (status.message, status.stage), and m was not reconciled. A forced reconcile went on to update Machine/status m.")
		findings.await(t, "Deployment m changed (status.readyReplicas, status.replicas), and m was not reconciled. A forced reconcile went on to update Machine/status m.")
		findings.await(t, "The reconcile of m read ConfigMap gate, and no marker covers that. Write +kube:reads:type=core/v1.ConfigMap.")
		findings.want(t, 0, "confidential")

		summary := machines.AuditSummary()
		var printed []string
		for _, match := range regexp.MustCompile(`[Ww]rite (\+kube:\S*)\.`).FindAllStringSubmatch(summary, -1) {
			printed = append(printed, match[1])
		}
		if slices.Sort(printed); !slices.Equal(printed, written) || strings.Contains(summary, "confidential") {
			t.Errorf("want the markers %q, and no value, in:\n%s", written, summary)
		}
	})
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
			machine, gate := s.driveToTheGate(func() {
				if s.quiet(); audited { // The later stages do not read the Deployment.
					must(t, machines.Auditor().Probe(t.Context()))
				}
			})
			patch(t, gate, `{"data":{"open":"yes"}}`)
			await(t, machine, func() bool { return machine.Status.Stage == "Done" })
			s.reconciled.await(t, "update ConfigMap "+s.namespace+"/gate (data)")
			if audited {
				must(t, machines.Auditor().Probe(t.Context()))
				awaitSummary(t, machines.AuditSummary, "The run is clean")
			}
		})
	}
}
