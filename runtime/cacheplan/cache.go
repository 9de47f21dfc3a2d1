package cacheplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/predicategen/predicate-gen/runtime/relation"
)

// plannedCache is a cache under a plan. It hands each call to the tiers of
// its kind, to the API server if nothing watches the kind, or else to main.
type plannedCache struct {
	// main has the user's options. Its metadata informers are tier 1 of the narrowed kinds.
	main cache.Cache
	// labelled has the objects with the label, and stands in for main for a strict kind. It is nil if no kind needs it.
	labelled cache.Cache
	labels   map[string]string
	live     client.Client
	store    *store
	// hasNewCache says that the user's NewCache made those caches, perhaps from other options than it got.
	hasNewCache bool

	// tiers has the kinds that are narrowed, or are whole and watched as metadata. stock has the plan's other kinds.
	tiers         map[schema.GroupVersionKind]*tiers
	stock, strict map[schema.GroupVersionKind]bool
	// allMetadata has the kinds of whose metadata nothing is dropped.
	allMetadata map[schema.GroupVersionKind]bool
	// watched holds an informerID for each informer that main was asked for.
	watched sync.Map
	// unwatched is nil if a read of a kind that nothing watches is main's business.
	unwatched *liveReader

	started atomic.Bool
	// life ends when the cache stops.
	life context.Context
	stop context.CancelFunc
}

type informerID struct {
	gvk  schema.GroupVersionKind
	form form
}

// newCache builds on users, which is the user's NewCache or nil. It adds no selector,
// namespace or entry to the options, since that could take the place of one that users sets.
func (p Plan) newCache(config *rest.Config, options cache.Options, users cache.NewCacheFunc) (*plannedCache, error) {
	mapper := newPlanMapper(options.Mapper)
	live, err := client.New(config, client.Options{HTTPClient: options.HTTPClient, Scheme: options.Scheme, Mapper: mapper.base})
	if err != nil {
		return nil, err
	}
	options.Scheme, mapper.RESTMapper = live.Scheme(), cmp.Or(options.Mapper, live.RESTMapper())
	c := &plannedCache{
		labels: p.rules.Labels, live: live, store: newStore(p.storeLimit), hasNewCache: users != nil, allMetadata: mapper.allMetadata,
		tiers: map[schema.GroupVersionKind]*tiers{}, stock: map[schema.GroupVersionKind]bool{}, strict: map[schema.GroupVersionKind]bool{},
	}
	// A NewCache may add selectors of its own, and a read from the API server would not know them.
	if users == nil {
		if users = cache.New; !options.ReaderFailOnMissingInformer {
			c.unwatched = &liveReader{live, options}
		}
	}

	needsLabelled := false
	for _, kind := range p.rules.Kinds {
		if kind.GVK.Version == "" { // The source states no group.
			resolved := *kind.Kind
			if resolved.GVK, err = apiutil.GVKForObject(kind.Object, options.Scheme); err != nil {
				continue // Its watch reports that.
			}
			kind.Kind = &resolved
		}
		if err := mapper.claim(kind, c.labels); err != nil {
			return nil, err
		}
		if c.stock[kind.GVK], c.strict[kind.GVK] = kind.Whole && !kind.AsMetadata, kind.Strict; c.stock[kind.GVK] && !kind.Strict {
			continue
		}
		view, err := p.viewOf(kind, options, live.RESTMapper())
		if err != nil {
			return nil, err
		}
		if !c.stock[kind.GVK] {
			c.tiers[kind.GVK] = newTiers(c, kind, view)
		}
		needsLabelled = needsLabelled || len(c.labels) > 0 && (kind.Strict || !kind.Whole)
	}
	options.Mapper = mapper
	config, options = through(config, options, func(next http.RoundTripper) http.RoundTripper { return slimmingTransport{next, c} })
	if c.main, err = users(config, c.stripping(options)); err == nil && needsLabelled {
		c.labelled, err = users(through(config, c.stripping(options), func(next http.RoundTripper) http.RoundTripper {
			return selectingTransport{next, labels.Set(c.labels).String()}
		}))
	}
	if err != nil {
		return nil, err
	}
	c.life, c.stop = context.WithCancel(context.Background())
	for gvk, t := range c.tiers {
		// Such an entry may have a transform that takes only whole objects.
		if _, hasEntry := mapper.asked.Load(gvk.GroupKind()); hasEntry && c.hasNewCache && t.view.entry == nil {
			err = errors.Join(err, t.widen(c.life, "NewCache adds it to ByObject. Set that in Options.Cache"))
		}
	}
	return c, err
}

// holder returns the cache that has a kind's informers.
func (c *plannedCache) holder(gvk schema.GroupVersionKind) cache.Cache {
	if c.strict[gvk] {
		return c.labelled
	}
	return c.main
}

// viewOf returns what the cache may hold of a kind.
func (p Plan) viewOf(kind Kind, options cache.Options, mapper apimeta.RESTMapper) (view, error) {
	if options.Scheme.Recognizes(kind.GVK) {
		if err := relation.CheckKind(kind.Kind, options.Scheme, mapper); err != nil {
			return view{}, err
		}
	}
	v, err := newView(kind.GVK, kind.Namespaced, options)
	if err != nil || !kind.Strict {
		return v, err
	}
	if selector := v.excluding(p.rules.Labels); selector != nil {
		return v, fmt.Errorf("the cache of %s has the selector %q, which no object with the label of +kube:cache matches; change one of the two, or %s",
			kind.GVK.Kind, selector, exceptAdvice(kind.Kind))
	}
	return v.requiring(p.rules.Labels), nil
}

// idOf identifies an object or the items of a list. The kind is empty if the scheme lacks it.
func (c *plannedCache) idOf(obj runtime.Object) informerID {
	gvk, _ := apiutil.GVKForObject(obj, c.live.Scheme())
	if _, isObject := obj.(client.Object); !isObject {
		gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	}
	return informerID{gvk, formOf(obj)}
}

// readerFor returns what answers for an object or a list.
func (c *plannedCache) readerFor(obj runtime.Object) client.Reader {
	id := c.idOf(obj)
	_, isWatched := c.watched.Load(id)
	switch t := c.tiers[id.gvk]; {
	case t != nil && (id.form != unstructuredForm || !isWatched && !t.isWhole.Load()):
		return t
	case t != nil || isWatched || c.stock[id.gvk] || c.unwatched == nil || id.gvk.Kind == "":
		return c.holder(id.gvk)
	case !c.started.Load():
		return notStarted{}
	default:
		return kindReader{c.unwatched, id}
	}
}

// watch returns the tiers that serve a watch or an index, or nil if the holder of its kind does.
func (c *plannedCache) watch(obj client.Object) *tiers {
	id := c.idOf(obj)
	c.watched.Store(id, true)
	if id.form == unstructuredForm {
		return nil
	}
	return c.tiers[id.gvk]
}

func (c *plannedCache) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	if err := c.readerFor(obj).Get(ctx, key, obj, opts...); !errors.Is(err, errWidened) {
		return err
	}
	return c.readerFor(obj).Get(ctx, key, obj, opts...)
}

func (c *plannedCache) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if err := c.readerFor(list).List(ctx, list, opts...); !errors.Is(err, errWidened) {
		return err
	}
	return c.readerFor(list).List(ctx, list, opts...)
}

func (c *plannedCache) IndexField(ctx context.Context, obj client.Object, field string, keys client.IndexerFunc) error {
	if t := c.watch(obj); t != nil {
		return t.indexField(ctx, formOf(obj), field, keys)
	}
	return c.holder(c.idOf(obj).gvk).IndexField(ctx, obj, field, keys)
}

func (c *plannedCache) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	if t := c.watch(obj); t != nil {
		return t.getInformer(ctx, formOf(obj), opts...)
	}
	return c.holder(c.idOf(obj).gvk).GetInformer(ctx, obj, opts...)
}

func (c *plannedCache) GetInformerForKind(ctx context.Context, gvk schema.GroupVersionKind, opts ...cache.InformerGetOption) (cache.Informer, error) {
	obj, err := typedForm.newObject(c.live.Scheme(), gvk)
	if err != nil {
		return nil, err
	}
	return c.GetInformer(ctx, obj, opts...)
}

// RemoveInformer stops the tiers of a kind once neither form that shares them is watched.
func (c *plannedCache) RemoveInformer(ctx context.Context, obj client.Object) error {
	id := c.idOf(obj)
	c.watched.Delete(id)
	t := c.tiers[id.gvk]
	if t == nil || id.form == unstructuredForm {
		return c.holder(id.gvk).RemoveInformer(ctx, obj)
	}
	for _, form := range [...]form{typedForm, metadataForm} {
		if _, isWatched := c.watched.Load(informerID{id.gvk, form}); isWatched {
			return nil
		}
	}
	return t.remove(ctx)
}

func (c *plannedCache) Start(ctx context.Context) error {
	c.started.Store(true)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// An informer stops only once its handlers return, and they may be waiting for another.
	context.AfterFunc(ctx, c.stop)
	if c.labelled == nil {
		return c.main.Start(ctx)
	}
	results := make(chan error)
	for _, part := range [...]cache.Cache{c.main, c.labelled} {
		go func() { results <- part.Start(ctx) }()
	}
	first := <-results
	cancel()
	return errors.Join(first, <-results)
}

func (c *plannedCache) WaitForCacheSync(ctx context.Context) bool {
	return c.main.WaitForCacheSync(ctx) && (c.labelled == nil || c.labelled.WaitForCacheSync(ctx))
}
