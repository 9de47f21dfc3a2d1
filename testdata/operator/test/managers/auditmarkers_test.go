package managers

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

type pumpController = *watches.Controller[*plantv1.Pump]

// copyingTheSecret keeps a ConfigMap for each Pump, with the data of its Secret, which it reads through secrets.
func copyingTheSecret(s *site, c client.Client, secrets client.Reader) reconcile.Func {
	return func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		defer s.reconciled.add(request.Name)
		pump, secret, child := &plantv1.Pump{}, &corev1.Secret{}, &corev1.ConfigMap{ObjectMeta: s.meta(request.Name)}
		if err := c.Get(ctx, request.NamespacedName, pump); err != nil {
			return ctrl.Result{}, err
		}
		if err := secrets.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: pump.Spec.Secret}, secret); client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
		_, err := ctrl.CreateOrUpdate(ctx, c, child, func() error {
			child.BinaryData = secret.Data
			return ctrl.SetControllerReference(pump, child, c.Scheme())
		})
		return ctrl.Result{}, err
	}
}

// startPump runs the manager, and returns a Pump and its Secret once they are at rest.
func (s *site) startPump() (*plantv1.Pump, *corev1.Secret) {
	s.run()
	secret := create(s, &corev1.Secret{ObjectMeta: s.meta("tls")})
	pump := create(s, &plantv1.Pump{ObjectMeta: s.meta("p"), Spec: plantv1.PumpSpec{Class: "ours", Secret: "tls"}})
	await(s, &corev1.ConfigMap{ObjectMeta: s.meta("p")}, func() bool { return true })
	s.quiet()
	return pump, secret
}

func hidingSecrets(_ *site, options *manager.Options) {
	options.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Secret{}: {Label: labels.SelectorFromSet(labels.Set{"ours": "true"})}}
}

func TestAuditDoesNotTrustAMarker(t *testing.T) {
	t.Parallel()
	type wiring func(*testing.T, pumpController) (*site, func(reconcile.Reconciler))
	complete := func(s *site, pumps pumpController) (*site, func(reconcile.Reconciler)) {
		return s, func(r reconcile.Reconciler) { byComplete(s, pumps, r) }
	}
	together(t, map[string]wiring{
		"under a selector": func(t *testing.T, pumps pumpController) (*site, func(reconcile.Reconciler)) {
			return complete(newSite(t, kube.Config, hidingSecrets), pumps)
		},
		"behind a filter for another Go type": func(t *testing.T, pumps pumpController) (*site, func(reconcile.Reconciler)) {
			return complete(newSite(t, kube.Config), pumps.Watch(watches.PumpRefsSecret().Filter(predicate.NewPredicateFuncs(func(obj client.Object) bool {
				_, ok := obj.(*metav1.PartialObjectMetadata)
				return ok
			}))))
		},
		"on a second cache": func(t *testing.T, pumps pumpController) (*site, func(reconcile.Reconciler)) {
			s := newSite(t, kube.Config)
			second, err := cache.New(kube.Config, cache.Options{Scheme: kube.Scheme, DefaultNamespaces: map[string]cache.Config{"kube-public": {}}})
			must(t, err, s.Add(second))
			return s, func(r reconcile.Reconciler) {
				b := ctrl.NewControllerManagedBy(s.Manager).For(&plantv1.Pump{})
				for _, source := range pumps.Sources(second) {
					b.WatchesRawSource(source)
				}
				must(t, b.Complete(pumps.WithCauses(r)))
			}
		},
	}, func(t *testing.T, wire wiring) {
		pumps := watches.PumpController()
		s, complete := wire(t, pumps)
		var findings lines
		pumps.AuditIn(s.Manager, s.noteFindings(&findings))
		complete(copyingTheSecret(s, pumps.Client(s.GetClient()), pumps.Reader(s.GetAPIReader())))
		_, secret := s.startPump()
		patch(t, secret, `{"stringData":{"key":"new"}}`)
		findings.await(t, "Secret tls changed (data), and p was not reconciled. A forced reconcile went on to update ConfigMap p. No marker dropped this event of Secret")
		awaitState(t, pumps.Auditor().States, "Secret", "Lost")
	})
}

func TestAuditTellsOfAnObjectThatTheCacheHides(t *testing.T) {
	t.Parallel()
	s, pumps := newSite(t, kube.Config, hidingSecrets), watches.PumpController().Audit(func(f watches.AuditFinding) { t.Error(f) })
	pumps.Auditor().Patience(moment)
	c := pumps.Client(s.GetClient())
	byComplete(s, pumps, copyingTheSecret(s, c, c))
	s.startPump()
	awaitSummary(t, pumps.AuditSummary, "Reconcile does not get the Secret that the API server has")
	awaitState(t, pumps.Auditor().States, "Secret", "Silent")
}

func TestAuditCountsNothingOfAPausedSubject(t *testing.T) {
	t.Parallel()
	s, pumps := newSite(t, kube.Config), watches.PumpController().Audit(func(f watches.AuditFinding) { t.Error(f) })
	c := pumps.Client(s.GetClient())
	byComplete(s, pumps, copyingTheSecret(s, c, c))
	pump, secret := s.startPump()
	s.reconciled.awaitAfter(t, "p", func() { patch(t, pump, `{"spec":{"paused":true}}`) })
	s.quiet()
	before := s.reconciled.count("")
	patch(t, secret, `{"stringData":{"key":"new"}}`)
	awaitVerdicts(t, pumps.AuditSummary)
	s.reconciled.want(t, before, "")

	patch(t, pump, `{"spec":{"paused":false}}`)
	child := &corev1.ConfigMap{ObjectMeta: s.meta("p")}
	await(t, child, func() bool { return len(child.BinaryData) > 0 })
	if awaitVerdicts(t, pumps.AuditSummary); pumps.Auditor().States()["Secret"] != "NotExercised" {
		t.Error(pumps.AuditSummary())
	}
}

// startMachine runs an audited controller, which calls work with each Machine that it has read.
func (s *site) startMachine(findings *lines, work func(context.Context, client.Client, *plantv1.Machine) error) (*watches.Controller[*plantv1.Machine], *plantv1.Machine) {
	machines := watches.MachineController().Audit(s.noteFindings(findings))
	c := machines.Client(s.GetClient())
	byComplete(s, machines, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		defer s.reconciled.add("reconciled")
		machine := &plantv1.Machine{}
		if err := c.Get(ctx, request.NamespacedName, machine); err != nil {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, work(ctx, c, machine)
	}))
	s.run()
	machine := create(s, &plantv1.Machine{ObjectMeta: s.meta("m")})
	s.reconciled.await(s, "reconciled")
	return machines, machine
}

func ownedDeployment(owner *plantv1.Machine) *appsv1.Deployment {
	child := newDeployment(metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name})
	child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, plantv1.GroupVersion.WithKind("Machine"))}
	return child
}

func TestAuditAdvisesThePathsThatReconcileWritesOnAChild(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	machines, _ := s.startMachine(&lines{}, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		child := ownedDeployment(machine)
		child.Labels = map[string]string{"tier": "web"}
		return client.IgnoreAlreadyExists(c.Create(ctx, child))
	})
	awaitSummary(t, machines.AuditSummary, "In place of +kube:owns:type=apps/v1.Deployment,fields=spec, write +kube:owns:type=apps/v1.Deployment,fields={spec,metadata.labels}.")
}

func TestAuditPrefersARelationToReads(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var findings lines
	machines, machine := s.startMachine(&findings, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		if !machine.Spec.Debug {
			return nil
		}
		return errors.Join(
			c.List(ctx, &corev1.PodList{}, client.InNamespace(s.namespace), client.MatchingLabels{"app": "confidential"}),
			c.List(ctx, &corev1.ServiceAccountList{}, client.InNamespace(s.namespace)),
			c.List(ctx, &corev1.LimitRangeList{}))
	})
	deployment := create(t, ownedDeployment(machine))
	under := func(owner client.Object, kind string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: s.namespace, Name: "m", Labels: map[string]string{"app": "confidential"},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}}
	}
	replicaSet := create(t, &appsv1.ReplicaSet{ObjectMeta: under(deployment, "Deployment"), Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template}})
	create(t, &corev1.Pod{ObjectMeta: under(replicaSet, "ReplicaSet"), Spec: deployment.Spec.Template.Spec})
	create(t, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "robot", Labels: map[string]string{"example.com/machine": "m"}}})
	patch(t, machine, `{"spec":{"debug":true}}`)

	findings.await(t, fmt.Sprintf("listed Pod in namespace %s by label app, and no marker covers that. "+
		"Write +kube:owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet}. Such a watch caches every Pod", s.namespace))
	findings.await(t, `Write +kube:namedBy:type=core/v1.ServiceAccount,path=metadata.labels["example.com/machine"].`)
	findings.await(t, "The reconcile of m listed LimitRange, and no marker covers that. Write +kube:reads:type=core/v1.LimitRange.")
	findings.want(t, 0, "confidential")

	// The cache lacks this namespace, so only Audit sees the member.
	create(t, &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: kube.Namespace(t), Name: "far"}})
	awaitSummary(t, machines.AuditSummary, "Reconcile does not get the LimitRange")
	awaitSummary(t, machines.AuditSummary, "Write +kube:reads:type=core/v1.LimitRange.")
}

func TestAuditAdvisesEveryOwnerForAChildThatItDoesNotControl(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var findings lines
	_, machine := s.startMachine(&findings, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		if !machine.Spec.Debug {
			return nil
		}
		return c.Get(ctx, client.ObjectKeyFromObject(machine), &corev1.ConfigMap{})
	})
	shared := &corev1.ConfigMap{ObjectMeta: s.meta(machine.Name)}
	must(t, controllerutil.SetOwnerReference(machine, shared, s.GetScheme()))
	create(t, shared)
	patch(t, machine, `{"spec":{"debug":true}}`)
	findings.await(t, "Write +kube:owns:type=core/v1.ConfigMap,controller=false.")
}

func TestAuditDoesNotAdviseOwnsForAFormerChild(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var findings lines
	machines, machine := s.startMachine(&findings, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		return client.IgnoreNotFound(c.Get(ctx, client.ObjectKeyFromObject(machine), &appsv1.Deployment{}))
	})
	child := create(t, ownedDeployment(machine))
	awaitSummary(t, machines.AuditSummary, "owned: 1")
	patch(t, child, `{"metadata":{"ownerReferences":null}}`)
	findings.await(t, "read Deployment m, and no marker covers that.")
	findings.want(t, 0, "+kube:owns")
	awaitSummary(t, machines.AuditSummary, "Write +kube:reads:type=apps/v1.Deployment.")
}

// The reconcile that makes up for a stale read does the second step here, but only by luck: had it done the first, none would follow.
func TestAuditSeesAStepThatOnlyTheGuardWakes(t *testing.T) {
	t.Parallel()
	together(t, map[string]bool{"after a status write": false, "after a write that passes, too": true}, func(t *testing.T, alsoLabels bool) {
		s := newSite(t, kube.Config)
		var findings lines
		machines, machine := s.startMachine(&findings, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
			switch {
			case !machine.Spec.Debug:
				return nil
			case machine.Status.Stage != "":
				return client.IgnoreAlreadyExists(c.Create(ctx, ownedDeployment(machine)))
			}
			err := c.Status().Patch(ctx, machine, mergePatch(`{"status":{"stage":"Planned"}}`))
			if alsoLabels {
				err = errors.Join(err, c.Patch(ctx, machine, mergePatch(`{"metadata":{"labels":{"planned":"yes"}}}`)))
			}
			return err
		})
		awaitVerdicts(t, machines.AuditSummary)
		patch(t, machine, `{"spec":{"debug":true}}`)
		await(t, &appsv1.Deployment{ObjectMeta: s.meta("m")}, func() bool { return true })
		if awaitVerdicts(t, machines.AuditSummary); alsoLabels {
			findings.want(t, 0, "")
			return
		}
		awaitSummary(t, machines.AuditSummary, "In place of +kube:predicate, write +kube:predicate:also=status.stage.")
		awaitSummary(t, machines.AuditSummary, "of which it forced 0.")
	})
}

func TestAuditSeesAnObjectJoinAListByAnIndex(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	must(t, s.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "machine", func(obj client.Object) []string {
		return []string{obj.(*corev1.ConfigMap).Data["machine"]}
	}))
	var findings lines
	s.startMachine(&findings, func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		var list corev1.ConfigMapList
		if err := c.List(ctx, &list, client.MatchingFields{"machine": machine.Name}); err != nil || len(list.Items) == 0 {
			return errors.Join(err, reconcile.TerminalError(errors.New("this brings no retry")))
		}
		return c.Status().Patch(ctx, machine, mergePatch(`{"status":{"stage":"Found"}}`))
	})
	create(t, &corev1.ConfigMap{ObjectMeta: s.meta("foreign")})
	create(t, &corev1.ConfigMap{ObjectMeta: s.meta("ours"), Data: map[string]string{"machine": "m"}})
	findings.await(t, "ConfigMap ours appeared, and m, which lists ConfigMap by field machine, was not reconciled.")
	findings.want(t, 0, "foreign")
}

func TestAuditComesToRest(t *testing.T) {
	t.Parallel()
	stamp := func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
		return c.Status().Patch(ctx, machine, mergePatch(fmt.Sprintf(`{"status":{"lastSeen":%q}}`, time.Now().UTC().Format(metav1.RFC3339Micro))))
	}
	type restless struct {
		says string
		// child, if it is set, is what a controller of the Machine's Deployment writes on each event of either.
		work, child func(context.Context, client.Client, *plantv1.Machine) error
	}
	together(t, map[string]restless{
		"it writes the time": {says: "Reconcile writes the time at status.lastSeen of Machine.", work: stamp},
		"it counts its passes": {says: "leads to a change of status.message of Machine", work: func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
			return c.Status().Patch(ctx, machine, mergePatch(`{"status":{"message":"`+machine.ResourceVersion+`"}}`))
		}},
		"it and its child write the time": {
			says: "leads to a change of status.conditions of Deployment",
			work: func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
				return errors.Join(client.IgnoreAlreadyExists(c.Create(ctx, ownedDeployment(machine))), stamp(ctx, c, machine))
			},
			child: func() func(context.Context, client.Client, *plantv1.Machine) error {
				passes := time.Now()
				return func(ctx context.Context, c client.Client, machine *plantv1.Machine) error {
					passes = passes.Add(time.Second) // A condition's time has whole seconds.
					return client.IgnoreNotFound(c.Status().Patch(ctx, ownedDeployment(machine), mergePatch(fmt.Sprintf(
						`{"status":{"conditions":[{"type":"Seen","status":"True","lastUpdateTime":%q}]}}`, passes.UTC().Format(time.RFC3339)))))
				}
			}(),
		},
	}, func(t *testing.T, test restless) {
		s := newSite(t, kube.Config)
		if test.child != nil {
			must(t, ctrl.NewControllerManagedBy(s.Manager).For(&plantv1.Machine{}).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
				return ctrl.Result{}, test.child(ctx, kube.Client, &plantv1.Machine{ObjectMeta: s.meta(request.Name)})
			})))
		}
		var findings lines
		machines, machine := s.startMachine(&findings, test.work)
		if test.child == nil {
			awaitSummary(t, machines.AuditSummary, test.says)
			s.quiet()
			patch(t, machine, `{"spec":{"debug":true}}`)
		}
		awaitSummary(t, machines.AuditSummary, test.says)
		s.reconciled.awaitRest(t, 3*time.Second)
		findings.want(t, 0, "")
		if summary := machines.AuditSummary(); strings.Contains(summary, "+kube:") {
			t.Errorf("no marker may be advised:\n%s", summary)
		}
	})
}

func TestAuditReportsALoopThatItHasNoPartIn(t *testing.T) {
	t.Parallel()
	s, sensors := newSite(t, kube.Config), watches.SensorController().Audit(nil)
	c := sensors.Client(s.GetClient())
	byComplete(s, sensors, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		sensor := &plantv1.Sensor{}
		if err := c.Get(ctx, request.NamespacedName, sensor); err != nil {
			return ctrl.Result{}, err
		}
		time.Sleep(20 * time.Millisecond)
		return ctrl.Result{}, c.Patch(ctx, sensor, mergePatch(fmt.Sprintf(`{"metadata":{"annotations":{"seen":%q}}}`, time.Now())))
	}))
	s.run()
	create(t, &plantv1.Sensor{ObjectMeta: s.meta("s")})
	s.logs.await(t, "Audit: Reconciles do not come to rest: each write leads to a change of metadata.annotations of Sensor")
	awaitSummary(t, sensors.AuditSummary, "not clean")
}
