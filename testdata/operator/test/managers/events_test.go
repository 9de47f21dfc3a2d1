package managers

import (
	"context"
	"fmt"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	widgetwatches "example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// startMachines runs Machine's controller, and returns once it has reconciled a Machine named m.
func (s *site) startMachines() *plantv1.Machine {
	must(s, watches.MachineController().Complete(s.Context(), s.Manager, noting(s, watches.Causes)))
	s.run()
	machine := create(s, &plantv1.Machine{ObjectMeta: s.meta("m")})
	s.reconciled.await(s, "m: create Machine")
	return machine
}

func transforming(strip func(client.Object)) func(*site, *manager.Options) {
	return func(_ *site, opts *manager.Options) {
		opts.Cache.DefaultTransform = func(obj any) (any, error) {
			if typed, ok := obj.(client.Object); ok {
				strip(typed)
			}
			return obj, nil
		}
	}
}

func TestARotationPassesThoughTheCacheStripsTheData(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config, transforming(func(obj client.Object) {
		if secret, ok := obj.(*corev1.Secret); ok {
			secret.Data = nil
		}
	}))
	machine := s.startMachines()
	patchStatus(t, machine, `{"secret":"tls"}`)
	cluster.Eventually(t, func() error {
		if referrers, err := watches.MachineRefsSecret().Referrers(t.Context(), s.GetClient(), client.ObjectKey{Namespace: s.namespace, Name: "tls"}); len(referrers) == 0 {
			return fmt.Errorf("no referrer yet (error: %w)", err)
		}
		return nil
	})
	secret := create(t, &corev1.Secret{ObjectMeta: s.meta("tls"), StringData: map[string]string{"key": "first"}})
	s.reconciled.await(t, "m: create Secret tls")
	patch(t, secret, `{"stringData":{"key":"second"}}`)
	s.reconciled.await(t, "m: update Secret tls")
}

func TestAStrippedOwnerRecordIsLoggedOnce(t *testing.T) {
	t.Parallel()
	must(t, installWidgets())
	far := kube.Namespace(t)
	s := newSite(t, kube.Config, transforming(func(obj client.Object) { obj.SetAnnotations(nil) }),
		func(_ *site, opts *manager.Options) { opts.Cache.DefaultNamespaces = map[string]cache.Config{far: {}} })
	must(t, widgetwatches.WidgetController().Complete(t.Context(), s.Manager, noting(s, widgetwatches.Causes)))
	s.run()
	owner := s.newWidget()
	owner.UID = "1"
	for _, name := range []string{"first", "second", "near"} {
		child := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: far, Name: name}}
		if name == "near" {
			owner.Namespace = far
		}
		must(t, widgetwatches.WidgetOwnsConfigMap().SetOwner(owner, child))
		create(t, child)
	}
	s.reconciled.await(t, "/near")
	s.logs.await(t, "the annotation example.com/widget-owner is missing")
	s.logs.want(t, 1, "half of its owner record")
}

func TestASecretThatChangesBeforeTheStatusNamesIt(t *testing.T) {
	t.Parallel()
	for name, replacement := range map[string]predicate.Predicate{"the generated predicate": nil, "another predicate": predicate.GenerationChangedPredicate{}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, kube.Config)
			secret := create(t, &corev1.Secret{ObjectMeta: s.meta("tls"), StringData: map[string]string{"key": "first"}})
			var once sync.Once
			reconciler := reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
				read := &corev1.Secret{}
				if err := kube.Client.Get(ctx, client.ObjectKeyFromObject(secret), read); err != nil {
					return reconcile.Result{}, err
				}
				s.reconciled.add("read " + string(read.Data["key"]))
				once.Do(func() {
					patch(t, secret, `{"stringData":{"key":"second"}}`)
					// The watch has delivered the change once it delivers a later one.
					create(t, &corev1.Secret{ObjectMeta: s.meta("later")})
					cluster.Eventually(t, func() error {
						return s.GetClient().Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: "later"}, read)
					})
					patchStatus(t, &plantv1.Machine{ObjectMeta: s.meta(request.Name)}, `{"secret":"tls"}`)
				})
				return reconcile.Result{}, nil
			})
			must(t, watches.MachineController().WithPredicate(replacement).Complete(t.Context(), s.Manager, reconciler))
			s.run()
			create(t, &plantv1.Machine{ObjectMeta: s.meta("m")})
			s.reconciled.await(t, "read second")
		})
	}
}

func TestASpecThatIsChangedBackDuringABrokenWatch(t *testing.T) {
	t.Parallel()
	var breaker cluster.Breaker
	s := newSite(t, breaker.Wrap(kube.Config))
	child := newDeployment(s.meta("child"))
	must(t, watches.MachineOwnsDeployment().SetOwner(s.startMachines(), child))
	create(t, child)
	s.reconciled.await(t, "m: create Deployment child")

	breaker.Break()
	patch(t, child, `{"spec":{"replicas":5}}`)
	patch(t, child, `{"spec":{"replicas":1}}`)
	breaker.Restore()
	s.reconciled.await(t, "m: update Deployment child (metadata.generation)")
}

func TestAnEditThatOnlyRaisesTheGeneration(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	machine := s.startMachines()
	if patch(t, machine, `{"spec":{"debug":false}}`); machine.Generation != 2 {
		t.Fatalf("the generation is %d", machine.Generation)
	}
	s.reconciled.await(t, "m: update Machine m (metadata.generation)")
}

func TestPodsThatAreCachedWhereReplicaSetsAreNot(t *testing.T) {
	t.Parallel()
	must(t, installWidgets())
	foreign := kube.Namespace(t)
	s := newSite(t, kube.Config, func(s *site, opts *manager.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{&corev1.Pod{}: {Namespaces: map[string]cache.Config{s.namespace: {}, foreign: {}}}}
	})
	addPod := func(namespace string, owner client.Object) {
		deployment := newDeployment(metav1.ObjectMeta{Namespace: namespace, Name: "web"})
		if owner != nil {
			must(t, ctrl.SetControllerReference(owner, deployment, kube.Scheme))
		}
		set := &appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web"}, Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template}}
		pod := &corev1.Pod{ObjectMeta: set.ObjectMeta, Spec: set.Spec.Template.Spec}
		must(t, ctrl.SetControllerReference(create(t, deployment), set, kube.Scheme))
		must(t, ctrl.SetControllerReference(create(t, set), pod, kube.Scheme))
		create(t, pod)
	}
	addPod(foreign, nil)
	addPod(s.namespace, create(t, s.newWidget()))
	must(t, widgetwatches.WidgetController().Complete(t.Context(), s.Manager, noting(s, widgetwatches.Causes)))
	s.run()
	s.reconciled.await(t, "web: create Pod web")
	patchStatus(t, &corev1.Pod{ObjectMeta: s.meta("web")}, `{"phase":"Running"}`)
	s.reconciled.await(t, "web: update Pod web")
	s.logs.want(t, 0, "retrying")
}
