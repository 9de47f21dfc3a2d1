//go:build !oldruntime

package managers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"github.com/predicategen/predicate-gen/runtime/audit"
)

const isClean = "The run is clean"

func wantSummary(t testing.TB, summary func() string, text string) {
	t.Helper()
	if got := summary(); !strings.Contains(got, text) {
		t.Errorf("want %q in:\n%s", text, got)
	}
}

// cleanShop returns a shop whose run is clean so far.
func cleanShop(t testing.TB, wiring shopWiring) *shop {
	s := stockedShop(t, wiring)
	must(t, s.Probe(t.Context()))
	awaitSummary(t, s.Summary, isClean)
	return s
}

// hidingByLabel keeps the objects with the label "hidden" out of the cache.
func hidingByLabel(s *site, options *manager.Options) {
	var err error
	options.Cache.DefaultLabelSelector, err = labels.Parse("!hidden")
	must(s, err)
}

// doorbell wakes the Pump "a" for a reason that Audit cannot see.
type doorbell chan event.GenericEvent

func (d doorbell) watch(s *shop, b *builder.Builder) {
	b.WatchesRawSource(source.Channel(d, toPumpIn(s.namespace)))
}

func (d doorbell) ring(s *shop) {
	s.reconciled.awaitAfter(s, "a", func() { d <- event.GenericEvent{Object: &corev1.Secret{ObjectMeta: s.meta("a")}} })
}

func TestAuditIsNotCleanWhileTheCacheHidesAnObject(t *testing.T) {
	t.Parallel()
	const hide = `{"metadata":{"labels":{"hidden":"true"}}}`
	together(t, map[string]func(*testing.T){
		"from a Get": func(t *testing.T) {
			s := cleanShop(t, shopWiring{options: hidingByLabel, prepare: func(s *shop) { s.live = s.client }})
			patch(t, &corev1.Secret{ObjectMeta: s.meta("a-tls")}, hide)
			awaitSummary(t, s.Summary, "Reconcile does not get the Secret that the API server has")
			wantSummary(t, s.Summary, "not clean")
		},
		"from a List": func(t *testing.T) {
			s := cleanShop(t, shopWiring{options: hidingByLabel})
			patch(t, &corev1.ServiceAccount{ObjectMeta: s.meta("a")}, hide)
			awaitSummary(t, s.Summary, "Reconcile does not get the ServiceAccount that the API server has")
			wantSummary(t, s.Summary, "not clean")
		},
		"unless Reconcile then asks the API server": func(t *testing.T) {
			s := cleanShop(t, shopWiring{options: hidingByLabel, first: func(ctx context.Context, s *shop) error {
				return client.IgnoreNotFound(s.client.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: "a-tls"}, &corev1.Secret{}))
			}})
			s.reconciled.awaitAfter(t, "a", func() { patch(t, &corev1.Secret{ObjectMeta: s.meta("a-tls")}, hide) })
			awaitVerdicts(t, s.Summary)
			if summary := s.Summary(); !strings.Contains(summary, isClean) || !strings.Contains(summary, "forced 0.") {
				t.Error(summary)
			}
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestAuditIsNotCleanUntilAnUpdateWakes(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, shopWiring{children: func(_ *shop, b *builder.Builder) {
		b.Owns(&corev1.ConfigMap{}, builder.WithPredicates(predicate.GenerationChangedPredicate{}))
	}})
	repeatUntilWoken(t, s.Summary, s.States, "ConfigMap", func(string) {
		must(t, kube.Client.Delete(t.Context(), &corev1.ConfigMap{ObjectMeta: s.meta("a")}))
		s.awaitKey("")
	})
	const doubt = "ConfigMap, owned: Woken by a creation or a deletion, but updates are "
	wantSummary(t, s.Summary, doubt+"NotExercised")
	must(t, s.Probe(t.Context()))
	wantSummary(t, s.Summary, "not clean. Look at:\n\t"+doubt+"Silent\n")
	wantSummary(t, s.Summary, "only a lead")
	awaitState(t, s.States, "ConfigMap", audit.Woken)
}

func TestAuditCreditsAChangeOnlyWithItsOwnReconcile(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"another source wakes the request later": func(t *testing.T) {
			bell := make(doorbell)
			s := stockedShop(t, shopWiring{secrets: bell.watch})
			shopSteps["Secret"](s, "a", "rotated")
			time.Sleep(1500 * time.Millisecond)
			bell.ring(s)
			if awaitVerdicts(t, s.Summary); s.States()["Secret"] == audit.Woken {
				t.Error(s.Summary())
			}
		},
		"Audit has yet to look the object up": func(t *testing.T) {
			config, released := rest.CopyConfig(kube.Config), make(chan struct{})
			config.Wrap(func(next http.RoundTripper) http.RoundTripper {
				return roundTripper(func(request *http.Request) (*http.Response, error) {
					if request.URL.Query().Get("fieldSelector") == "metadata.name=%" && strings.HasSuffix(request.URL.Path, "/secrets") {
						<-released
					}
					return next.RoundTrip(request)
				})
			})
			s := openShop(t, shopWiring{config: config, children: noWatch, accounts: noWatch, secrets: delayingSecrets(0), prepare: func(s *shop) {
				s.Accept(&corev1.ConfigMap{})
				s.Patience(time.Minute)
			}})
			s.stock("a")
			s.reconciled.await(t, "a")
			s.reconciled.awaitAfter(t, "a", func() { shopSteps["Secret"](s, "a", "rotated") })
			s.quiet()
			close(released)
			awaitState(t, s.States, "Secret", audit.Woken)
		},
		"a delay within Patience": func(t *testing.T) {
			s := stockedShop(t, shopWiring{secrets: delayingSecrets(1200 * time.Millisecond), prepare: func(s *shop) { s.Patience(3 * time.Second) }})
			repeatUntilWoken(t, s.Summary, s.States, "Secret", func(value string) { shopSteps["Secret"](s, "a", value) })
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestAuditProbeWaitsOutAnUnexplainedReconcile(t *testing.T) {
	t.Parallel()
	bell := make(doorbell)
	s := stockedShop(t, shopWiring{accounts: bell.watch, prepare: accepting(&corev1.ServiceAccount{})})
	bell.ring(s)
	must(t, s.Probe(t.Context()))
	wantSummary(t, s.Summary, isClean)
}

func TestAuditIsNotCleanWhileAnOwnWriteWaits(t *testing.T) {
	t.Parallel()
	var writes atomic.Bool
	s := cleanShop(t, shopWiring{first: func(ctx context.Context, s *shop) error {
		if !writes.Swap(false) {
			return nil
		}
		return s.client.Patch(ctx, &plantv1.Pump{ObjectMeta: s.meta("a")}, mergePatch(`{"metadata":{"labels":{"stage":"next"}}}`))
	}})
	s.Patience(time.Minute)
	writes.Store(true)
	s.reconciled.awaitAfter(t, "a", func() { patch(t, &corev1.Secret{ObjectMeta: s.meta("a-tls")}, `{"stringData":{"unread":"1"}}`) })
	s.quiet()
	wantSummary(t, s.Summary, "still waiting")
}

func TestAuditFollowsFewObjectsThatAListDoesNotReturn(t *testing.T) {
	t.Parallel()
	const gap = "Audit follows only some of the objects that Reconcile's List of ServiceAccount by label pump does not return."
	addAccounts := func(s *shop, labels map[string]string) {
		workqueue.ParallelizeUntil(s.Context(), 8, 40, func(i int) {
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: fmt.Sprint("more", i), Labels: labels}}
			if err := kube.Client.Create(s.Context(), account); err != nil {
				s.Error(err)
			}
		})
	}
	together(t, map[string]func(*testing.T){
		"the cache hides them": func(t *testing.T) {
			s := openShop(t, shopWiring{options: hidingByLabel, prepare: func(s *shop) { addAccounts(s, map[string]string{"pump": "a", "hidden": "true"}) }})
			s.stock("a")
			awaitSummary(t, s.Summary, "listed: 32 Silent")
			wantSummary(t, s.Summary, gap)
		},
		"they come during a slow reconcile": func(t *testing.T) {
			var slow sync.Mutex
			s := cleanShop(t, shopWiring{first: func(context.Context, *shop) error {
				slow.Lock()
				defer slow.Unlock()
				return nil
			}})
			func() {
				slow.Lock()
				defer slow.Unlock()
				addAccounts(s, map[string]string{"pump": "a"})
				awaitSummary(t, s.Summary, gap)
			}()
			awaitSummary(t, s.Summary, isClean)
		},
		"their events are lost": func(t *testing.T) {
			s := stockedShop(t, shopWiring{accounts: noWatch})
			addAccounts(s, map[string]string{"pump": "a"})
			awaitState(t, s.States, "ServiceAccount", audit.Lost)
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestAuditKeepsTheGapOfEachNamespace(t *testing.T) {
	t.Parallel()
	const gap = "Audit has no permission to list and watch Secret."
	config, open := kube.User(t, shopRules...), kube.Namespace(t)
	create(t, &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: open, Name: "secrets"},
		Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"list", "watch"}}}})
	create(t, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: open, Name: "secrets"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.GroupKind, Name: "system:authenticated"}}, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "secrets"}})
	var readsBoth atomic.Bool
	s := stockedShop(t, shopWiring{config: config, secrets: noWatch, first: func(ctx context.Context, s *shop) error {
		if !readsBoth.Load() {
			return nil
		}
		return client.IgnoreNotFound(s.live.Get(ctx, client.ObjectKey{Namespace: open, Name: "other"}, &corev1.Secret{}))
	}})
	awaitSummary(t, s.Summary, gap)
	readsBoth.Store(true)
	s.stock("b")
	for range 50 {
		if time.Sleep(20 * time.Millisecond); !strings.Contains(s.Summary(), gap) {
			t.Fatal(s.Summary())
		}
	}
}

func TestAuditShowsOneUnwatchedSecretAmongManyOwnedOnes(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	a := audit.New(s.Manager, func(f audit.Finding) { t.Error(f) })
	c := a.Client(s.GetClient())
	must(t, ctrl.NewControllerManagedBy(a.Manager()).For(&plantv1.Pump{}).Owns(&corev1.Secret{}).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		defer s.reconciled.add(request.Name)
		pump := &plantv1.Pump{}
		err := errors.Join(c.Get(ctx, request.NamespacedName, pump), c.Get(ctx, request.NamespacedName, &corev1.Secret{}))
		if err != nil || pump.Spec.Secret == "" {
			return ctrl.Result{}, err
		}
		return ctrl.Result{}, c.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: pump.Spec.Secret}, &corev1.Secret{})
	})))
	pumps := map[string]string{"a": "tls", "b": "", "c": "", "d": ""}
	create(t, &corev1.Secret{ObjectMeta: s.meta("tls")})
	for name, named := range pumps {
		pump, child := create(t, &plantv1.Pump{ObjectMeta: s.meta(name), Spec: plantv1.PumpSpec{Secret: named}}), &corev1.Secret{ObjectMeta: s.meta(name)}
		must(t, ctrl.SetControllerReference(pump, child, kube.Scheme))
		create(t, child)
	}
	s.run()
	for name := range pumps {
		s.reconciled.await(t, name)
	}
	must(t, a.Probe(t.Context()))
	awaitState(t, a.States, "Secret", audit.Silent)
	wantSummary(t, a.Summary, "owned: 4 Woken")
	wantSummary(t, a.Summary, "Look at:\n\tSecret, named at spec.secret: Silent\n")
}
