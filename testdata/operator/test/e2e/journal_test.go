package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
)

// journal holds what a controller or a handler saw, as lines under each object's name.
//
// To prove that something did not happen, a test causes a later event on the
// same watch and waits for that: a watch and a queue both keep their order.
type journal struct {
	mu    sync.Mutex
	lines map[string][]string
}

func (j *journal) add(name string, lines ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.lines == nil {
		j.lines = map[string][]string{}
	}
	j.lines[name] = append(j.lines[name], lines...)
}

// take returns an object's lines and forgets them.
func (j *journal) take(name string) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.lines[name]
	delete(j.lines, name)
	return lines
}

// await waits until an object has a line with the prefix.
func (j *journal) await(t testing.TB, name, prefix string) {
	t.Helper()
	cluster.Eventually(t, func() error {
		j.mu.Lock()
		defer j.mu.Unlock()
		if !slices.ContainsFunc(j.lines[name], func(line string) bool { return strings.HasPrefix(line, prefix) }) {
			return fmt.Errorf("%s has no line %q among %q", name, prefix, j.lines[name])
		}
		return nil
	})
}

// Reconcile makes a journal a reconciler that only takes note.
func (j *journal) Reconcile(_ context.Context, request reconcile.Request) (reconcile.Result, error) {
	j.add(request.Name, "reconciled")
	return reconcile.Result{}, nil
}

// noteCauses returns a reconciler that writes its causes to j.
func noteCauses[C fmt.Stringer](j *journal, causes func(context.Context) []C) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		j.add(request.Name, asLines(causes(ctx))...)
		return reconcile.Result{}, nil
	})
}

func asLines[C fmt.Stringer](causes []C) (lines []string) {
	for _, cause := range causes {
		lines = append(lines, cause.String())
	}
	return lines
}
