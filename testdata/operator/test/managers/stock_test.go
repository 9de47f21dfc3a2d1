package managers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
	"example.com/widget-operator/test/cluster"
)

// wirings holds the two ways to set up the example operator's reconciler.
var wirings = map[string]func(*controller.WidgetReconciler, context.Context, ctrl.Manager) error{
	"generated": (*controller.WidgetReconciler).SetupWithManager,
	"stock": func(r *controller.WidgetReconciler, ctx context.Context, mgr ctrl.Manager) error {
		// Each test has one Widget.
		theWidget := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []ctrl.Request {
			return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: "web"}}}
		})
		return errors.Join(
			watches.WidgetOwnsPod().Register(ctx, mgr.GetFieldIndexer()), // Reconcile lists through this index.
			ctrl.NewControllerManagedBy(mgr).For(&widgetv1.Widget{}).
				Owns(&appsv1.Deployment{}).Owns(&policyv1.PodDisruptionBudget{}).Owns(&corev1.ConfigMap{}).
				WatchesMetadata(&corev1.Secret{}, theWidget).Watches(&corev1.Pod{}, theWidget).
				Complete(r))
	},
}

// newOperator sets up the example operator. Its dashboards go to a second namespace.
func newOperator(t *testing.T, wiring, withoutList string, adjust func(*site, *manager.Options)) *site {
	config, dashboards := kube.Config, kube.Namespace(t)
	if withoutList != "" {
		config = userWithout(t, withoutList)
	}
	s := newSite(t, config, func(s *site, opts *manager.Options) {
		opts.Cache.DefaultNamespaces[dashboards] = cache.Config{}
		if adjust != nil {
			adjust(s, opts)
		}
	})
	must(t, wirings[wiring](&controller.WidgetReconciler{Client: s.GetClient(), APIReader: s.GetAPIReader(), DashboardNamespace: dashboards, HashKey: []byte("key")}, t.Context(), s.Manager))
	return s
}

func (s *site) newWidget() *widgetv1.Widget {
	widget := &widgetv1.Widget{ObjectMeta: s.meta("web"), Spec: widgetv1.WidgetSpec{Image: "server:1", TLSSecret: "tls"}}
	widget.Labels = map[string]string{"test": s.namespace}
	return widget
}

// wantAWidgetServed takes a Widget through its life. Each step waits for the one state that is right after it.
func (s *site) wantAWidgetServed(widget *widgetv1.Widget) {
	s.Helper()
	await(s, widget, func() bool { return widget.Status.ObservedGeneration == widget.Generation })
	deployment, budget := &appsv1.Deployment{ObjectMeta: s.meta("web")}, &policyv1.PodDisruptionBudget{ObjectMeta: s.meta("web")}
	await(s, deployment, func() bool { return metav1.IsControlledBy(deployment, widget) })

	patch(s, deployment, `{"spec":{"replicas":9}}`)
	await(s, deployment, func() bool { return *deployment.Spec.Replicas == 1 })
	must(s, kube.Client.Delete(s.Context(), budget))
	await(s, budget, func() bool { return metav1.IsControlledBy(budget, widget) })

	secret := &corev1.Secret{ObjectMeta: s.meta("tls"), StringData: map[string]string{"tls.key": "first"}}
	for _, change := range []func(){func() { create(s, secret) }, func() { patch(s, secret, `{"stringData":{"tls.key":"second"}}`) }} {
		before := maps.Clone(deployment.Spec.Template.Annotations)
		change()
		await(s, deployment, func() bool { return !maps.Equal(deployment.Spec.Template.Annotations, before) })
	}

	must(s, kube.Client.Delete(s.Context(), widget))
	cluster.Eventually(s, func() error {
		var widgets widgetv1.WidgetList
		var dashboards corev1.ConfigMapList
		must(s, kube.Client.List(s.Context(), &widgets, client.InNamespace(s.namespace)),
			kube.Client.List(s.Context(), &dashboards, client.MatchingLabels{"example.com/widget-owner-uid": string(widget.UID)}))
		if len(widgets.Items)+len(dashboards.Items) > 0 {
			return fmt.Errorf("%d Widgets and %d dashboards are left", len(widgets.Items), len(dashboards.Items))
		}
		return nil
	})
}

// TestALateCRDOfTheControllersOwnKind is not parallel, since every later test needs the CRD.
func TestALateCRDOfTheControllersOwnKind(t *testing.T) {
	var sites []*site
	for wiring := range wirings {
		s := newOperator(t, wiring, "", nil)
		s.run()
		sites = append(sites, s)
	}
	time.Sleep(time.Second)
	must(t, installWidgets())
	for _, s := range sites {
		s.wantAWidgetServed(create(t, s.newWidget()))
	}
}

// TestNeverWorseThanStockWatches holds the generated wiring and the stock one to the same outcome in each manager.
func TestNeverWorseThanStockWatches(t *testing.T) {
	t.Parallel()
	must(t, installWidgets())
	serves := func(s *site, _ string) {
		s.run()
		s.wantAWidgetServed(create(s, s.newWidget()))
	}
	for name, test := range map[string]struct {
		withoutList string
		adjust      func(*site, *manager.Options)
		want        func(s *site, wiring string)
	}{
		"a set of namespaces": {want: serves},
		"a missing list right": {
			withoutList: "poddisruptionbudgets",
			adjust:      func(_ *site, opts *manager.Options) { opts.Controller.CacheSyncTimeout = 10 * time.Second },
			want: func(s *site, wiring string) {
				if wantError(s, s.failure(), "failed to wait for widget caches to sync"); wiring == "generated" && startsSourcesTogether {
					s.logs.await(s, "still waiting for the cache of PodDisruptionBudget")
				}
			},
		},
		"a transform that strips": {
			adjust: func(_ *site, opts *manager.Options) {
				opts.Cache.DefaultTransform = func(obj any) (any, error) {
					if secret, ok := obj.(*corev1.Secret); ok {
						secret.Data = nil
					}
					return cache.TransformStripManagedFields()(obj)
				}
			},
			want: serves,
		},
		"a label selector": {
			adjust: func(s *site, opts *manager.Options) {
				opts.Cache.ByObject = map[client.Object]cache.ByObject{&widgetv1.Widget{}: {Label: labels.SelectorFromSet(s.newWidget().Labels)}}
			},
			want: serves,
		},
		"DisableFor": {
			adjust: func(_ *site, opts *manager.Options) {
				opts.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.ConfigMap{}, &corev1.Secret{}}}
			},
			want: serves,
		},
		"a standby replica": {
			adjust: electsALeader,
			want: func(s *site, _ string) {
				lease, widget := s.leaseOfAnother(), create(s, s.newWidget())
				s.run()
				cluster.Eventually(s, func() error { return s.GetClient().Get(s.Context(), client.ObjectKeyFromObject(widget), widget) })
				if _, err := watches.WidgetOwnsPod().List(s.Context(), s.GetClient(), widget); err != nil || widget.Finalizers != nil {
					s.Errorf("on standby, a List failed (%v) or the Widget was reconciled (%v)", err, widget.Finalizers)
				}
				must(s, kube.Client.Delete(s.Context(), lease))
				s.wantAWidgetServed(widget)
			},
		},
	} {
		for wiring := range wirings {
			t.Run(name+"/"+wiring, func(t *testing.T) {
				t.Parallel()
				test.want(newOperator(t, wiring, test.withoutList, test.adjust), wiring)
			})
		}
	}
}

func electsALeader(s *site, opts *manager.Options) {
	opts.LeaderElection, opts.LeaderElectionID, opts.LeaderElectionNamespace = true, "leader", s.namespace
	opts.RetryPeriod = new(200 * time.Millisecond)
}

// leaseOfAnother keeps the manager on standby until the Lease is deleted.
func (s *site) leaseOfAnother() *coordinationv1.Lease {
	return create(s, &coordinationv1.Lease{ObjectMeta: s.meta("leader"), Spec: coordinationv1.LeaseSpec{
		HolderIdentity: new("another"), LeaseDurationSeconds: new(int32(3600)), RenewTime: new(metav1.NowMicro()),
	}})
}
