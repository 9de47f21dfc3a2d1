package managers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// statusWriter stores the state of a Gauge's child in the Gauge, which comes from the cache.
type statusWriter func(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error

func updateAChange(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error {
	if gauge.Status.State == state {
		return nil
	}
	gauge.Status.State = state
	return status.Update(ctx, gauge)
}

func updateAChangeInTwoSteps(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error {
	if gauge.Status.State == state {
		return nil
	}
	gauge.Status.Previous = gauge.Status.State
	if err := status.Update(ctx, gauge); err != nil {
		return err
	}
	return updateAChange(ctx, status, gauge, state)
}

// patchAChange takes no optimistic lock, so it succeeds from a stale copy too.
func patchAChange(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error {
	if gauge.Status.State == state {
		return nil
	}
	before := gauge.DeepCopy()
	gauge.Status.State = state
	return status.Patch(ctx, gauge, client.MergeFrom(before))
}

func updateTheTime(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error {
	gauge.Status.State, gauge.Status.LastSeen = state, new(metav1.NowMicro())
	return status.Update(ctx, gauge)
}

func patchTheTime(ctx context.Context, status client.SubResourceWriter, gauge *plantv1.Gauge, state string) error {
	before := gauge.DeepCopy()
	gauge.Status.State, gauge.Status.LastSeen = state, new(metav1.NowMicro())
	return status.Patch(ctx, gauge, client.MergeFrom(before))
}

// panel is a running controller of Gauges, whose own watch can lag. Each Gauge has a child of the same name.
type panel struct {
	*site
	lag *lag
	// seen holds, by name, the child's resourceVersion in the last reconcile that has ended.
	seen sync.Map
}

func newPanel(t *testing.T, add setup, write statusWriter) *panel {
	p := &panel{lag: &lag{resource: "gauges"}}
	p.site = newSite(t, p.lag.config())
	c := p.GetClient()
	add(p.site, watches.GaugeController(), reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		gauge, child := &plantv1.Gauge{}, &corev1.ConfigMap{}
		for _, obj := range []client.Object{gauge, child} {
			if err := c.Get(ctx, request.NamespacedName, obj); err != nil {
				return reconcile.Result{}, client.IgnoreNotFound(err)
			}
		}
		defer p.seen.Store(request.Name, child.ResourceVersion)
		defer p.reconciled.add(request.Name)
		return reconcile.Result{}, write(ctx, c.Status(), gauge, child.Data["state"])
	}))
	p.run()
	return p
}

// addGauge creates a Gauge, and returns its child, which is ready.
func (p *panel) addGauge(name string) *corev1.ConfigMap {
	child := &corev1.ConfigMap{ObjectMeta: p.meta(name), Data: map[string]string{"state": "ready"}}
	must(p, watches.GaugeOwnsConfigMap().SetOwner(create(p, &plantv1.Gauge{ObjectMeta: p.meta(name)}), child))
	return create(p, child)
}

// addRestingGauge is addGauge, and waits until nothing is left to do.
func (p *panel) addRestingGauge() *corev1.ConfigMap {
	child := p.addGauge("gauge")
	p.awaitAll(p.GetClient(), "ready")
	p.reconciled.awaitRest(p, moment)
	return child
}

func (p *panel) set(child *corev1.ConfigMap, state string) error {
	return kube.Client.Patch(p.Context(), child, mergePatch(`{"data":{"state":"`+state+`"}}`))
}

// awaitSeen returns once, for each child, a reconcile has ended that saw it as it is.
func (p *panel) awaitSeen(children ...*corev1.ConfigMap) {
	p.Helper()
	cluster.Eventually(p, func() error {
		for _, child := range children {
			if version, _ := p.seen.Load(child.Name); version != child.ResourceVersion {
				return fmt.Errorf("no reconcile has seen that %s is %s", child.Name, child.Data["state"])
			}
		}
		return nil
	})
}

// step takes child through some states, with a reconcile for each.
func (p *panel) step(child *corev1.ConfigMap, states ...string) {
	p.Helper()
	for _, state := range states {
		must(p, p.set(child, state))
		p.awaitSeen(child)
	}
}

// awaitAll returns once a reader shows each Gauge in a state.
func (p *panel) awaitAll(reader client.Reader, state string) {
	p.Helper()
	cluster.Eventually(p, func() error {
		var gauges plantv1.GaugeList
		if err := reader.List(p.Context(), &gauges, client.InNamespace(p.namespace)); err != nil {
			return err
		}
		wrong := map[string]int{}
		for _, gauge := range gauges.Items {
			if gauge.Status.State != state {
				wrong[gauge.Status.State]++
			}
		}
		if len(wrong) > 0 || len(gauges.Items) == 0 {
			return fmt.Errorf("of %d Gauges, these are not %s: %v", len(gauges.Items), state, wrong)
		}
		return nil
	})
}

func TestAStaleReadIsFollowedByAFreshOne(t *testing.T) {
	t.Parallel()
	type story struct {
		write statusWriter
		// play ends with the watch held, after a reconcile that read a stale copy.
		play func(p *panel, child *corev1.ConfigMap)
	}
	flap := func(p *panel, child *corev1.ConfigMap) {
		p.lag.hold()
		p.step(child, "down", "ready")
	}
	together(t, map[string]story{
		"one write":  {updateAChange, flap},
		"one patch":  {patchAChange, flap},
		"two writes": {updateAChangeInTwoSteps, flap},
		"a watch that lags by seconds": {updateAChange, func(p *panel, child *corev1.ConfigMap) {
			flap(p, child)
			time.Sleep(3 * time.Second)
		}},
		"two writes, of which the cache shows the first": {updateAChangeInTwoSteps, func(p *panel, child *corev1.ConfigMap) {
			p.lag.holdAt(`"state":"down"`)
			p.step(child, "down")
			cluster.Eventually(p, func() error {
				gauge := &plantv1.Gauge{}
				if err := p.GetClient().Get(p.Context(), client.ObjectKeyFromObject(child), gauge); err != nil || gauge.Status.Previous == "ready" {
					return err
				}
				return errors.New("the cache does not show the first write")
			})
			p.reconciled.awaitRest(p, moment)
			p.step(child, "ready")
		}},
		"a patch from a stale copy": {patchAChange, func(p *panel, child *corev1.ConfigMap) {
			p.lag.hold()
			p.step(child, "down", "degraded", "ready")
		}},
		"a patch from a stale copy, which the cache shows late": {patchAChange, func(p *panel, child *corev1.ConfigMap) {
			p.lag.hold()
			p.step(child, "down", "degraded")
			// The cache catches up in two steps. A reconcile between them reads the state that it wants, and writes nothing.
			p.lag.holdAt(`"state":"degraded"`)
			p.awaitAll(p.GetClient(), "down")
			p.step(child, "down")
			p.reconciled.awaitRest(p, moment)
		}},
	}, func(t *testing.T, story story) {
		together(t, allSetups, func(t *testing.T, add setup) {
			p := newPanel(t, add, story.write)
			child := p.addRestingGauge()
			story.play(p, child)
			p.lag.release()
			p.awaitAll(kube.Client, child.Data["state"])
			p.reconciled.awaitRest(t, moment)
			p.awaitAll(kube.Client, child.Data["state"])
		})
	})
}

func TestNoFlapLeavesAWrongStatus(t *testing.T) {
	t.Parallel()
	const rounds = 5
	type fleet struct {
		add    setup
		gauges int
	}
	together(t, map[string]fleet{"500 with Complete": {byComplete, 100}, "50 with Builder": {byBuilder, 10}}, func(t *testing.T, fleet fleet) {
		p := newPanel(t, fleet.add, updateAChange)
		children := make([]*corev1.ConfigMap, fleet.gauges)
		for i := range children {
			children[i] = p.addGauge(fmt.Sprint("gauge-", i))
		}
		setAll := func(state string) {
			var writing sync.WaitGroup
			errs := make([]error, len(children))
			for i, child := range children {
				writing.Go(func() { errs[i] = p.set(child, state) })
			}
			writing.Wait()
			must(t, errs...)
		}
		p.awaitAll(p.GetClient(), "ready")
		for round := range rounds {
			p.lag.hold()
			setAll("down")
			p.awaitSeen(children...)
			// In every other round, the cache catches up while the children recover.
			if round%2 == 1 {
				p.lag.release()
			}
			setAll("ready")
			p.awaitSeen(children...)
			p.lag.release()
			p.awaitAll(kube.Client, "ready")
			p.awaitAll(p.GetClient(), "ready")
		}
	})
}

func TestAReconcilerThatWritesTheTimeComesToRest(t *testing.T) {
	t.Parallel()
	together(t, map[string]statusWriter{"update": updateTheTime, "patch": patchTheTime}, func(t *testing.T, write statusWriter) {
		together(t, map[string]time.Duration{"a prompt watch": 0, "a late watch": 300 * time.Millisecond}, func(t *testing.T, delay time.Duration) {
			together(t, allSetups, func(t *testing.T, add setup) {
				p := newPanel(t, add, write)
				child := p.addRestingGauge()
				p.lag.delayBy(delay)
				for _, burst := range []int{1, 6} {
					for i := range burst {
						p.step(child, fmt.Sprint("state-", burst, "-", i))
					}
					p.awaitAll(kube.Client, child.Data["state"])
					// A reconciler that wakes itself does so once in each delay.
					p.reconciled.awaitRest(t, 2*(delay+moment))
				}
			})
		})
	})
}
