package selections_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"example.com/cases/selections/api"
	"example.com/cases/selections/api/watches"
)

var seed = flag.Uint64("seed", 1, "the seed of the random selectors and labels")

// Some of these start others, as the keys of the index then do.
var (
	labelNames  = []string{"a", "a.b/c", "aa", "b", "c", "d", "e", "f", "g", "h", "i"}
	labelValues = []string{"", "x", "xx", "y"}
	operators   = []metav1.LabelSelectorOperator{metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn, metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist}
)

type dice struct{ *rand.Rand }

func oneOf[V any](d dice, values ...V) V { return values[d.IntN(len(values))] }

func (d dice) labels(count int) map[string]string {
	set := map[string]string{}
	for range count {
		set[oneOf(d, labelNames...)] = oneOf(d, labelValues...)
	}
	return set
}

func (d dice) selector() *metav1.LabelSelector {
	switch d.IntN(20) {
	case 0:
		return nil
	case 1: // This one is too long and too wide for the index to hold all of it.
		selector := &metav1.LabelSelector{}
		for _, name := range labelNames {
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: name, Operator: metav1.LabelSelectorOpIn, Values: labelValues[d.IntN(4)/3:]})
		}
		return selector
	}
	selector := &metav1.LabelSelector{MatchLabels: d.labels(d.IntN(3))}
	for range d.IntN(4) {
		expression := metav1.LabelSelectorRequirement{Key: oneOf(d, labelNames...), Operator: oneOf(d, operators...)}
		if expression.Operator == metav1.LabelSelectorOpIn || expression.Operator == metav1.LabelSelectorOpNotIn {
			for range 1 + d.IntN(3) {
				expression.Values = append(expression.Values, oneOf(d, labelValues...))
			}
		}
		switch d.IntN(60) { // Each of these may make it invalid.
		case 0:
			expression.Operator = "Near"
		case 1:
			expression.Values = nil
		case 2:
			expression.Values = append(expression.Values, "not valid")
		}
		selector.MatchExpressions = append(selector.MatchExpressions, expression)
	}
	return selector
}

func (d dice) selectors() (selectors []*metav1.LabelSelector) {
	for range d.IntN(3) {
		selectors = append(selectors, d.selector())
	}
	return selectors
}

func (d dice) pod(key string) *corev1.Pod {
	obj := pod(key)
	obj.Labels = d.labels(oneOf(d, 0, 2, 5, 10, 60))
	return obj
}

// anyMatches is the oracle: apimachinery's own matching.
func anyMatches(selectors []*metav1.LabelSelector, obj client.Object) bool {
	return slices.ContainsFunc(selectors, func(written *metav1.LabelSelector) bool {
		selector, err := metav1.LabelSelectorAsSelector(written)
		return err == nil && selector.Matches(labels.Set(obj.GetLabels()))
	})
}

func TestSelectionAgreesWithApimachinery(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(*seed, 0))}
	var policies []*api.Policy
	var clusterPolicies []*api.ClusterPolicy
	for i := range 120 {
		policies = append(policies, &api.Policy{ObjectMeta: labelled(fmt.Sprintf("ns%d/p%03d", i/60, i)), Peers: d.selectors(), Labels: d.labels(d.IntN(4))})
		clusterPolicies = append(clusterPolicies, &api.ClusterPolicy{ObjectMeta: labelled(fmt.Sprintf("/c%03d", i)), Peers: d.selectors()})
	}
	t.Run("in one namespace", func(t *testing.T) {
		checkAgainst(t, d, watches.PolicySelectsPod(), policies, func(p *api.Policy, pod *corev1.Pod) bool {
			return p.Namespace == pod.Namespace && (anyMatches(p.Peers, pod) || len(p.Labels) > 0 && labels.SelectorFromSet(p.Labels).Matches(labels.Set(pod.Labels)))
		})
	})
	t.Run("across namespaces", func(t *testing.T) {
		checkAgainst(t, d, watches.PolicySelectsPeers(), policies, func(p *api.Policy, pod *corev1.Pod) bool { return anyMatches(p.Peers, pod) })
	})
	t.Run("from the cluster's scope", func(t *testing.T) {
		checkAgainst(t, d, watches.ClusterPolicySelectsPod(), clusterPolicies, func(p *api.ClusterPolicy, pod *corev1.Pod) bool { return anyMatches(p.Peers, pod) })
	})
}

// checkAgainst holds every lookup of a selection to an oracle. The subjects are sorted.
func checkAgainst[R client.Object](t *testing.T, d dice, selection watches.Selection[R, *corev1.Pod], subjects []R, oracle func(R, *corev1.Pod) bool) {
	matching := func(among []R, pods ...*corev1.Pod) string {
		return keysOf(slices.DeleteFunc(slices.Clone(among), func(subject R) bool {
			return !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return oracle(subject, pod) })
		}), nil)
	}
	// A fake client encodes every object for each List, so it gets few.
	few := subjects[:20]
	informers, faked := cacheWith(t, selection, subjects, cache.Options{}), fakeWith(selection, few...)
	var pods []*corev1.Pod
	matches := 0
	for round := 0; round < 150 && !t.Failed(); round++ {
		key := fmt.Sprintf("ns%d/pod%03d", round/75, round)
		before, after := d.pod(key), d.pod(key)
		about := fmt.Sprintf(" with seed %d, from %v to %v", *seed, before.Labels, after.Labels)
		selecting := matching(subjects, after)
		matches += len(strings.Fields(selecting))

		want(t, "Selects"+about, keysOf(slices.DeleteFunc(slices.Clone(subjects), func(subject R) bool { return !selection.Selects(subject, after) }), nil), selecting)
		want(t, "Referrers"+about, keysOf(selection.Referrers(ctx, informers, after)), selecting)
		want(t, "Handler"+about, woken(selection.Handler(informers), before, after), matching(subjects, before, after))
		if round%15 == 0 {
			want(t, "Referrers in a fake client"+about, keysOf(selection.Referrers(ctx, faked, after)), matching(few, after))
			pods = append(pods, after)
		}
	}
	if matches < 1000 && !t.Failed() {
		t.Errorf("only %d pairs matched, which proves little", matches)
	}

	withPods := fake.NewClientBuilder().WithScheme(scheme).Build()
	for _, pod := range pods {
		pod.ResourceVersion = ""
		must(t, withPods.Create(ctx, pod))
	}
	for _, subject := range subjects {
		selected := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return !oracle(subject, pod) })
		want(t, "List of "+subject.GetName(), keysOf(selection.List(ctx, withPods, subject)), keysOf(selected, nil))
		// A cache computes an object's keys again to remove them.
		want(t, "the keys of "+subject.GetName(), fmt.Sprint(selection.IndexFunc()(subject)), fmt.Sprint(selection.IndexFunc()(subject)))
	}
}
