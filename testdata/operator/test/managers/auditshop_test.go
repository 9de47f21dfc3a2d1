//go:build !oldruntime

package managers

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"github.com/predicategen/predicate-gen/runtime/audit"
)

// shop is an audited controller without markers. It copies three things into each Pump's ConfigMap: an annotation
// of the Pump, the Secret that it names, and the names of the ServiceAccounts that are labelled with it.
type shop struct {
	*site
	*audit.Auditor
	findings lines
	client   client.Client
	live     client.Reader
	result   ctrl.Result
	first    func(context.Context, *shop) error
}

// shopWiring is a shop's setup. The zero value is correct.
type shopWiring struct {
	config  *rest.Config
	options func(*site, *manager.Options)
	workers int
	// byManager leaves Source and Reconciler to the Auditor's Manager.
	byManager bool
	result    ctrl.Result
	// pumps, children, secrets and accounts each replace one watch.
	pumps, children, secrets, accounts func(*shop, *builder.Builder)
	// first runs at the start of each reconcile, which fails if it does.
	first func(context.Context, *shop) error
	// prepare runs before the manager starts.
	prepare func(*shop)
}

func openShop(t testing.TB, wiring shopWiring) *shop {
	if wiring.config == nil {
		wiring.config = kube.Config
	}
	s := &shop{result: wiring.result, first: wiring.first, site: newSite(t, wiring.config, func(s *site, options *manager.Options) {
		if wiring.options != nil {
			wiring.options(s, options)
		}
	})}
	s.Auditor = audit.New(s.site.Manager, func(f audit.Finding) { s.findings.add(strings.ReplaceAll(f.String(), s.namespace, "ns")) })
	s.client, s.live = s.Client(s.GetClient()), s.Reader(s.GetAPIReader())

	mgr := s.site.Manager
	if wiring.byManager {
		mgr = s.Auditor.Manager()
	}
	b := ctrl.NewControllerManagedBy(mgr).WithOptions(controller.Options{MaxConcurrentReconciles: wiring.workers})
	watch := func(replacement func(*shop, *builder.Builder), correct func()) {
		if replacement != nil {
			replacement(s, b)
		} else {
			correct()
		}
	}
	// These predicates rightly drop what Reconcile does not read, so Audit has reconciles to force.
	watch(wiring.pumps, func() {
		b.For(&plantv1.Pump{}, builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{})))
	})
	watch(wiring.children, func() { b.Owns(&corev1.ConfigMap{}) })
	watch(wiring.secrets, func() { b.Watches(&corev1.Secret{}, toPumpIn(s.namespace), builder.WithPredicates(ignoringLabels)) })
	watch(wiring.accounts, func() { b.Watches(&corev1.ServiceAccount{}, handler.EnqueueRequestsFromMapFunc(pumpOfLabel)) })
	if wiring.byManager {
		must(t, b.Complete(s))
	} else {
		must(t, b.WatchesRawSource(s.Source()).Complete(s.Reconciler(s)))
	}
	if wiring.prepare != nil {
		wiring.prepare(s)
	}
	s.run()
	return s
}

var ignoringLabels = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return !predicate.LabelChangedPredicate{}.Update(e) }}

func toPumpIn(namespace string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, secret client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: namespace, Name: strings.TrimSuffix(secret.GetName(), "-tls")}}}
	})
}

func pumpOfLabel(_ context.Context, obj client.Object) []ctrl.Request {
	return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: obj.GetLabels()["pump"]}}}
}

func (s *shop) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if s.first != nil {
		if err := s.first(ctx, s); err != nil {
			return ctrl.Result{}, err
		}
	}
	pump, secret, accounts := &plantv1.Pump{}, &corev1.Secret{}, &corev1.ServiceAccountList{}
	if err := s.client.Get(ctx, request.NamespacedName, pump); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	defer s.reconciled.add(pump.Name)
	if err := s.live.Get(ctx, client.ObjectKey{Namespace: pump.Namespace, Name: pump.Spec.Secret}, secret); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	if err := s.client.List(ctx, accounts, client.InNamespace(pump.Namespace), client.MatchingLabels{"pump": pump.Name}); err != nil {
		return ctrl.Result{}, err
	}
	var names []string
	for _, account := range accounts.Items {
		names = append(names, account.Name)
	}
	child := &corev1.ConfigMap{ObjectMeta: s.meta(pump.Name)}
	_, err := ctrl.CreateOrUpdate(ctx, s.client, child, func() error {
		child.Annotations = pump.Annotations
		child.Data = map[string]string{"note": pump.Annotations["note"], "key": string(secret.Data["key"]), "accounts": fmt.Sprint(slices.Sorted(slices.Values(names)))}
		return ctrl.SetControllerReference(pump, child, s.GetScheme())
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	return s.result, nil
}

// stock adds a Pump with all that it reads, and waits for its ConfigMap.
func (s *shop) stock(name string) {
	create(s, &corev1.Secret{ObjectMeta: s.meta(name + "-tls")})
	account := create(s, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name, Labels: map[string]string{"pump": name}}})
	// The first reconcile then has all that it needs, and no later one writes.
	cluster.Eventually(s, func() error { return s.GetCache().Get(s.Context(), client.ObjectKeyFromObject(account), account) })
	create(s, &plantv1.Pump{ObjectMeta: s.meta(name), Spec: plantv1.PumpSpec{Secret: name + "-tls"}})
	await(s, &corev1.ConfigMap{ObjectMeta: s.meta(name)}, func() bool { return true })
}

// shopSteps change what a Pump's reconcile reads, by kind. No finding may hold a value.
var shopSteps = map[string]func(s *shop, pump, value string){
	"Pump": func(s *shop, pump, value string) {
		patch(s, &plantv1.Pump{ObjectMeta: s.meta(pump)}, `{"metadata":{"annotations":{"note":"`+value+`"}}}`)
	},
	"ConfigMap": func(s *shop, pump, value string) {
		patch(s, &corev1.ConfigMap{ObjectMeta: s.meta(pump)}, `{"data":{"key":"`+value+`"}}`)
	},
	"Secret": func(s *shop, pump, value string) {
		patch(s, &corev1.Secret{ObjectMeta: s.meta(pump + "-tls")}, `{"stringData":{"key":"`+value+`"}}`)
	},
	"ServiceAccount": func(s *shop, pump, _ string) {
		account := &corev1.ServiceAccount{ObjectMeta: s.meta(pump)}
		if await(s, account, func() bool { return true }); account.Labels["pump"] == pump {
			pump = "another"
		}
		patch(s, account, `{"metadata":{"labels":{"pump":"`+pump+`"}}}`)
	},
}

// harmlessSteps make changes that the correct wiring drops.
var harmlessSteps = []func(s *shop, pump, value string){
	func(s *shop, pump, value string) {
		patch(s, &plantv1.Pump{ObjectMeta: s.meta(pump)}, `{"metadata":{"labels":{"team":"`+value+`"}}}`)
	},
	func(s *shop, pump, value string) {
		patch(s, &corev1.Secret{ObjectMeta: s.meta(pump + "-tls")}, `{"metadata":{"labels":{"team":"`+value+`"}}}`)
	},
}

// slowConfig delays each request by up to 150 ms.
func slowConfig() *rest.Config {
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			time.Sleep(rand.N(150 * time.Millisecond))
			return next.RoundTrip(request)
		})
	})
	return config
}
