// The Widget operator runs against the cluster in the current kubeconfig.
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
	"example.com/widget-operator/internal/inventory"
)

func main() {
	dashboards := flag.String("dashboard-namespace", "monitoring", "the namespace for dashboards, which must exist")
	metrics := flag.String("metrics-bind-address", "0", "the address for /metrics and /widgets, or 0 for none")
	verbosity := flag.Int("v", 0, "log verbosity; 1 shows the causes of each reconcile")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.Level(-*verbosity)})))

	if err := run(ctrl.SetupSignalHandler(), *dashboards, *metrics); err != nil {
		ctrl.Log.Error(err, "The operator failed")
		os.Exit(1)
	}
}

func run(ctx context.Context, dashboardNamespace, metricsAddress string) error {
	// The key must outlive a restart, since another key restarts every Widget's Pods.
	hashKey := os.Getenv("HASH_KEY")
	if hashKey == "" {
		return errors.New("set HASH_KEY to a random key, from a Secret that only the operator can read")
	}
	scheme, types := runtime.NewScheme(), runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, widgetv1.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	options := ctrl.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: metricsAddress}}
	if err := watches.ManagerCache().Apply(&options); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		return err
	}
	reconciler := &controller.WidgetReconciler{
		Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), DashboardNamespace: dashboardNamespace, HashKey: []byte(hashKey),
	}
	if err := reconciler.SetupWithManager(ctx, mgr); err != nil {
		return err
	}
	if err := mgr.AddMetricsServerExtraHandler("/widgets", inventory.Handler(mgr.GetCache())); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
