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
	isStrict := marker.Args.(markers.Cache).Strict
	for _, s := range subjects {
		// A controller stands first among its subject's features, and is the best reason to give.
		if at := slices.IndexFunc(s.Features, c.needsSubject); at >= 0 {
			by := s.Features[at].Function()
			c.entry(s.Kind, false).WholeFor = &plan.WholeReason{Marker: markers.Prefix + c.Functions.MarkerOf(by).Name, Func: by}
		}
	}
	c.readExceptions(marker)
	for _, s := range subjects {
		for _, related := range plan.FeaturesOf[plan.Related](s) {
			c.watch(s, related, isStrict)
		}
		if c.cache.Key != "" {
			c.planChildren(s)
		}
	}

	slices.SortStableFunc(c.cache.Kinds, func(x, y *plan.CachedKind) int { return cmp.Compare(x.Name, y.Name) })
	switch {
	case marker.Has("except"):
	case !slices.ContainsFunc(c.cache.Kinds, func(k *plan.CachedKind) bool { return k.WholeFor == nil }):
		p.Log.Warnf(marker.Pos, "this marker narrows no kind, because no relation watches one that is not a subject too; see the comment of ManagerCache for the marker that needs each kind whole")
	case isStrict && !slices.ContainsFunc(c.cache.Kinds, func(k *plan.CachedKind) bool { return k.Strict }):
		p.Log.Warnf(marker.At("strict", 0, 0), "strict has no effect, because no kind is only owned; remove it")
	}
	return c.cache
}

func (c cachePlanner) readLabel(marker *load.Marker) {
	args := marker.Args.(markers.Cache)
	if !marker.Has("label") {
		if args.Strict {
			c.Log.Errorf(marker.At("strict", 0, 0), `strict=true caches only the objects with a label; add label="app.kubernetes.io/managed-by=NAME", with your operator's name`)
		}
		return
	}
	key, value, _ := strings.Cut(args.Label, "=")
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

// entry returns a kind's entry. A new one starts with isStrict.
func (c cachePlanner) entry(k *plan.Kind, isStrict bool) *plan.CachedKind {
	at := slices.IndexFunc(c.cache.Kinds, func(cached *plan.CachedKind) bool { return cached.Kind == k })
	if at < 0 {
		at, c.cache.Kinds = len(c.cache.Kinds), append(c.cache.Kinds, &plan.CachedKind{Kind: k, Strict: isStrict})
	}
	return c.cache.Kinds[at]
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

// watch notes the kinds that a relation watches. One stays strict only if the label reaches it in every relation.
func (c cachePlanner) watch(s *plan.Subject, related plan.Related, isStrict bool) {
	relation, reach := related.Shared(), labelReach(s, related)
	for level, k := range append(slices.Clone(relation.Via), relation.Rules.Kind) {
		cached := c.entry(k, isStrict)
		cached.Strict, cached.Inherited = cached.Strict && level < reach, cached.Inherited || level > 0
		cached.AsMetadata, cached.AsObjects = cached.AsMetadata || relation.MetadataOnly, cached.AsObjects || !relation.MetadataOnly
		// The plan narrows no unstructured watch, and an index outside the metadata needs every object whole.
		if naming, isNaming := related.(*plan.Naming); cached.WholeFor == nil && (relation.Rules.Unstructured || isNaming && !naming.InMetadata) {
			cached.WholeFor = &plan.WholeReason{Marker: markers.Prefix + c.Functions.MarkerOf(&relation.Func).Name, Func: &relation.Func}
		}
	}
	if cached := c.entry(relation.Rules.Kind, isStrict); cached.WholeFor == nil && needsBulk(related) {
		cached.AllMetadata = true
	}
}

// needsBulk reports whether a relation would judge an event by what the plan drops from cached metadata.
// Without metadataOnly, an update that holds only metadata is tested, but not compared.
func needsBulk(related plan.Related) bool {
	relation := related.Shared()
	tests := slices.Concat(relation.Rules.Only, relation.Rules.When, relation.Rules.Becomes)
	if naming, isNaming := related.(*plan.Naming); isNaming {
		for _, site := range naming.Sites {
			tests = append(tests, site.When...)
		}
	}
	return relation.MetadataOnly && relation.Rules.ComparesBulk || slices.ContainsFunc(tests, func(test plan.Test) bool { return test.MeetsBulk })
}

func (c cachePlanner) readExceptions(marker *load.Marker) {
	for i, text := range marker.Args.(markers.Cache).Except {
		if k := c.Kinds.InArgument(marker, "except", i, text); k != nil {
			cached := c.entry(k.Kind, false)
			cached.WholeFor = cmp.Or(cached.WholeFor, &plan.WholeReason{Marker: "except"})
		}
	}
}
