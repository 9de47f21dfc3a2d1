//go:build !oldruntime

package managers

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"github.com/predicategen/predicate-gen/runtime/audit"
)

func noWatch(*shop, *builder.Builder) {}

func TestAuditNamesTheKindOfEachBrokenWatch(t *testing.T) {
	t.Parallel()
	byGeneration := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	type fault struct {
		kind, says string
		wiring     shopWiring
	}
	together(t, map[string]fault{
		"a missing watch": {"Secret", "to each object that names it at spec.secret, whose predicates and cache pass a change of data. " +
			"As a marker, that is +kube:ref:type=core/v1.Secret,path=spec.secret. Such a watch caches every Secret", shopWiring{secrets: noWatch}},
		"a missing watch, with slow requeues": {"Secret", "changed (data)", shopWiring{secrets: noWatch, workers: 4, byManager: true, result: ctrl.Result{RequeueAfter: time.Hour}}},
		"GenerationChangedPredicate on its own kind": {"Pump", "The predicates of For(&v1.Pump{}) must pass a change of metadata.annotations.",
			shopWiring{pumps: func(_ *shop, b *builder.Builder) { b.For(&plantv1.Pump{}, byGeneration) }}},
		"GenerationChangedPredicate on a ConfigMap": {"ConfigMap", "It needs Owns(&corev1.ConfigMap{}), whose predicates and cache pass a change of data.",
			shopWiring{children: func(_ *shop, b *builder.Builder) { b.Owns(&corev1.ConfigMap{}, byGeneration) }}},
		"a map function that misses the old object": {"ServiceAccount", "which lists ServiceAccount in namespace ns by label pump, was not reconciled",
			shopWiring{accounts: func(_ *shop, b *builder.Builder) {
				b.Watches(&corev1.ServiceAccount{}, handler.Funcs{UpdateFunc: func(ctx context.Context, e event.UpdateEvent, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) {
					queue.Add(pumpOfLabel(ctx, e.ObjectNew)[0])
				}})
			}}},
		"a cache selector":  {"Secret", "went on to update ConfigMap ns/secret.", shopWiring{options: hidingSecrets}},
		"a wrong namespace": {"Secret", "changed (data)", shopWiring{secrets: func(_ *shop, b *builder.Builder) { b.Watches(&corev1.Secret{}, toPumpIn("default")) }}},
		"a second cache": {"Secret", "changed (data)", shopWiring{secrets: func(s *shop, b *builder.Builder) {
			second, err := cache.New(kube.Config, cache.Options{DefaultNamespaces: map[string]cache.Config{"kube-public": {}}})
			must(s, err, s.Add(second))
			b.WatchesRawSource(source.Kind[client.Object](second, &corev1.Secret{}, toPumpIn(s.namespace)))
		}}},
	}, func(t *testing.T, broken fault) {
		random := rand.New(rand.NewPCG(1, uint64(len(t.Name()))))
		s, kinds := openShop(t, broken.wiring), slices.Sorted(maps.Keys(shopSteps))
		random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		// Each step has a Pump of its own, whose reconcile makes up for no other step.
		for _, kind := range kinds {
			s.stock(strings.ToLower(kind))
		}
		s.quiet()
		for _, kind := range kinds {
			shopSteps[kind](s, strings.ToLower(kind), "confidential")
			time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		}
		s.findings.await(t, broken.says)
		awaitVerdicts(t, s.Summary)
		for kind, state := range s.States() {
			if (state == audit.Lost) != (kind == broken.kind) {
				t.Errorf("%s is %s:\n%s", kind, state, s.Summary())
			}
		}
		s.findings.want(t, 1, "")
		if text := s.Summary() + fmt.Sprint(s.findings.with("")); strings.Contains(text, "confidential") || !strings.Contains(text, "not clean") {
			t.Errorf("want no value, and no clean run, in:\n%s", text)
		}
	})
}

func TestAuditReportsNothingOfACorrectController(t *testing.T) {
	t.Parallel()
	seeds := map[string]uint64{}
	for seed := range uint64(20) {
		seeds[fmt.Sprint("seed ", seed)] = seed
	}
	var forcing lines
	together(t, seeds, func(t *testing.T, seed uint64) {
		random, wiring := rand.New(rand.NewPCG(seed, 0)), shopWiring{}
		if seed&1 != 0 {
			wiring.workers = 4
		}
		if seed&2 != 0 {
			wiring.result.RequeueAfter = time.Duration(500+random.IntN(3000)) * time.Millisecond
		}
		if seed&4 != 0 {
			wiring.config = slowConfig()
		}
		s, steps := openShop(t, wiring), slices.Concat(harmlessSteps, harmlessSteps)
		for _, kind := range slices.Sorted(maps.Keys(shopSteps)) {
			steps = append(steps, shopSteps[kind])
		}
		pumps := []string{"a", "b", "c"}
		for _, pump := range pumps {
			s.stock(pump)
		}
		// Some steps fall at about the time at which Audit forces a reconcile.
		for i := range 16 {
			steps[random.IntN(len(steps))](s, pumps[random.IntN(len(pumps))], fmt.Sprint("v", i))
			time.Sleep(time.Duration(random.IntN(3)*random.IntN(500)) * time.Millisecond)
		}
		awaitVerdicts(t, s.Summary)
		s.findings.want(t, 0, "")
		if summary := s.Summary(); strings.Contains(summary, "Lost") || strings.Contains(summary, "come to rest") {
			t.Error(summary)
		} else if !strings.Contains(summary, "forced 0.") {
			forcing.add(t.Name())
		}
	})
	if forcing.count("") == 0 {
		t.Error("Audit forced no reconcile in any run, so it had no chance to be wrong")
	}
}
