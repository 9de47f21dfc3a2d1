package cacheplan

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
)

const (
	// A List with more than fewMisses bodies to fetch gets them in pages, unless
	// that would download more than pageWaste objects for each one that it needs.
	fewMisses = 3
	pageWaste = 4
	// fetchers is how many requests by name one List has under way.
	fetchers = 8
	// maxFetch bounds a request that no reader waits for any more.
	maxFetch = 5 * time.Minute
)

// bodiesOf returns a body for each object of tier 1 that is no older than it, or nil if the object is gone.
func (t *tiers) bodiesOf(ctx context.Context, f form, held []client.Object, query *client.ListOptions) ([]client.Object, error) {
	found := make([]client.Object, len(held))
	var missed []int
	for i, partial := range held {
		if f == typedForm && t.isLabelled(partial) {
			warm, err := t.startWarm(ctx)
			if err != nil {
				return nil, err
			}
			if found[i], err = warm.await(ctx, partial); err != nil {
				return nil, apierrors.NewTimeoutError(fmt.Sprintf("failed waiting for the informer of labelled %s objects: %v", t.kind.GVK.Kind, err), 0)
			}
		}
		if found[i] == nil {
			found[i] = t.cache.store.body(f, partial)
		}
		if found[i] == nil {
			missed = append(missed, i)
		}
	}

	byScope, paged := map[string][]client.Object{}, bodies{}
	for _, i := range missed {
		scope := held[i].GetNamespace()
		// NewCache may have left out namespaces, and the role may then not allow a list of all.
		if query != nil && !t.cache.hasNewCache {
			scope = query.Namespace
		}
		byScope[scope] = append(byScope[scope], held[i])
	}
	for scope, wanted := range byScope {
		if len(wanted) > fewMisses {
			some, err := t.fetchPages(ctx, f, wanted, *query, scope)
			if err != nil {
				return nil, err
			}
			maps.Copy(paged, some)
		}
	}
	// The first failure is the cause, and ends the other waits.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	workqueue.ParallelizeUntil(ctx, fetchers, len(missed), func(n int) {
		var err error
		i := missed[n]
		if entry, has := paged[held[i].GetUID()]; has && isCurrent(entry.version, held[i].GetResourceVersion()) {
			found[i] = entry.body
		} else if found[i], err = t.fetch(ctx, f, held[i]); err != nil {
			fail(err)
		}
	})
	if len(missed) > 0 && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return found, nil
}

// isLabelled reports whether the informer of labelled objects has, or will have, a version from tier 1.
func (t *tiers) isLabelled(partial client.Object) bool {
	for key, value := range t.cache.labels {
		if partial.GetLabels()[key] == value {
			return true
		}
	}
	return false
}

// fetchID has the version that tier 1 showed, so nobody shares a request that began before it.
type fetchID struct {
	form    form
	uid     types.UID
	version string
}

// fetch reads one body from the API server. It may be that of a successor with the same name.
func (t *tiers) fetch(ctx context.Context, f form, partial client.Object) (client.Object, error) {
	return t.fetches.share(ctx, t.cache.life, fetchID{f, partial.GetUID(), partial.GetResourceVersion()}, func(ctx context.Context) (client.Object, error) {
		if body := t.cache.store.body(f, partial); body != nil {
			return body, nil // A request for it has just ended.
		}
		found, err := t.download(ctx, f, *byName(client.ObjectKeyFromObject(partial)), func(types.UID) bool { return true })
		for _, entry := range found {
			return entry.body, err
		}
		return nil, err
	})
}

// fetchPages reads the bodies that a query missed in one list of a namespace, or returns nil if that is not worth it.
func (t *tiers) fetchPages(ctx context.Context, f form, missed []client.Object, query client.ListOptions, namespace string) (bodies, error) {
	id := fmt.Sprint(f, namespace, query.LabelSelector, query.FieldSelector)
	query.Namespace, query.FieldSelector, query.Limit = namespace, nil, 0
	all, _, err := t.listHeld(ctx, t.partial, query, nil)
	if index.IsOutsideCache(err) { // Older caches refuse a namespace that only their entry for all namespaces covers.
		return nil, nil
	} else if err != nil || len(all) > pageWaste*len(missed) {
		return nil, err
	}
	wanted := make(map[types.UID]bool, len(missed))
	for _, partial := range missed {
		wanted[partial.GetUID()] = true
	}
	return t.lists.share(ctx, t.cache.life, id, func(ctx context.Context) (bodies, error) {
		return t.download(ctx, f, query, func(uid types.UID) bool { return wanted[uid] })
	})
}

// bodies holds what one download found.
type bodies map[types.UID]entry

// download lists on the API server, and stores the objects that are wanted.
func (t *tiers) download(ctx context.Context, f form, options client.ListOptions, isWanted func(types.UID) bool) (bodies, error) {
	empty, err := f.newList(t.cache.live.Scheme(), t.kind.GVK)
	if err != nil {
		return nil, err
	}
	found := bodies{}
	err = t.view.each(ctx, t.cache.live, empty, options, func(obj client.Object) error {
		uid, version := obj.GetUID(), obj.GetResourceVersion()
		if !isWanted(uid) {
			return nil
		}
		body, err := t.transformed(obj)
		if err == nil {
			found[uid] = entry{version: version, body: body}
			t.cache.store.put(storeKey{uid: uid, form: f}, found[uid])
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading a whole %s from the API server: %w", t.kind.GVK.Kind, err)
	}
	return found, nil
}

// isCurrent reports whether a body's resourceVersion is not behind that of its metadata.
func isCurrent(body, metadata string) bool {
	return body == metadata || object.IsOlder(metadata, body)
}

// flights lets readers that need the same thing at the same time share one request. The zero value is ready for use.
type flights[K comparable, V any] struct {
	underWay sync.Map
}

type flight[V any] struct {
	done   chan struct{}
	result V
	err    error
}

// share returns the result of request, or of the one with that key which is under way. A request
// lasts as long as life, and not as ctx: others may wait for it, and a retry finds its result in the store.
func (f *flights[K, V]) share(ctx, life context.Context, key K, request func(context.Context) (V, error)) (none V, _ error) {
	found, isShared := f.underWay.LoadOrStore(key, &flight[V]{done: make(chan struct{})})
	shared := found.(*flight[V])
	if !isShared {
		go func() {
			life, cancel := context.WithTimeout(life, maxFetch)
			defer cancel()
			shared.result, shared.err = request(life)
			f.underWay.Delete(key)
			close(shared.done)
		}()
	}
	select {
	case <-shared.done:
		return shared.result, shared.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
