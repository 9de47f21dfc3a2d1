package cacheplan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// chainScan is the one search for a chain's objects that had no label when the manager started.
type chainScan struct {
	turn chan struct{}
	done atomic.Bool
}

func newChainScans(count int) []chainScan {
	scans := make([]chainScan, count)
	for i := range scans {
		scans[i].turn = make(chan struct{}, 1)
	}
	return scans
}

// scanFor completes the rosters for the chains that have an index on a kind. Only the first call costs requests.
func (c *narrowedCache) scanFor(ctx context.Context, k *plannedKind, index string) error {
	for i, chain := range c.plan.chains {
		if c.scans[i].done.Load() || !slices.ContainsFunc(chain, func(link owns.Link) bool { return link.Child == k.kind }) || chain.IndexName() != index {
			continue
		}
		if err := c.scan(ctx, chain, &c.scans[i]); err != nil {
			return fmt.Errorf("looking for children without the label %s: %w", c.plan.label, err)
		}
	}
	return nil
}

func (c *narrowedCache) scan(ctx context.Context, chain owns.Chain, scan *chainScan) error {
	select {
	case scan.turn <- struct{}{}:
		defer func() { <-scan.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if scan.done.Load() {
		return nil
	}
	list := func(kind *object.Kind, visit func(client.Object) error) error {
		_, err := c.kinds[kind.GVK].each(ctx, c.live, kind.AsMetadata().List, client.ListOptions{}, visit)
		return err
	}
	err := c.plan.eachDescendant(chain, list, func(level int, obj client.Object) { c.kinds[chain[level].Child.GVK].roster.add(obj) })
	scan.done.Store(err == nil)
	return err
}

// addUnlabelled completes a list of one owner's cached children with those that only the roster has.
func (c *narrowedCache) addUnlabelled(ctx context.Context, k *plannedKind, list, empty client.ObjectList, owner indexTerm, namespace string) error {
	if err := c.scanFor(ctx, k, owner.name); err != nil {
		return err
	}
	items, err := apimeta.ExtractList(list)
	if err != nil {
		return err
	}
	missing := keysMissingFrom(items, k.roster.childrenOf(rosterOwner{owner.name, owner.key}, namespace))
	if len(missing) == 0 {
		return nil
	}
	found, err := k.lookUp(ctx, c.live, empty, missing...)
	if err != nil {
		return err
	}
	for _, obj := range found {
		if owner.matches(obj) {
			items = append(items, obj)
		}
	}
	return apimeta.SetList(list, items)
}

func keysMissingFrom(items []k8sruntime.Object, keys []types.NamespacedName) []types.NamespacedName {
	present := make(map[types.NamespacedName]bool, len(items))
	for _, item := range items {
		present[client.ObjectKeyFromObject(item.(client.Object))] = true
	}
	return slices.DeleteFunc(keys, func(key types.NamespacedName) bool { return present[key] })
}

const rosterCheckInterval = 5 * time.Minute

// checkRosters forgets the deleted children that nobody has listed, and logs those that stay without the label.
func (c *narrowedCache) checkRosters(ctx context.Context) {
	for _, kind := range c.plan.label.Kinds {
		log := object.Log(ctx).WithValues("kind", kind.GVK.Kind)
		switch unlabelled, err := c.unlabelledOnRoster(ctx, c.kinds[kind.GVK]); {
		case ctx.Err() != nil:
		case err != nil:
			log.Error(err, "Failed to check the children that have left the cache")
		case len(unlabelled) > 0:
			log.Error(errors.New("the label "+c.plan.label.String()+" is missing"),
				"Some children are outside the cache, so their changes wake no owner; call SetOwner on them and write them, or call Adopt",
				"count", len(unlabelled), "example", client.ObjectKeyFromObject(unlabelled[0]))
		}
	}
}

func (c *narrowedCache) unlabelledOnRoster(ctx context.Context, k *plannedKind) ([]client.Object, error) {
	keys := k.roster.all()
	if len(keys) == 0 {
		return nil, nil
	}
	empty := c.plan.watchedForm(k.kind).List
	cached := empty.DeepCopyObject().(client.ObjectList)
	// The selector keeps the cache of another plan, inside this one, from asking the API server.
	if err := c.Cache.List(ctx, cached, client.MatchingLabels(c.plan.Labels()), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	items, err := apimeta.ExtractList(cached)
	if err != nil {
		return nil, err
	}
	found, err := k.lookUp(ctx, c.live, empty, keysMissingFrom(items, keys)...)
	return slices.DeleteFunc(found, c.plan.label.isOn), err
}

// CheckRosters does now what a running cache does every few minutes, and returns how many objects its rosters still hold.
func CheckRosters(ctx context.Context, informers cache.Cache) (held int) {
	narrowed := informers.(*narrowedCache)
	narrowed.checkRosters(ctx)
	for _, kind := range narrowed.kinds {
		held += len(kind.roster.all())
	}
	return held
}
