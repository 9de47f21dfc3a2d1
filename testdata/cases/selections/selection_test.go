package selections_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/selections"
	"example.com/cases/selections/api"
	"example.com/cases/selections/api/watches"
)

func TestEachFormOfSelector(t *testing.T) {
	target := &corev1.ConfigMap{ObjectMeta: labelled("ns/c", "app", "shop")}
	for _, form := range []string{
		`{"defined":{"matchLabels":{"app":%q}}}`,
		`{"inline":[{"matchLabels":{"no":"no"}},{"weight":1,"matchExpressions":[{"key":"app","operator":"In","values":[%q]}]}]}`,
		`{"typed":{"app":%q}}`,
		`{"byName":{"one":{"matchLabels":{"app":%q}},"two":{"matchLabels":{"no":"no"}}}}`,
		`{"maps":[{},{"app":%q}]}`,
	} {
		for value, selected := range map[string]bool{"shop": true, "blog": false} {
			fields := fmt.Sprintf(form, value)
			want(t, fields, watches.PolicySelectsConfigMap().Selects(policy(t, fields), target), selected)
		}
	}
}

func TestNilAndEmptySelectors(t *testing.T) {
	for fields, selected := range map[string]bool{`{}`: false, `{"peers":[null]}`: false, `{"labels":{}}`: false, `{"peers":[{}]}`: true} {
		want(t, fields, watches.PolicySelectsPod().Selects(policy(t, fields), pod("ns/a")), selected)
	}
	want(t, "a LabelSelector that is no pointer", watches.PolicySelectsSecret().Selects(policy(t, `{}`), &corev1.Secret{ObjectMeta: labelled("ns/s")}), true)
	want(t, "a Service without a selector", watches.ServiceSelectsPod().Selects(&corev1.Service{ObjectMeta: labelled("ns/s")}, pod("ns/a")), false)
}

func TestWhenAndAll(t *testing.T) {
	enforced := watches.PolicySelectsEnforced()
	for mode, selected := range map[string]string{"Enforce": "ns/shop", "Lockdown": "ns/blog ns/shop", "Audit": ""} {
		subject := policy(t, `{"mode":"`+mode+`","peers":[{"matchLabels":{"app":"shop"}}]}`)
		reader := fakeWith[client.Object](enforced, subject, pod("ns/shop", "app", "shop"), pod("ns/blog"), pod("other/shop", "app", "shop"))
		want(t, "List in mode "+mode, keysOf(enforced.List(ctx, reader, subject)), selected)
		want(t, "an event in mode "+mode, woken(enforced.Handler(reader), pod("ns/blog"), pod("ns/blog")) != "", mode == "Lockdown")
	}
}

func TestAClusterScopedTargetWakesEveryNamespace(t *testing.T) {
	nodes := watches.MonitorSelectsNode()
	reader, node := fakeWith(nodes, monitor("a/m"), monitor("b/m")), &corev1.Node{ObjectMeta: labelled("/n", "zone", "1")}
	want(t, "generated", woken(nodes.Handler(reader), node, node.DeepCopy()), "a/m b/m")
	want(t, "by hand", woken(selections.NodesByHand(reader), node, node.DeepCopy()), "a/m b/m")
}

func TestAnInvalidSelectorIsLoggedOnce(t *testing.T) {
	selection, name := watches.PolicySelectsPod(), string(uuid.NewUUID())
	for i, operator := range []string{"Near", "Far"} {
		subject := policy(t, `{"metadata":{"name":"`+name+`"},"peers":[{"matchExpressions":[{"key":"a","operator":"`+operator+`"}]}],"labels":{"app":"shop"}}`)
		reader := fakeWith[client.Object](selection, subject, pod("ns/a", "a", "1"), pod("ns/shop", "app", "shop"))
		for range 3 {
			want(t, "List", keysOf(selection.List(ctx, reader, subject)), "ns/shop")
			want(t, "Referrers", keysOf(selection.Referrers(ctx, reader, pod("ns/a", "a", "1"))), "")
		}
		logged.Lock()
		want(t, "log lines", strings.Count(logged.String(), name), i+1)
		logged.Unlock()
	}
}

func TestAChangeOfLabelsPassesWhateverFieldsSays(t *testing.T) {
	filter := watches.MonitorSelectsPod().Predicate()
	plain, relabelled, running, addressed := pod("ns/a"), pod("ns/a", "app", "shop"), pod("ns/a"), pod("ns/a")
	running.Status.Phase, addressed.Status.PodIP = corev1.PodRunning, "192.0.2.1"
	want(t, "new labels", filter.Update(updateOf(plain, relabelled)), true)
	want(t, "their path", fmt.Sprint(filter.Changes(plain, relabelled)), "[metadata.labels]")
	want(t, "a watched field", filter.Update(updateOf(plain, addressed)), true)
	want(t, "another field", filter.Update(updateOf(plain, running)), false)

	never := predicate.NewPredicateFuncs(func(client.Object) bool { return false })
	want(t, "behind a Filter", watches.MonitorSelectsPod().Filter(never).Predicate().Update(updateOf(plain, relabelled)), false)
}

func TestAChangeOfLabelsPassesWhateverPredicateSays(t *testing.T) {
	filter := watches.PolicySelectsRunning().Predicate()
	pending, running := pod("ns/a", "app", "shop"), pod("ns/a", "app", "shop")
	running.Status.Phase = corev1.PodRunning
	want(t, "a Pod that starts", filter.Update(updateOf(pending, running)), true)
	want(t, "a Pod that stops", filter.Update(updateOf(running, pending)), false)
	want(t, "new labels on a pending Pod", filter.Update(updateOf(pending, pod("ns/a", "app", "blog"))), true)
	want(t, "new labels on a Pod that fails only=", filter.Update(updateOf(pod("ns/a"), pod("ns/a", "tier", "web"))), true)
}

// withoutCRDs is a client of an API server that knows no kind.
type withoutCRDs struct{ client.Reader }

func (withoutCRDs) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return &meta.NoKindMatchError{}
}

func TestOnlyAnOptionalKindMayBeMissing(t *testing.T) {
	subject := policy(t, `{"peers":[{}]}`)
	want(t, "optional", keysOf(watches.PolicySelectsMonitor().List(ctx, withoutCRDs{}, subject)), "")
	_, err := watches.PolicySelectsPod().List(ctx, withoutCRDs{}, subject)
	want(t, "required", meta.IsNoMatchError(err), true)
}

type delayingQueue struct{ recordingQueue }

func (q *delayingQueue) AddAfter(request reconcile.Request, delay time.Duration) {
	q.keys = append(q.keys, fmt.Sprint(request, " after ", delay))
}

func TestEachWayToMapAnEvent(t *testing.T) {
	selection, target := watches.MonitorSelectsPod(), pod("ns/a", "app", "shop")
	reader := fakeWith(selection, monitor("ns/shop", "app", "shop"), monitor("ns/blog", "app", "blog"))
	want(t, "MapFunc", fmt.Sprint(selection.MapFunc(reader)(ctx, target)), "[ns/shop]")
	want(t, "metadata only", woken(selection.Handler(reader), meta.AsPartialObjectMetadata(target), meta.AsPartialObjectMetadata(pod("ns/a"))), "ns/shop")

	queue := &delayingQueue{}
	selection.After(time.Second).TypedHandler(reader).Delete(ctx, event.TypedDeleteEvent[*corev1.Pod]{Object: target}, queue)
	want(t, "a deletion, typed and delayed", queue.String(), "ns/shop after 1s")
}

func TestReferrersReturnsCopies(t *testing.T) {
	selection, target := watches.MonitorSelectsPod(), pod("ns/a", "app", "shop")
	informers := cacheWith(t, selection, []*api.Monitor{monitor("ns/m", "app", "shop")}, cache.Options{})
	referrers, err := selection.Referrers(ctx, informers, target)
	must(t, err)
	referrers[0].Spec.Selector.MatchLabels["app"] = "changed"
	want(t, "the second lookup", keysOf(selection.Referrers(ctx, informers, target)), "ns/m")
}

func TestANamespaceOutsideTheCacheHasNoReferrers(t *testing.T) {
	selection := watches.MonitorSelectsPod()
	informers := cacheWith(t, selection, []*api.Monitor{monitor("ns/m")}, cache.Options{DefaultNamespaces: map[string]cache.Config{"ns": {}, "other": {}}})
	want(t, "inside", keysOf(selection.Referrers(ctx, informers, pod("ns/a"))), "ns/m")
	want(t, "outside", keysOf(selection.Referrers(ctx, informers, pod("third/a"))), "")
}

// countingReader counts the objects that its Lists return, and fails from the List numbered failAt.
type countingReader struct {
	client.Reader
	lists, items, failAt int
}

func (r *countingReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if r.lists++; r.failAt > 0 && r.lists >= r.failAt {
		return errors.New("broken")
	}
	err := r.Reader.List(ctx, list, opts...)
	r.items += meta.LenList(list)
	return err
}

func TestAnEventDoesNotTestEverySelector(t *testing.T) {
	selection := watches.MonitorSelectsPod()
	var monitors []*api.Monitor
	for i := range 200 {
		exists := monitor(fmt.Sprint("ns/exists", i))
		exists.Spec.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: fmt.Sprint("flag", i), Operator: metav1.LabelSelectorOpExists}}
		monitors = append(monitors, exists, monitor(fmt.Sprint("ns/m", i), "a", "shared", "m", fmt.Sprint(i), "z", "shared"))
	}
	reader := &countingReader{Reader: cacheWith(t, selection, monitors, cache.Options{})}
	want(t, "Referrers", keysOf(selection.Referrers(ctx, reader, pod("ns/a", "a", "shared", "m", "7", "z", "shared", "flag9", ""))), "ns/exists9 ns/m7")
	if reader.items > 10 {
		t.Errorf("the lookup got %d of %d Monitors", reader.items, len(monitors))
	}
}

func TestAFailedListIsNeverTakenForAnEmptyOne(t *testing.T) {
	selection, target := watches.MonitorSelectsPod(), pod("ns/a", "app", "shop", "tier", "web")
	whole := &countingReader{Reader: fakeWith(selection, monitor("ns/m", "app", "shop"))}
	want(t, "without a fault", keysOf(selection.Referrers(ctx, whole, target)), "ns/m")
	for failAt := 1; failAt <= whole.lists; failAt++ {
		want(t, fmt.Sprint("List ", failAt), keysOf(selection.Referrers(ctx, &countingReader{Reader: whole.Reader, failAt: failAt}, target)), "error: listing Monitor: broken")
	}
	want(t, "List", keysOf(selection.List(ctx, &countingReader{failAt: 1}, monitor("ns/m"))), "error: listing Pod: broken")

	if _, err := selection.Referrers(ctx, fake.NewClientBuilder().WithScheme(scheme).Build(), target); err == nil || !strings.Contains(err.Error(), "WithIndex(&Monitor{}") {
		t.Errorf("without the index: %v", err)
	}
}

func TestNothingPanicsOnNil(t *testing.T) {
	selection := watches.MonitorSelectsPod()
	reader := fakeWith(selection, monitor("ns/m"))
	want(t, "Selects", selection.Selects(nil, pod("ns/a")) || selection.Selects(monitor("ns/m"), nil), false)
	want(t, "List", keysOf(selection.List(ctx, reader, nil)), "")
	want(t, "Referrers", keysOf(selection.Referrers(ctx, reader, nil)), "")
	want(t, "List without a reader", keysOf(selection.List(ctx, nil, monitor("ns/m"))), "error: listing Pod: the reader is nil")
	want(t, "Referrers without a reader", keysOf(selection.Referrers(ctx, nil, pod("ns/a"))), "error: listing Monitor: the reader is nil")
	want(t, "the keys of nil and of another kind", len(selection.IndexFunc()(nil))+len(selection.IndexFunc()(pod("ns/a"))), 0)
}
