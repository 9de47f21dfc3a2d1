package cluster

import (
	"context"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Namespace creates a namespace with a new name.
func (c *Cluster) Namespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	if err := c.Client.Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	return namespace.Name
}

// NewManager returns a manager that opens no port, and whose controllers may
// share names with those of other tests. config is c.Config, a user's, or one
// that a Breaker has wrapped.
func (c *Cluster) NewManager(t testing.TB, config *rest.Config, opts manager.Options) manager.Manager {
	t.Helper()
	opts.Scheme = c.Scheme
	opts.Metrics.BindAddress = "0"
	opts.Controller.SkipNameValidation = new(true)
	mgr, err := manager.New(config, opts)
	if err != nil {
		t.Fatal(err)
	}
	return mgr
}

// Run starts mgr, and stops it when the test ends or stop is called. The
// controllers' watches may not have started when Run returns.
func Run(t testing.TB, mgr manager.Manager) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("the manager failed: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// Eventually fails the test unless check returns nil within a minute.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("still after a minute: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
