// Package cluster runs a real control plane for tests, and managers against it.
package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// Options says what a cluster needs.
type Options struct {
	// CRDDirs hold the CustomResourceDefinitions to install.
	CRDDirs []string
	// AddToScheme adds types to client-go's own.
	AddToScheme []func(*runtime.Scheme) error
	// ControllerManager also starts kube-controller-manager, with the garbage
	// collector and the Deployment, ReplicaSet, Job and Namespace controllers.
	ControllerManager bool
}

// Cluster is a running kube-apiserver and etcd.
type Cluster struct {
	// Config is an administrator's, with no rate limit.
	Config *rest.Config
	Scheme *runtime.Scheme
	// Client reads from the API server, never from a cache.
	Client client.Client

	env         *envtest.Environment
	controllers *controllerManager
	// signing guards envtest's certificate authority.
	signing sync.Mutex
}

// Start starts the binaries in $KUBEBUILDER_ASSETS. Call it from TestMain.
// Set CLUSTER_LOG=1 to see the logs of managers and of kube-controller-manager.
func Start(opts Options) (*Cluster, error) {
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		return nil, errors.New("KUBEBUILDER_ASSETS is not set: run `make test` in predicate-gen's root, or set it to a directory that holds kube-apiserver and etcd")
	}
	log := logr.Discard()
	if verbose() {
		log = logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.Level(-1)}))
	}
	logf.SetLogger(log)
	klog.SetLogger(log)

	c := &Cluster{Scheme: runtime.NewScheme()}
	builder := append(runtime.SchemeBuilder{clientgoscheme.AddToScheme}, opts.AddToScheme...)
	if err := builder.AddToScheme(c.Scheme); err != nil {
		return nil, err
	}
	c.env = &envtest.Environment{
		CRDDirectoryPaths:     opts.CRDDirs,
		ErrorIfCRDPathMissing: true,
		// Never the cluster in the user's kubeconfig, whatever USE_EXISTING_CLUSTER says.
		UseExistingCluster: new(false),
	}
	// Some distributions turn this on, and it asks more of an operator's role.
	c.env.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	if err := c.start(assets, opts); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(assets string, opts Options) (err error) {
	if c.Config, err = c.env.Start(); err != nil {
		return fmt.Errorf("starting the control plane: %w", err)
	}
	c.Config.QPS = -1
	if c.Client, err = client.New(c.Config, client.Options{Scheme: c.Scheme}); err != nil {
		return err
	}
	if opts.ControllerManager {
		return c.startControllerManager(assets)
	}
	return nil
}

// Stop ends every process that Start began.
func (c *Cluster) Stop() error {
	var err error
	if c.controllers != nil {
		err = c.controllers.stop()
	}
	return errors.Join(err, c.env.Stop())
}

func verbose() bool {
	return os.Getenv("CLUSTER_LOG") != ""
}
