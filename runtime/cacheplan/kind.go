package cacheplan

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sfields "k8s.io/apimachinery/pkg/fields"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	k8sselection "k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// plannedKind is how one cache holds a kind that the plan narrows, or that stands in an owner chain.
type plannedKind struct {
	cacheView
	byLabel, metadataOnly bool
	roster                *childRoster
	// indexes holds a fieldIndex for each fieldIndexID.
	indexes sync.Map
}

// objectForm is one of the three ways to read a kind. Each has an informer and indexes of its own.
type objectForm int

const (
	typedForm objectForm = iota
	metadataForm
	unstructuredForm
)

// formOf returns the form of an object or a list.
func formOf(obj k8sruntime.Object) objectForm {
	switch obj.(type) {
	case *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		return metadataForm
	case k8sruntime.Unstructured:
		return unstructuredForm
	default:
		return typedForm
	}
}

type fieldIndexID struct {
	form objectForm
	name string
}

// fieldIndex is an index that was added to the cache. The API server does not know it.
type fieldIndex struct {
	keys client.IndexerFunc
	// ofChildren is set for an Ownership's index, whose objects are meant to have the label.
	ofChildren bool
}

// kindsUnder combines the plan with the options of a cache.
func (p Plan) kindsUnder(options cache.Options) (map[schema.GroupVersionKind]*plannedKind, error) {
	all := p.narrowed()
	for _, chain := range p.chains {
		for _, link := range chain {
			all = append(all, link.Child)
		}
	}
	kinds := map[schema.GroupVersionKind]*plannedKind{}
	for _, kind := range all {
		view, err := newCacheView(kind, options)
		k := &plannedKind{cacheView: view, byLabel: p.label.narrows(kind), metadataOnly: slices.Contains(p.metadataOnly, kind), roster: newChildRoster(nil, kind)}
		if err == nil && k.byLabel {
			k.roster = newChildRoster(p.chains, kind)
			err = k.takeOver(p.label)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot narrow the cache of %s: %w", kind.GVK.Kind, err)
		}
		if k.metadataOnly {
			k.cacheView = k.with(withoutBulkyMetadata)
		}
		kinds[kind.GVK] = k
	}
	return kinds, nil
}

// takeOver takes the label out of the view's selectors, where a hand or another
// plan has put it, so that reads find what lacks it. It fails if one excludes the label.
func (k *plannedKind) takeOver(label *Label) (err error) {
	k.cacheView = k.with(func(config cache.Config) cache.Config {
		if config.LabelSelector == nil {
			return config
		}
		requirements, admits := config.LabelSelector.Requirements()
		rest := k8slabels.NewSelector()
		for _, requirement := range requirements {
			if requirement.Key() == label.Key {
				admits = admits && requirement.Matches(label.asSet())
			}
			if !label.isRequiredBy(k8slabels.NewSelector().Add(requirement)) {
				rest = rest.Add(requirement)
			}
		}
		if !admits {
			err = fmt.Errorf("it has the selector %q already, which no object with the label %s matches; change one of the two, or %s",
				config.LabelSelector, label, label.exceptAdvice(k.kind))
		}
		config.LabelSelector = rest
		return config
	})
	return err
}

// narrowedBy returns the settings for the kind's informers.
func (k *plannedKind) narrowedBy(label *Label) cacheView {
	if !k.byLabel {
		return k.cacheView
	}
	return k.with(func(config cache.Config) cache.Config {
		config.LabelSelector, _ = bothLabelSelectors(config.LabelSelector, label.asSet().AsSelector())
		transform := config.Transform
		// Unlike a handler, a transform runs before the cache changes.
		config.Transform = func(in any) (any, error) {
			if obj, ok := in.(client.Object); ok && label.isOn(obj) {
				k.roster.add(obj)
			}
			return transformWith(transform, in)
		}
		return config
	})
}

// withoutBulkyMetadata drops managedFields, and kubectl's copy of the whole object, which holds a Secret's data.
func withoutBulkyMetadata(config cache.Config) cache.Config {
	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	transform := config.Transform
	config.Transform = func(in any) (any, error) {
		out, err := transformWith(transform, in)
		if partial, ok := out.(*metav1.PartialObjectMetadata); ok && err == nil {
			// An informer may transform an object that others read already, so only a real change is written.
			if partial.ManagedFields != nil {
				partial.ManagedFields = nil
			}
			if _, has := partial.Annotations[lastApplied]; has {
				if delete(partial.Annotations, lastApplied); len(partial.Annotations) == 0 {
					partial.Annotations = nil // An empty map is a third of such an object.
				}
			}
		}
		return out, err
	}
	return config
}

// isCachedAs reports whether the cache holds the kind in the form of an object or a list.
func (k *plannedKind) isCachedAs(obj k8sruntime.Object) bool {
	return !k.metadataOnly || formOf(obj) == metadataForm
}

// indexTerm is a part of a field selector that an index answers.
type indexTerm struct {
	fieldIndex
	name, key string
}

func (t indexTerm) matches(obj client.Object) bool {
	return slices.Contains(t.keys(obj), t.key)
}

// splitSelector parts a field selector, which may be nil, into what the indexes know and what is left for the API server.
func (k *plannedKind) splitSelector(form objectForm, selector k8sfields.Selector) (terms []indexTerm, rest k8sfields.Selector) {
	if selector == nil {
		return nil, nil
	}
	for _, requirement := range selector.Requirements() {
		switch index, indexed := k.indexes.Load(fieldIndexID{form, requirement.Field}); {
		case requirement.Operator == k8sselection.NotEquals:
			rest = bothFieldSelectors(rest, k8sfields.OneTermNotEqualSelector(requirement.Field, requirement.Value))
		case indexed:
			terms = append(terms, indexTerm{index.(fieldIndex), requirement.Field, requirement.Value})
		default:
			rest = bothFieldSelectors(rest, k8sfields.OneTermEqualSelector(requirement.Field, requirement.Value))
		}
	}
	return terms, rest
}

// lookUp reads those of some objects that exist from the API server, and brings
// the roster up to date. It lists them, since a role that can fill a cache may lack get.
func (k *plannedKind) lookUp(ctx context.Context, live client.Reader, empty client.ObjectList, keys ...types.NamespacedName) (found []client.Object, _ error) {
	const mostByName = 16 // For more, one list of their namespace is cheaper.
	wanted, names := map[types.NamespacedName]bool{}, map[string][]string{}
	for _, key := range keys {
		wanted[key], names[key.Namespace] = true, append(names[key.Namespace], key.Name)
	}
	var requests []client.ListOptions
	for namespace, names := range names {
		if len(names) > mostByName {
			requests = append(requests, client.ListOptions{Namespace: namespace})
			continue
		}
		for _, name := range names {
			requests = append(requests, client.ListOptions{Namespace: namespace, FieldSelector: k8sfields.OneTermEqualSelector("metadata.name", name)})
		}
	}

	start := k.roster.now()
	for _, request := range requests {
		_, err := k.each(ctx, live, empty, request, func(obj client.Object) error {
			if !wanted[client.ObjectKeyFromObject(obj)] {
				return nil
			}
			k.roster.refresh(obj)
			obj, err := k.transformed(obj)
			found = append(found, obj)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	k.roster.removeUnseenSince(start, keys)
	return found, nil
}
