package cacheplan

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// narrowedCache is a cache under a plan. It asks the API server for what it
// leaves out, and refuses a watch that it would leave blind.
type narrowedCache struct {
	cache.Cache
	plan  Plan
	live  client.Client
	kinds map[schema.GroupVersionKind]*plannedKind
	// scans has one element for each of the plan's chains.
	scans []chainScan
}

func (p Plan) newCache(config *rest.Config, options cache.Options, newInner cache.NewCacheFunc) (cache.Cache, error) {
	kinds, err := p.kindsUnder(options)
	if err != nil {
		return nil, err
	}
	live, err := client.New(config, client.Options{HTTPClient: options.HTTPClient, Scheme: options.Scheme, Mapper: options.Mapper})
	if err != nil {
		return nil, err
	}
	entries := map[client.Object]cache.ByObject{}
	maps.Copy(entries, options.ByObject)
	mapper := &patientMapper{RESTMapper: live.RESTMapper(), stated: map[schema.GroupKind]*object.Kind{}}
	for _, kind := range p.narrowed() {
		if mapper.stated[kind.GVK.GroupKind()] = kind; live.Scheme().Recognizes(kind.GVK) {
			if err := relation.CheckKind(kind, live.Scheme(), live.RESTMapper()); err != nil {
				return nil, fmt.Errorf("cannot narrow the cache: %w", err)
			}
		}
	}
	for _, k := range kinds {
		if k.byLabel || k.metadataOnly {
			k.narrowedBy(p.label).writeTo(entries)
		}
	}
	options.ByObject, options.Mapper = entries, mapper
	inner, err := newInner(config, options)
	if err != nil {
		return nil, err
	}
	mapper.built.Store(true)
	return &narrowedCache{Cache: inner, plan: p, live: live, kinds: kinds, scans: newChainScans(len(p.chains))}, nil
}

// patientMapper lets a cache be built before a CRD is installed. cache.New asks for
// the scope of each kind in ByObject, and gets the one that the source states.
type patientMapper struct {
	apimeta.RESTMapper
	stated map[schema.GroupKind]*object.Kind
	built  atomic.Bool
}

func (m *patientMapper) RESTMapping(groupKind schema.GroupKind, versions ...string) (*apimeta.RESTMapping, error) {
	mapping, err := m.RESTMapper.RESTMapping(groupKind, versions...)
	switch kind := m.stated[groupKind]; {
	case err == nil || kind == nil || m.built.Load():
		return mapping, err
	case kind.Namespaced:
		return &apimeta.RESTMapping{GroupVersionKind: kind.GVK, Scope: apimeta.RESTScopeNamespace}, nil
	default:
		return &apimeta.RESTMapping{GroupVersionKind: kind.GVK, Scope: apimeta.RESTScopeRoot}, nil
	}
}

// narrowedKindOf returns the kind of an object or of a list's items, or nil if that is cached whole.
func (c *narrowedCache) narrowedKindOf(obj k8sruntime.Object) *plannedKind {
	gvk, err := apiutil.GVKForObject(obj, c.live.Scheme())
	if err != nil {
		return nil // The inner cache reports it.
	}
	if _, isObject := obj.(client.Object); !isObject {
		gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	}
	if k := c.kinds[gvk]; k != nil && (k.byLabel || k.metadataOnly) {
		return k
	}
	return nil
}

// IndexField keeps the function, so that a List from the API server can use it too.
func (c *narrowedCache) IndexField(ctx context.Context, obj client.Object, field string, keys client.IndexerFunc) error {
	k := c.narrowedKindOf(obj)
	if k == nil {
		return c.Cache.IndexField(ctx, obj, field, keys)
	}
	index := fieldIndex{keys: keys, ofChildren: c.plan.label.isOn(obj) && obj.GetAnnotations()[ownerIndexHint] == field}
	// A cache refuses a second index of one name.
	if k.indexes.LoadOrStore(fieldIndexID{formOf(obj), field}, index); !k.isCachedAs(obj) {
		return nil
	}
	return c.Cache.IndexField(ctx, obj, field, keys)
}

func (c *narrowedCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, obj, opts...)
	if k := c.narrowedKindOf(obj); err == nil && k != nil && k.byLabel && !c.plan.label.isOn(obj) {
		return refuseWatches(informer, k.kind, c.plan.label), nil
	}
	return informer, err
}

func (c *narrowedCache) GetInformerForKind(ctx context.Context, gvk schema.GroupVersionKind, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformerForKind(ctx, gvk, opts...)
	if k := c.kinds[gvk]; err == nil && k != nil && k.byLabel {
		return refuseWatches(informer, k.kind, c.plan.label), nil
	}
	return informer, err
}

func (c *narrowedCache) Start(ctx context.Context) error {
	tidying, stop := context.WithCancel(ctx)
	defer stop()
	go wait.UntilWithContext(tidying, c.checkRosters, rosterCheckInterval)
	return c.Cache.Start(ctx)
}
