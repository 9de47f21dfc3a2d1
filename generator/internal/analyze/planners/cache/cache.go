// Package cache plans +kube:cache, from the features of all subjects.
package cache

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/naming"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// Planner holds all that planning +kube:cache needs.
type Planner struct {
	Log       *finding.Log
	Kinds     *kind.Resolver
	Functions *naming.Functions
}

// cachePlanner collects what the features of an output need of each kind.
type cachePlanner struct {
	Planner
	cache    *plan.Cache
	subjects []*plan.Subject
}

// Plan plans the +kube:cache among the markers of an output, for its planned subjects.
func (p Planner) Plan(all []*load.Marker, subjects []*plan.Subject) *plan.Cache {
	marker := all[0]
	for _, other := range all[1:] {
		p.Log.Errorf(other.Pos, "an output package has one cache plan, and the marker at %s generates it; remove one, and put all the exceptions in the other", p.Log.Place(marker.Pos))
	}
	c := cachePlanner{Planner: p, cache: &plan.Cache{}, subjects: subjects}
	p.Functions.Declare(nil, &c.cache.Func, "ManagerCache", marker)
	if c.readLabel(marker); p.Log.Lacks(markers.Names()...) {
		return c.cache // The plan follows from all other markers.
	}
	for _, s := range subjects {
		// A controller stands first among its subject's features, and is the best reason to give.
		if at := slices.IndexFunc(s.Features, c.needsSubject); at >= 0 {
			c.keepWhole(c.watch(s.Kind, false), s.Features[at].Function(), "")
		}
	}
	for _, s := range subjects {
		for _, related := range plan.FeaturesOf[plan.Related](s) {
			c.needRelated(related)
		}
	}
	c.followLabel()
	c.readExceptions(marker)
	c.requireTemplates()

	slices.SortStableFunc(c.cache.Kinds, func(x, y *plan.CachedKind) int { return cmp.Compare(x.Name, y.Name) })
	if !marker.Has("except") && !slices.ContainsFunc(c.cache.Kinds, func(k *plan.CachedKind) bool { return k.Whole == nil || k.MetadataOnly }) {
		p.Log.Warnf(marker.Pos, "this marker narrows nothing: no kind is only owned, or only watched as metadata; see the comment of ManagerCache for the marker that needs all objects of each kind")
	}
	return c.cache
}

func (c cachePlanner) readLabel(marker *load.Marker) {
	key, value, _ := strings.Cut(marker.Args.(markers.Cache).Label, "=")
	c.cache.Key, c.cache.Value = key, value
	switch {
	case key == "" || value == "" || strings.Contains(value, ","):
		c.Log.Errorf(marker.At("label", 0, 0), `label is one key and its value; write label="app.kubernetes.io/managed-by=NAME", with your operator's name`)
	case len(validation.IsQualifiedName(key)) > 0:
		c.Log.Errorf(marker.At("label", 0, 0), "%q is not a label's key; write a name of at most 63 letters, digits, '-', '_' and '.', "+
			"with a letter or digit at each end, after an optional DNS name and '/'", key)
	case len(validation.IsValidLabelValue(value)) > 0:
		c.Log.Errorf(marker.At("label", 0, len(key)+1), "%q is not a label's value; write at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end", value)
	}
}

// cached returns a kind's entry, or nil if nothing watches it.
func (c cachePlanner) cached(k *plan.Kind) *plan.CachedKind {
	if at := slices.IndexFunc(c.cache.Kinds, func(cached *plan.CachedKind) bool { return cached.Kind == k }); at >= 0 {
		return c.cache.Kinds[at]
	}
	return nil
}

// watch notes a watch on a kind.
func (c cachePlanner) watch(k *plan.Kind, metadataOnly bool) *plan.CachedKind {
	cached := c.cached(k)
	if cached == nil {
		cached = &plan.CachedKind{Kind: k, MetadataOnly: true}
		c.cache.Kinds = append(c.cache.Kinds, cached)
	}
	cached.MetadataOnly = cached.MetadataOnly && metadataOnly
	return cached
}

// keepWhole notes that a function needs each object of a kind. The first reason stands.
func (c cachePlanner) keepWhole(cached *plan.CachedKind, by *plan.Func, note string) {
	if cached.Whole == nil {
		cached.Whole = &plan.WholeReason{Marker: markers.Prefix + c.Functions.MarkerOf(by).Name, Func: by, Note: note}
	}
}

// needsSubject reports whether a feature serves a watch on its subject, or reads that from the cache.
func (c cachePlanner) needsSubject(feature plan.Feature) bool {
	switch feature := feature.(type) {
	case *plan.Controller, *plan.Normalizer, *plan.Index, plan.Related:
		return true
	case *plan.Predicate:
		// One that a relation names with predicate= serves that relation's watch.
		return !slices.ContainsFunc(c.subjects, func(s *plan.Subject) bool {
			return slices.ContainsFunc(plan.FeaturesOf[plan.Related](s), func(related plan.Related) bool {
				return related.EventRules().Kind == feature.Rules.Kind && slices.Contains(related.Function().Quotes, feature.Quotes[0])
			})
		})
	default:
		return false
	}
}

func (c cachePlanner) needRelated(related plan.Related) {
	relation := related.Shared()
	// The plan drops these from a kind that it caches as metadata.
	needsBulk := slices.ContainsFunc(relation.Rules.Watched, func(path string) bool {
		return strings.HasPrefix(path, "metadata.managedFields") || strings.Contains(path, "kubectl.kubernetes.io/")
	})
	cached := c.watch(relation.Rules.Kind, relation.MetadataOnly && !needsBulk)
	ownership, owns := related.(*plan.Ownership)
	if !owns {
		c.keepWhole(cached, &relation.Func, "")
		return
	}
	for _, k := range relation.Via {
		c.watch(k, relation.MetadataOnly)
	}
	ownership.Cache, c.cache.Ownerships = c.cache, append(c.cache.Ownerships, ownership)
}

func (c cachePlanner) readExceptions(marker *load.Marker) {
	for i, text := range marker.Args.(markers.Cache).Except {
		k := c.Kinds.InArgument(marker, "except", i, text)
		if k == nil {
			continue
		}
		if cached := c.cached(k.Kind); cached == nil {
			c.Log.Warnf(marker.At("except", i, 0), "no marker of this output watches %s, so it is cached whole anyway; remove it from except", text)
		} else if cached.Whole == nil || cached.MetadataOnly {
			cached.Whole, cached.MetadataOnly = &plan.WholeReason{Marker: "except=", Func: &c.cache.Func}, false
		}
	}
}
