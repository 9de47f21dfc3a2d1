package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	generated "github.com/predicategen/predicate-gen/runtime/controller"

	"example.com/widget-operator/test/cluster"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
	relations "example.com/widget-operator/test/e2e/api/relations/v1/watches"
)

var readsSeed = flag.Uint64("reads-seed", 1, "the seed of the writes in TestReadsUnderChurn")

const churnedApps = 12

// readsChurn writes at random to Apps and to all that they read, and holds what each App's last good reconcile saw.
type readsChurn struct {
	*testing.T
	dice               *rand.Rand
	namespace, backend string
	writes             int

	failures, panics atomic.Int64
	mu               sync.Mutex
	seen             map[string][]string
}

// unsteadyReader fails some reads, panics in some, and dawdles after the others, so that writes overtake it.
type unsteadyReader struct {
	client.Reader
	churn *readsChurn
}

func (r unsteadyReader) after(err error) error {
	switch rand.IntN(25) {
	case 0:
		r.churn.failures.Add(1)
		return errors.New("a planned failure")
	case 1:
		r.churn.panics.Add(1)
		panic("a planned panic")
	}
	time.Sleep(rand.N(20 * time.Millisecond))
	return err
}

func (r unsteadyReader) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return r.after(r.Reader.Get(ctx, key, obj, opts...))
}

func (r unsteadyReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return r.after(r.Reader.List(ctx, list, opts...))
}

func (c *readsChurn) pick(prefix string, count int) string {
	return fmt.Sprint(prefix, c.dice.IntN(count))
}

// write creates, replaces or deletes some objects.
func (c *readsChurn) write(count int) {
	for range count {
		c.writes++
		var obj client.Object
		switch c.dice.IntN(8) {
		case 0:
			obj = c.newApp(c.pick("app", churnedApps))
		case 1, 2:
			obj = &relationsv1.Profile{ObjectMeta: named(c.namespace, c.pick("profile", 3)), Secret: c.pick("secret", 4)}
		case 3:
			obj = &relationsv1.Grant{ObjectMeta: named(c.backend, c.pick("grant", 3)), From: c.pick("from", 2)}
			obj.SetLabels(map[string]string{"team": c.pick("team", 3)})
		default:
			obj = passwordSecret(c.namespace, c.pick("secret", 4), fmt.Sprint(c.writes))
		}
		current := obj.DeepCopyObject().(client.Object)
		switch err := kube.Client.Get(c.Context(), client.ObjectKeyFromObject(obj), current); {
		case err != nil:
			must(c, client.IgnoreNotFound(err))
			create(c, obj)
		case c.dice.IntN(6) == 0:
			remove(c, obj)
		default:
			obj.SetResourceVersion(current.GetResourceVersion())
			must(c, kube.Client.Update(c.Context(), obj))
		}
	}
}

func (c *readsChurn) newApp(name string) *relationsv1.App {
	app := &relationsv1.App{ObjectMeta: named(c.namespace, name), Profile: c.pick("profile", 3), BackendNamespace: c.backend}
	app.Labels = map[string]string{"team": c.pick("team", 3)}
	return app
}

// check returns an error unless each App has seen what the API server holds.
func (c *readsChurn) check() error {
	for i := range churnedApps {
		name := fmt.Sprint("app", i)
		want, err := readApp(c.Context(), kube.Client, client.ObjectKey{Namespace: c.namespace, Name: name})
		must(c, err)
		c.mu.Lock()
		got := c.seen[name]
		c.mu.Unlock()
		if !slices.Equal(got, want) {
			return fmt.Errorf("after %d writes with seed %d, %s has seen %q, and not %q", c.writes, *readsSeed, name, got, want)
		}
	}
	return nil
}

func TestReadsUnderChurn(t *testing.T) {
	t.Parallel()
	c := &readsChurn{T: t, dice: rand.New(rand.NewPCG(*readsSeed, 0)), namespace: kube.Namespace(t), backend: kube.Namespace(t), seen: map[string][]string{}}
	var breaker cluster.Breaker
	mgr, apps := kube.NewManager(t, breaker.Wrap(kube.Config), ctrl.Options{Cache: within(c.namespace, c.backend)}), relations.AppController()
	reader := apps.Reader(unsteadyReader{mgr.GetClient(), c})
	builder, err := apps.Builder(t.Context(), mgr)
	must(t, err)
	must(t, builder.WithOptions(controller.Options{
		MaxConcurrentReconciles: 6,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Millisecond, 20*time.Millisecond),
	}).Complete(apps.WithCauses(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		lines, err := readApp(ctx, reader, request.NamespacedName)
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.seen[request.Name] = lines
		}
		return reconcile.Result{}, err
	}))))
	for i := range churnedApps {
		create(t, c.newApp(fmt.Sprint("app", i)))
	}
	cluster.Run(t, mgr)

	for range 2 {
		// A later write would make up for a lost event, so the bursts are short.
		for range 20 {
			c.write(8)
			cluster.Eventually(t, c.check)
		}
		breaker.Break()
		c.write(40)
		if c.check() == nil {
			t.Error("the broken watches hid nothing")
		}
		breaker.Restore()
		c.write(10)
		cluster.Eventually(t, c.check)
	}
	if c.failures.Load() == 0 || c.panics.Load() == 0 || subscriptionsHeld(generated.SetupOf(apps.Controller)) == 0 {
		t.Errorf("%d failures, %d panics and %d subscriptions prove little", c.failures.Load(), c.panics.Load(), subscriptionsHeld(generated.SetupOf(apps.Controller)))
	}
	t.Logf("%d writes, %d failures, %d panics", c.writes, c.failures.Load(), c.panics.Load())

	must(t, kube.Client.DeleteAllOf(t.Context(), &relationsv1.App{}, client.InNamespace(c.namespace)))
	cluster.Eventually(t, func() error {
		if held := subscriptionsHeld(generated.SetupOf(apps.Controller)); held > 0 {
			return fmt.Errorf("the tables hold %d entries", held)
		}
		return c.check()
	})
}

// subscriptionsHeld returns how many entries the tables of a controller's +kube:reads markers hold.
func subscriptionsHeld(setup *generated.Setup) (entries int) {
	for _, source := range setup.Sources {
		if source.Subscriptions != nil {
			entries += source.Subscriptions.Len()
		}
	}
	return entries
}
