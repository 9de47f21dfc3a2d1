package managers

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// readingTheSecret returns a reconciler that notes the value in the Secret that a Sensor names.
func readingTheSecret(s *site, c client.Reader) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		sensor, secret := &plantv1.Sensor{}, &corev1.Secret{}
		if err := c.Get(ctx, request.NamespacedName, sensor); err != nil {
			if apierrors.IsNotFound(err) {
				s.reconciled.add(request.Name + " is gone")
			}
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		if err := c.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: sensor.Secret}, secret); err != nil {
			return reconcile.Result{}, err
		}
		s.reconciled.add(fmt.Sprintf("%s read %s=%s", request.Name, secret.Name, secret.Data["value"]))
		return reconcile.Result{}, nil
	}
}

func (s *site) addSecret(name string) *corev1.Secret {
	return create(s, &corev1.Secret{ObjectMeta: s.meta(name), StringData: map[string]string{"value": "first"}})
}

// wantWokenBy requires that the Sensor reads a Secret, and reads it again when it changes.
func (s *site) wantWokenBy(secret *corev1.Secret) {
	s.Helper()
	s.reconciled.await(s, "sensor read "+secret.Name+"=first")
	s.reconciled.awaitRest(s, moment)
	patch(s, secret, `{"stringData":{"value":"second"}}`)
	s.reconciled.await(s, "sensor read "+secret.Name+"=second")
}

func TestAReadWithAnotherContextSubscribes(t *testing.T) {
	t.Parallel()
	together(t, wrappingSetups, func(t *testing.T, add setup) {
		s, sensors := newSite(t, kube.Config), watches.SensorController()
		read := readingTheSecret(s, sensors.Client(s.GetClient()))
		add(s, sensors, reconcile.Func(func(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
			return read(context.TODO(), request)
		}))
		secret := s.addSecret("tls")
		create(t, &plantv1.Sensor{ObjectMeta: s.meta("sensor"), Secret: secret.Name})
		s.run()
		s.wantWokenBy(secret)
	})
}

func TestASubjectBehindAnEventFilterIsWokenByWhatItLastRead(t *testing.T) {
	t.Parallel()
	newSensor := func(s *site, shard, secret string) *plantv1.Sensor {
		sensor := &plantv1.Sensor{ObjectMeta: s.meta("sensor"), Secret: secret}
		sensor.Labels = map[string]string{"shard": shard}
		return create(s, sensor)
	}
	remove := func(s *site, sensor *plantv1.Sensor) {
		must(s, kube.Client.Delete(s.Context(), sensor))
		s.reconciled.await(s, "sensor is gone")
	}
	const moveIn = `{"metadata":{"labels":{"shard":"blue"}}}`
	// Each of these ends with a Sensor that names the Secret "new".
	together(t, map[string]func(*site, *plantv1.Sensor){
		"made again": func(s *site, sensor *plantv1.Sensor) {
			remove(s, sensor)
			newSensor(s, "blue", "new")
		},
		"made again outside the filter, and relabelled into it": func(s *site, sensor *plantv1.Sensor) {
			remove(s, sensor)
			patch(s, newSensor(s, "red", "new"), moveIn)
		},
		"made again outside the filter, and woken by a child": func(s *site, sensor *plantv1.Sensor) {
			remove(s, sensor)
			sensor, child := newSensor(s, "red", "new"), &corev1.Secret{ObjectMeta: s.meta("child")}
			s.awaitCached(sensor)
			must(s, watches.SensorOwnsSecret().SetOwner(sensor, child))
			create(s, child)
		},
		"relabelled out of the filter and into it": func(s *site, sensor *plantv1.Sensor) {
			patch(s, sensor, `{"metadata":{"labels":{"shard":"red"}},"secret":"new"}`)
			patch(s, sensor, moveIn)
		},
	}, func(t *testing.T, change func(*site, *plantv1.Sensor)) {
		s, sensors := newSite(t, kube.Config), watches.SensorController()
		b, err := sensors.Builder(t.Context(), s.Manager)
		must(t, err)
		shard := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetLabels()["shard"] == "blue" })
		must(t, b.WithEventFilter(shard).Complete(sensors.WithCauses(readingTheSecret(s, sensors.Client(s.GetClient())))))
		before, after, sensor := s.addSecret("old"), s.addSecret("new"), newSensor(s, "blue", "old")
		s.run()
		s.wantWokenBy(before)
		change(s, sensor)
		s.wantWokenBy(after)
	})
}

func TestListingChildrenDoesNotSubscribeToTheirWholeKind(t *testing.T) {
	t.Parallel()
	owns := watches.SensorOwnsSecret()
	together(t, wrappingSetups, func(t *testing.T, add setup) {
		s, sensors := newSite(t, kube.Config), watches.SensorController()
		c := sensors.Client(s.GetClient())
		add(s, sensors, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			sensor := &plantv1.Sensor{}
			if err := c.Get(ctx, request.NamespacedName, sensor); err != nil {
				return reconcile.Result{}, err
			}
			children, err := owns.List(ctx, c, sensor)
			s.reconciled.add(fmt.Sprintf("%s has %d", request.Name, len(children)))
			return reconcile.Result{}, err
		}))
		addChild := func(owner *plantv1.Sensor, name string) *corev1.Secret {
			child := &corev1.Secret{ObjectMeta: s.meta(name)}
			must(t, owns.SetOwner(owner, child))
			return create(t, child)
		}
		const others = 20
		for i := range others {
			name := fmt.Sprint("other-", i)
			addChild(create(t, &plantv1.Sensor{ObjectMeta: s.meta(name)}), name)
		}
		owner := create(t, &plantv1.Sensor{ObjectMeta: s.meta("owner")})
		child := addChild(owner, "first")
		s.run()
		for i := range others {
			s.reconciled.await(t, fmt.Sprint("other-", i, " has 1"))
		}
		s.reconciled.await(t, "owner has 1")
		s.reconciled.awaitRest(t, moment)

		wantOnlyTheOwner := func(cause, line string, act func()) {
			t.Helper()
			before := s.reconciled.count("other-")
			s.reconciled.awaitAfter(t, line, act)
			s.reconciled.awaitRest(t, moment)
			if woken := s.reconciled.count("other-") - before; woken > 0 {
				t.Errorf("%s caused %d reconciles of other owners", cause, woken)
			}
		}
		wantOnlyTheOwner("a child's edit", "owner has 1", func() { patch(t, child, `{"stringData":{"any":"change"}}`) })
		wantOnlyTheOwner("a stranger and a new child", "owner has 2", func() {
			s.addSecret("stranger")
			addChild(owner, "second")
		})
		wantOnlyTheOwner("a child's deletion", "owner has 1", func() { must(t, kube.Client.Delete(t.Context(), child)) })
	})
}

func TestReferrersIsWokenByTheFirstSelectorOfALabel(t *testing.T) {
	t.Parallel()
	selects := watches.VaultSelectsSecret()
	s, vaults := newSite(t, kube.Config), watches.VaultReadingController().Watch(selects)
	c, target := vaults.Client(s.GetClient()), &corev1.Secret{ObjectMeta: s.meta("target")}
	target.Labels = map[string]string{"selected-by-nobody-yet": "true"}
	byComplete(s, vaults, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		referrers, err := selects.Referrers(ctx, c, target)
		s.reconciled.add(fmt.Sprintf("%s found %d", request.Name, len(referrers)))
		return reconcile.Result{}, err
	}))
	create(t, &plantv1.Vault{ObjectMeta: s.meta("reader")})
	s.run()
	s.reconciled.await(t, "reader found 0")
	s.reconciled.awaitRest(t, moment)
	create(t, &plantv1.Vault{ObjectMeta: s.meta("selector"), Selector: target.Labels})
	s.reconciled.await(t, "reader found 1")
}

func TestAListThatOnlyACacheCanAnswerIsNoOlderThanTheMetadata(t *testing.T) {
	t.Parallel()
	together(t, map[string]client.ListOption{
		"a limit":  client.Limit(1),
		"an index": client.MatchingFields{"kind": "any"},
	}, func(t *testing.T, option client.ListOption) {
		late := &lag{resource: "secrets"}
		s, vaults := newSite(t, late.config()), watches.VaultReadingController()
		must(t, s.GetFieldIndexer().IndexField(t.Context(), &corev1.Secret{}, "kind", func(client.Object) []string { return []string{"any"} }))
		c, secret := vaults.Client(s.GetClient()), s.addSecret("tls")
		byComplete(s, vaults, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
			secrets, line := &corev1.SecretList{}, "read nothing"
			if err := c.List(ctx, secrets, client.InNamespace(request.Namespace), option); err != nil {
				return reconcile.Result{}, err
			}
			for _, listed := range secrets.Items {
				line = "read " + string(listed.Data["value"])
			}
			s.reconciled.add(line)
			return reconcile.Result{}, nil
		}))
		create(t, &plantv1.Vault{ObjectMeta: s.meta("vault")})
		s.run()
		s.reconciled.await(t, "read first")
		s.reconciled.awaitRest(t, moment)

		late.delayBy(400 * time.Millisecond)
		patch(t, secret, `{"stringData":{"value":"second"}}`)
		s.reconciled.await(t, "read second")
		must(t, kube.Client.Delete(t.Context(), secret))
		s.reconciled.await(t, "read nothing")
	})
}
