package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const noControllerManager = "SKIPPED: this test needs kube-controller-manager, which is not in KUBEBUILDER_ASSETS"

// controllerManager is a kube-controller-manager process.
type controllerManager struct {
	process *os.Process
	dir     string
	exited  chan struct{}
	// output may be read once exited is closed.
	output bytes.Buffer
}

// RequireControllerManager skips a test if kube-controller-manager is not
// running. With CI=true it fails the test instead.
func (c *Cluster) RequireControllerManager(t testing.TB) {
	t.Helper()
	switch {
	case c.controllers != nil:
	case inCI():
		t.Fatal("kube-controller-manager is not running: set Options.ControllerManager")
	default:
		fmt.Fprintf(os.Stderr, "%s: %s\n", t.Name(), noControllerManager)
		t.Skip(noControllerManager)
	}
}

func inCI() bool {
	return os.Getenv("CI") == "true"
}

func (c *Cluster) startControllerManager(assets string) error {
	binary, err := exec.LookPath(filepath.Join(assets, "kube-controller-manager"))
	if err != nil && inCI() {
		return fmt.Errorf("CI=true requires kube-controller-manager: %w", err)
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "WARNING: the tests that need kube-controller-manager will be SKIPPED: %v\n", err)
		return nil
	}
	user, err := c.env.AddUser(envtest.User{Name: "kube-controller-manager", Groups: []string{"system:masters"}}, nil)
	if err != nil {
		return err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return err
	}
	if c.controllers, err = runControllerManager(binary, kubeconfig); err != nil {
		return fmt.Errorf("starting kube-controller-manager: %w", err)
	}
	return c.awaitGarbageCollector()
}

func runControllerManager(binary string, kubeconfig []byte) (*controllerManager, error) {
	dir, err := os.MkdirTemp("", "kube-controller-manager")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	m := &controllerManager{dir: dir, exited: make(chan struct{})}
	cmd := exec.Command(binary, "--kubeconfig="+path,
		"--controllers=garbagecollector,deployment,replicaset,job,namespace", "--leader-elect=false", "--secure-port=0",
		"--kube-api-qps=500", "--kube-api-burst=1000")
	cmd.Stderr = &m.output
	if verbose() {
		cmd.Stderr = os.Stderr
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	m.process = cmd.Process
	go func() {
		defer close(m.exited)
		err := cmd.Wait()
		fmt.Fprintln(&m.output, "exit:", err)
	}()
	return m, nil
}

// awaitGarbageCollector returns once an object whose owner does not exist has
// been collected, so that a test may take a survivor as proof.
func (c *Cluster) awaitGarbageCollector() error {
	orphan := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Namespace:       metav1.NamespaceSystem,
		Name:            "garbage",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "gone", UID: "gone"}},
	}}
	if err := c.Client.Create(context.Background(), orphan); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		select {
		case <-c.controllers.exited:
			return false, fmt.Errorf("kube-controller-manager ended:\n%s", &c.controllers.output)
		default:
			err := c.Client.Get(ctx, client.ObjectKeyFromObject(orphan), orphan)
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
	})
	if err != nil {
		return fmt.Errorf("waiting for the garbage collector: %w", err)
	}
	return nil
}

func (m *controllerManager) stop() error {
	if err := m.process.Kill(); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-m.exited
	return os.RemoveAll(m.dir)
}
