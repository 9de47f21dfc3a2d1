//go:build !oldruntime

package managers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
	"github.com/predicategen/predicate-gen/runtime/audit"
)

// stockedShop returns a shop that is at rest, with the Pump "a".
func stockedShop(t testing.TB, wiring shopWiring) *shop {
	s := openShop(t, wiring)
	s.stock("a")
	awaitVerdicts(t, s.Summary)
	return s
}

// awaitKey waits until the ConfigMap of the Pump "a" has a value of the Secret, and Audit has judged that.
func (s *shop) awaitKey(value string) {
	child := &corev1.ConfigMap{ObjectMeta: s.meta("a")}
	await(s, child, func() bool { return child.Data["key"] == value })
	awaitVerdicts(s, s.Summary)
}

// delayingSecrets watches Secrets, and enqueues the Pump "a" some time after the key that it reads has changed.
func delayingSecrets(delay time.Duration) func(*shop, *builder.Builder) {
	return func(s *shop, b *builder.Builder) {
		b.Watches(&corev1.Secret{}, handler.Funcs{UpdateFunc: func(_ context.Context, e event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) {
			if string(e.ObjectOld.(*corev1.Secret).Data["key"]) != string(e.ObjectNew.(*corev1.Secret).Data["key"]) {
				queue.AddAfter(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: s.namespace, Name: "a"}}, delay)
			}
		}})
	}
}

func accepting(kind client.Object) func(*shop) {
	return func(s *shop) { s.Accept(kind) }
}

func TestAuditBlamesNothingForAnAcceptedKind(t *testing.T) {
	t.Parallel()
	type accepted struct {
		wiring shopWiring
		change func(s *shop, pump, value string)
	}
	together(t, map[string]accepted{
		"read":   {shopWiring{secrets: noWatch, prepare: accepting(&corev1.Secret{})}, shopSteps["Secret"]},
		"listed": {shopWiring{accounts: noWatch, prepare: accepting(&corev1.ServiceAccount{})}, shopSteps["ServiceAccount"]},
		"only written": {shopWiring{
			prepare: func(s *shop) { s.Accept(create(s, &corev1.ConfigMap{ObjectMeta: s.meta("blind")})) },
			first: func(ctx context.Context, s *shop) error {
				return s.client.Patch(ctx, &corev1.ConfigMap{ObjectMeta: s.meta("blind")}, mergePatch(`{"data":{"key":"ours"}}`))
			},
		}, func(s *shop, _, value string) { shopSteps["ConfigMap"](s, "blind", value) }},
	}, func(t *testing.T, test accepted) {
		s := stockedShop(t, test.wiring)
		test.change(s, "a", "rotated")
		s.reconciled.awaitAfter(t, "a", func() { harmlessSteps[0](s, "a", "other") })
		awaitVerdicts(t, s.Summary)
		s.findings.want(t, 0, "")
		wantSummary(t, s.Summary, "An event of Pump may be lost")
	})
}

func TestAuditFindsALossBesideAnAcceptedKindThatReconcileWrites(t *testing.T) {
	t.Parallel()
	s := stockedShop(t, shopWiring{secrets: noWatch, children: noWatch, prepare: accepting(&corev1.ConfigMap{})})
	s.reconciled.awaitAfter(t, "a", func() { shopSteps["Pump"](s, "a", "edited") })
	awaitVerdicts(t, s.Summary)
	shopSteps["Secret"](s, "a", "rotated")
	s.findings.await(t, "Secret ns/a-tls changed (data)")
}

func TestAuditFollowsAForcedReconcileThatFails(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"a retry has the effect": func(t *testing.T) {
			var puts atomic.Int32
			config := rest.CopyConfig(kube.Config)
			config.Wrap(func(next http.RoundTripper) http.RoundTripper {
				return roundTripper(func(request *http.Request) (*http.Response, error) {
					if request.Method == http.MethodPut && puts.Add(1) <= 3 {
						return &http.Response{StatusCode: http.StatusConflict, Body: http.NoBody}, nil
					}
					return next.RoundTrip(request)
				})
			})
			s := stockedShop(t, shopWiring{config: config, secrets: noWatch})
			shopSteps["Secret"](s, "a", "rotated")
			s.awaitKey("rotated")
			s.findings.want(t, 1, "Secret ns/a-tls changed (data), and ns/a was not reconciled. A forced reconcile went on to update ConfigMap ns/a.")
		},
		"a watched change comes during the retries": func(t *testing.T) {
			var fails atomic.Bool
			s := stockedShop(t, shopWiring{first: func(_ context.Context, s *shop) error {
				if !fails.Load() {
					return nil
				}
				s.reconciled.add("failed")
				return errors.New("out of order")
			}})
			fails.Store(true)
			harmlessSteps[0](s, "a", "other")
			s.reconciled.await(t, "failed")
			shopSteps["Secret"](s, "a", "rotated")
			time.Sleep(2200 * time.Millisecond) // The change is overdue when a retry succeeds.
			fails.Store(false)
			s.awaitKey("rotated")
			s.findings.want(t, 0, "")
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestAuditTellsChangesOfOnePathApart(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"the second passes late": func(t *testing.T) {
			s := stockedShop(t, shopWiring{secrets: delayingSecrets(1200 * time.Millisecond), prepare: func(s *shop) { s.Patience(3 * time.Second) }})
			patch(t, &corev1.Secret{ObjectMeta: s.meta("a-tls")}, `{"stringData":{"unread":"1"}}`)
			time.Sleep(2400 * time.Millisecond)
			shopSteps["Secret"](s, "a", "ready")
			s.awaitKey("ready")
			s.findings.want(t, 0, "")
		},
		"both are lost": func(t *testing.T) {
			s := stockedShop(t, shopWiring{secrets: noWatch})
			shopSteps["Secret"](s, "a", "first")
			time.Sleep(time.Second)
			shopSteps["Secret"](s, "a", "second")
			s.findings.await(t, "Secret ns/a-tls changed (data)")
		},
		"they never end": func(t *testing.T) {
			s := stockedShop(t, shopWiring{secrets: noWatch})
			s.Patience(time.Second)
			cluster.Eventually(t, func() error {
				time.Sleep(400 * time.Millisecond)
				if shopSteps["Secret"](s, "a", fmt.Sprint(time.Now().UnixNano())); s.findings.count("Secret ns/a-tls changed (data)") == 0 {
					return errors.New(s.Summary())
				}
				return nil
			})
		},
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func TestAuditWaitsForAForcedReconcileThatStartsLate(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var isSlow atomic.Bool
	a := audit.New(s.Manager, nil)
	a.Patience(3 * time.Second)
	audited := a.Reconciler(copyingTheSecret(s, a.Client(s.GetClient()), a.Reader(s.GetAPIReader())))
	must(t, ctrl.NewControllerManagedBy(s.Manager).For(&plantv1.Pump{}).WatchesRawSource(a.Source()).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		if isSlow.Load() {
			time.Sleep(1700 * time.Millisecond) // The second request waits for the first, and so for longer than Audit's patience.
		}
		return audited.Reconcile(ctx, request)
	})))
	_, secret := s.startPump()
	create(t, &plantv1.Pump{ObjectMeta: s.meta("q"), Spec: plantv1.PumpSpec{Secret: "tls"}})
	s.reconciled.await(t, "q")
	awaitVerdicts(t, a.Summary)
	isSlow.Store(true)
	patch(t, secret, `{"stringData":{"key":"new"}}`)
	awaitSummary(t, a.Summary, "2 Lost")
}

func TestAuditLogsEachDistinctFindingOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	a := audit.New(s.Manager, nil)
	must(t, ctrl.NewControllerManagedBy(a.Manager()).For(&plantv1.Pump{}).Complete(copyingTheSecret(s, a.Client(s.GetClient()), a.Reader(s.GetAPIReader()))))
	_, secret := s.startPump()
	create(t, &plantv1.Pump{ObjectMeta: s.meta("q"), Spec: plantv1.PumpSpec{Secret: "tls"}})
	s.reconciled.await(t, "q")
	awaitVerdicts(t, a.Summary)
	patch(t, secret, `{"stringData":{"key":"new"}}`)
	awaitSummary(t, a.Summary, "2 Lost")
	awaitVerdicts(t, a.Summary)
	must(t, kube.Client.Delete(t.Context(), secret))
	s.logs.await(t, "/tls was deleted")
	awaitVerdicts(t, a.Summary)
	s.logs.want(t, 1, "/tls changed (data)")
	s.logs.want(t, 1, "/tls was deleted")
}

func TestAuditKeepsTwoControllersOfOneKindApart(t *testing.T) {
	t.Parallel()
	s := newSite(t, kube.Config)
	var findings lines
	// Only the second watches a Secret that a Vault does not name.
	first, second := watches.VaultController(), watches.VaultReadingController()
	for name, vaults := range map[string]*watches.Controller[*plantv1.Vault]{"first": first, "second": second} {
		vaults.Audit(func(f watches.AuditFinding) { findings.add(name + ": " + strings.Join(f.Effects, "")) })
		c, live := vaults.Client(s.GetClient()), vaults.Reader(s.GetAPIReader())
		byComplete(s, vaults, reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			defer s.reconciled.add(name)
			secret := &corev1.Secret{}
			err := errors.Join(c.Get(ctx, request.NamespacedName, &plantv1.Vault{}), live.Get(ctx, request.NamespacedName, secret))
			return ctrl.Result{RequeueAfter: time.Duration(len(secret.Data)) * time.Hour}, err
		}))
	}
	secret := create(t, &corev1.Secret{ObjectMeta: s.meta("v")})
	create(t, &plantv1.Vault{ObjectMeta: s.meta("v")})
	s.run()
	s.reconciled.await(t, "first")
	s.reconciled.await(t, "second")
	awaitVerdicts(t, func() string { return first.AuditSummary() + second.AuditSummary() })
	patch(t, secret, `{"stringData":{"key":"new"}}`)
	findings.await(t, "first: requeue after 1h")
	must(t, second.Auditor().Probe(t.Context()))
	awaitState(t, second.Auditor().States, "Secret", audit.Woken)
	findings.want(t, 0, "second")
}
