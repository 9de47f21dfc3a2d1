package audit_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

type findingLog struct {
	mu   sync.Mutex
	text string
}

func (f *findingLog) add(finding watches.AuditFinding) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text += finding.String() + "\n"
}

func (f *findingLog) Await(t *testing.T, part string) {
	t.Helper()
	Eventually(t, "a finding with "+part, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return strings.Contains(f.text, part)
	})
}

func TestAuditDoesNotAuditAMappingThatItAsks(t *testing.T) {
	readsConfigMap := func(ctx context.Context, c client.Client) error {
		return c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "c"}, &corev1.ConfigMap{})
	}
	var wrapped atomic.Pointer[client.Client]
	var calls atomic.Int32
	mapping := watches.NewMapping(&corev1.ConfigMap{}, func(ctx context.Context, _ client.Reader, _ *corev1.ConfigMap) (_ []types.NamespacedName, err error) {
		if c := wrapped.Load(); c != nil && calls.Add(1) < 100 {
			err = errors.Join(readsConfigMap(ctx, *c), (*c).List(ctx, &testapi.WidgetList{}))
		}
		return []types.NamespacedName{{Namespace: "ns", Name: "a"}}, err
	})
	widgets := ControllerWith(mapping).Audit(func(f watches.AuditFinding) { t.Error(f) })
	RunController(t, NewAPIServer(t, Widget("ns/a"), ConfigMap("ns/c")), widgets, func(ctx context.Context, c client.Client) error {
		wrapped.Store(&c)
		return readsConfigMap(ctx, c)
	})
	if calls.Load() >= 100 {
		t.Error("the mapping's own read made Audit ask it again, without end")
	}
}

func TestAuditCutsNoChainThatAnotherPartyFeeds(t *testing.T) {
	child := Deployment("ns/d", ControlledBy(Widget("ns/a")))
	s, widgets := NewAPIServer(t, Widget("ns/a"), child), ControllerWith(watches.WidgetOwnsDeployment()).Audit(nil)
	store := widgets.Client(FakeCluster(Widget("ns/a")).Build())
	var mirrored atomic.Int32
	RunController(t, s, widgets, func(ctx context.Context, c client.Client) error {
		seen, owner := Deployment("ns/d"), Widget("ns/a")
		if err := c.Get(ctx, client.ObjectKeyFromObject(seen), seen); err != nil || seen.Status.ReadyReplicas == mirrored.Load() {
			return err
		}
		defer mirrored.Store(seen.Status.ReadyReplicas)
		defer s.Send(watch.Modified, Widget("ns/a")) // The event of the write below, which is dropped.
		return errors.Join(store.Get(ctx, client.ObjectKeyFromObject(owner), owner), store.Update(ctx, owner))
	})
	for range 12 {
		child.Status.ReadyReplicas++
		s.Send(watch.Modified, child)
		Eventually(t, "the mirrored count", func() bool { return mirrored.Load() == child.Status.ReadyReplicas })
	}
	if summary := widgets.AuditSummary(); strings.Contains(summary, "Audit cut") || !strings.Contains(summary, "fields={spec.replicas,status.readyReplicas}") {
		t.Error(summary)
	}
}

func TestAuditExpectsNoRetryAfterATerminalError(t *testing.T) {
	child := Deployment("ns/d", ControlledBy(Widget("ns/a")))
	s, findings := NewAPIServer(t, Widget("ns/a"), child), &findingLog{}
	widgets := ControllerWith(watches.WidgetOwnsDeployment()).Audit(findings.add)
	store := widgets.Client(FakeCluster().Build())
	RunController(t, s, widgets, func(ctx context.Context, c client.Client) error {
		seen := Deployment("ns/d")
		if err := c.Get(ctx, client.ObjectKeyFromObject(seen), seen); err != nil || seen.Status.ReadyReplicas == 0 {
			return reconcile.TerminalError(errors.New("not ready"))
		}
		return store.Create(ctx, ConfigMap("ns/made"))
	})
	child.Status.ReadyReplicas = 1
	s.Send(watch.Modified, child)
	findings.Await(t, "(status.readyReplicas) led the reconcile of ns/a to create ConfigMap ns/made")
}

func TestAuditNamesAReadThatAFilterHides(t *testing.T) {
	shard := predicate.NewPredicateFuncs(func(obj client.Object) bool { return obj.GetLabels()["shard"] == "1" })
	for name, widgets := range map[string]WidgetController{
		"the controller's": ControllerWith(watches.WidgetRefsSecret()).Filter(shard),
		"the relation's":   ControllerWith(watches.WidgetRefsSecret().Filter(shard)),
	} {
		t.Run(name, func(t *testing.T) {
			s, findings := NewAPIServer(t, Labelled(Naming("ns/a", "tls"), "shard", "1"), Secret("ns/tls")), &findingLog{}
			RunController(t, s, widgets.Audit(findings.add), func(ctx context.Context, c client.Client) error {
				return errors.Join(c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "a"}, &testapi.Widget{}),
					c.Get(ctx, client.ObjectKey{Namespace: "ns", Name: "tls"}, &corev1.Secret{}))
			})
			findings.Await(t, "read Secret ns/tls, and a change to it would not wake it. To cover it, write a Filter that lets this Secret in")
		})
	}
}

func TestAuditNamesAListOfAKindThatOnlyARefWatches(t *testing.T) {
	findings := &findingLog{}
	RunController(t, NewAPIServer(t, Widget("ns/a")), ControllerWith(watches.WidgetRefsSecret()).Audit(findings.add), func(ctx context.Context, c client.Client) error {
		return c.List(ctx, &corev1.SecretList{}, client.MatchingLabels{"ca": "true"})
	})
	findings.Await(t, "listed Secret, and a change to that list would not wake it")
}
