package cacheplan

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stripping returns options for one more cache, in which each transform makes the objects of tier 1.
// It shares no map with options, since older versions of cache.New write to them.
func (c *plannedCache) stripping(options cache.Options) cache.Options {
	wrapped := func(users toolscache.TransformFunc) toolscache.TransformFunc {
		if users == nil {
			return nil // The default applies.
		}
		return c.transform(users)
	}
	eachWrapped := func(namespaces map[string]cache.Config) map[string]cache.Config {
		namespaces = maps.Clone(namespaces)
		for namespace, config := range namespaces {
			config.Transform = wrapped(config.Transform)
			namespaces[namespace] = config
		}
		return namespaces
	}
	entries := map[client.Object]cache.ByObject{}
	for key, entry := range options.ByObject {
		entry.Namespaces, entry.Transform = eachWrapped(entry.Namespaces), wrapped(entry.Transform)
		entries[key] = entry
	}
	options.ByObject, options.DefaultNamespaces, options.DefaultTransform = entries, eachWrapped(options.DefaultNamespaces), c.transform(options.DefaultTransform)
	return options
}

// transform strips the objects of tier 1, and gives all others to users, which may be nil.
// That may know only whole objects, so it is left for what leaves tier 1.
func (c *plannedCache) transform(users toolscache.TransformFunc) toolscache.TransformFunc {
	return func(in any) (any, error) {
		if partial, ok := in.(*metav1.PartialObjectMetadata); ok {
			if t := c.tiers[partial.GroupVersionKind()]; t != nil && !t.kind.Whole {
				t.strip(partial)
				return partial, nil
			}
		}
		if users == nil {
			return in, nil
		}
		return users(in)
	}
}

// through returns the arguments for a cache whose requests go through one more transport.
func through(config *rest.Config, options cache.Options, wrap transport.WrapperFunc) (*rest.Config, cache.Options) {
	config = rest.CopyConfig(config)
	config.Wrap(wrap)
	if options.HTTPClient != nil {
		wrapped := *options.HTTPClient
		wrapped.Transport = wrap(cmp.Or(wrapped.Transport, http.DefaultTransport))
		options.HTTPClient = &wrapped
	}
	return config, options
}

// selectingTransport adds a label selector to that of each request.
type selectingTransport struct {
	next     http.RoundTripper
	selector string
}

func (t selectingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	query := request.URL.Query()
	query.Set("labelSelector", strings.TrimPrefix(query.Get("labelSelector")+","+t.selector, ","))
	request.URL.RawQuery = query.Encode()
	return t.next.RoundTrip(request)
}

// planMapper is the mapper that a plan gives to the NewCache that it wraps.
type planMapper struct {
	apimeta.RESTMapper
	// base is the manager's own mapper, which may be nil.
	base apimeta.RESTMapper
	// All plans of a manager share these, and fill them as the cache is built. selectors has the label of
	// each strict kind, and "" for each other. allMetadata has the kinds for which some plan sets that flag.
	selectors   map[schema.GroupVersionKind]string
	allMetadata map[schema.GroupVersionKind]bool
	// asked has the kinds that were looked up. cache.New looks up those in ByObject.
	asked sync.Map
}

// outerPlan is the planMapper of another plan, which may be from another copy of the runtime.
type outerPlan interface {
	PredicateGenPlans() (base apimeta.RESTMapper, selectors map[schema.GroupVersionKind]string, allMetadata map[schema.GroupVersionKind]bool)
}

func newPlanMapper(given apimeta.RESTMapper) *planMapper {
	m := &planMapper{base: given, selectors: map[schema.GroupVersionKind]string{}, allMetadata: map[schema.GroupVersionKind]bool{}}
	if outer, ok := given.(outerPlan); ok {
		m.base, m.selectors, m.allMetadata = outer.PredicateGenPlans()
	}
	return m
}

// PredicateGenPlans implements outerPlan.
func (m *planMapper) PredicateGenPlans() (apimeta.RESTMapper, map[schema.GroupVersionKind]string, map[schema.GroupVersionKind]bool) {
	return m.base, m.selectors, m.allMetadata
}

// claim notes which objects of a kind a plan needs, and fails if another plan needs others.
func (m *planMapper) claim(kind Kind, label labels.Set) error {
	if !kind.Strict {
		label = nil
	}
	if other, isShared := m.selectors[kind.GVK]; isShared && other != label.String() {
		return fmt.Errorf("one plan has strict=true and caches only the %s objects with the label %s, but another plan needs others; remove strict=true, or %s beside it",
			kind.GVK.Kind, cmp.Or(other, label.String()), exceptAdvice(kind.Kind))
	}
	m.selectors[kind.GVK], m.allMetadata[kind.GVK] = label.String(), m.allMetadata[kind.GVK] || kind.AllMetadata
	return nil
}

// RESTMapping implements apimeta.RESTMapper.
func (m *planMapper) RESTMapping(groupKind schema.GroupKind, versions ...string) (*apimeta.RESTMapping, error) {
	m.asked.Store(groupKind, true)
	return m.RESTMapper.RESTMapping(groupKind, versions...)
}
