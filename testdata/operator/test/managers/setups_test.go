package managers

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
)

// generatedController is a controller of any kind.
type generatedController interface {
	Complete(context.Context, manager.Manager, reconcile.Reconciler) error
	Builder(context.Context, manager.Manager) (*builder.Builder, error)
	WithCauses(reconcile.Reconciler) reconcile.Reconciler
}

// setup is a way to add a generated controller to a site's manager.
type setup func(*site, generatedController, reconcile.Reconciler)

func byComplete(s *site, c generatedController, r reconcile.Reconciler) {
	must(s, c.Complete(s.Context(), s.Manager, r))
}

func byBuilder(s *site, c generatedController, r reconcile.Reconciler) {
	b, err := c.Builder(s.Context(), s.Manager)
	must(s, err)
	must(s, b.Complete(r))
}

func byBuilderWithCauses(s *site, c generatedController, r reconcile.Reconciler) {
	b, err := c.Builder(s.Context(), s.Manager)
	must(s, err)
	must(s, b.Complete(c.WithCauses(r)))
}

var (
	allSetups = map[string]setup{"Complete": byComplete, "Builder with causes": byBuilderWithCauses, "Builder": byBuilder}
	// wrappingSetups let the controller see each reconcile.
	wrappingSetups = map[string]setup{"Complete": byComplete, "Builder with causes": byBuilderWithCauses}
	// outermostSetups are the one that does most for the user, and the one that does least.
	outermostSetups = map[string]setup{"Complete": byComplete, "Builder": byBuilder}
)

// together runs a subtest for each case, all at once. They mostly wait, and
// t.Parallel would run only as many as there are processors.
func together[C any](t *testing.T, cases map[string]C, test func(*testing.T, C)) {
	var running sync.WaitGroup
	for name, c := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	running.Wait()
}

// moment is ample time for a request that is already in the queue to be reconciled.
const moment = 300 * time.Millisecond

func (l *lines) count(text string) int {
	return len(l.with(text))
}

// awaitRest returns once no line has been added for some time.
func (l *lines) awaitRest(t testing.TB, period time.Duration) {
	t.Helper()
	count, since := l.count(""), time.Now()
	cluster.Eventually(t, func() error {
		if now := l.count(""); now != count {
			count, since = now, time.Now()
		}
		if time.Since(since) < period {
			return fmt.Errorf("no rest of %v after %d lines", period, count)
		}
		return nil
	})
}

// awaitAfter calls act, and waits for one more line that holds a text.
func (l *lines) awaitAfter(t testing.TB, text string, act func()) {
	t.Helper()
	before := l.count(text)
	act()
	cluster.Eventually(t, func() error {
		if l.count(text) == before {
			return fmt.Errorf("no further line has %q among %q", text, l.with(""))
		}
		return nil
	})
}
