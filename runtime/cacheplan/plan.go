// Package cacheplan narrows a manager's cache to what the markers need. It serves +kube:cache.
//
// A narrowed kind is held in two tiers. One informer has the metadata of every object. It alone
// says what exists, and every event comes from it. Whole objects, here called bodies, are only
// a cache: a second informer has those with the label, and a store of limited size has
// those that were read from the API server. A body that is behind its metadata is never served.
//
// Code that may need any field of any object, such as a field index, widens the
// kind: from then on an ordinary informer holds it, and answers every read.
package cacheplan

import (
	"errors"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// Rules is a +kube:cache marker, and what follows from the other markers, as code.
type Rules struct {
	// Labels holds the marker's label, if it has one.
	Labels map[string]string
	Kinds  []Kind
	// Children lists the relations whose direct children Adopt labels.
	Children []owns.Chain
}

// Kind says how the cache holds one kind. With no flag set, it is narrowed.
type Kind struct {
	*object.Kind
	// Whole says that one informer holds whole objects.
	Whole bool
	// Strict leaves out the objects without the label.
	Strict bool
	// AsMetadata says that a marker watches the kind as metadata.
	AsMetadata bool
	// AllMetadata keeps managedFields and kubectl's last applied configuration, which a marker compares or tests.
	AllMetadata bool
}

// Plan narrows a manager's cache to what the markers need. It is immutable and safe for concurrent use.
type Plan struct {
	rules      *Rules
	storeLimit int64
}

const defaultStoreLimit = 32 << 20

// New returns the plan that follows rules.
func New(rules Rules) Plan {
	return Plan{&rules, defaultStoreLimit}
}

var errNoPlan = errors.New("the CachePlan is empty; get it from ManagerCache()")

// StoreLimit returns a copy that keeps at most so many bytes of the whole
// objects that it has read from the API server. The default is 32 MiB.
func (p Plan) StoreLimit(bytes int64) Plan {
	p.storeLimit = bytes
	return p
}

// Apply makes a manager that is built from options use the plan. Call it before
// ctrl.NewManager, and after you set NewCache, which it wraps. The namespaces,
// selectors and transforms in options.Cache still hold.
func (p Plan) Apply(options *manager.Options) error {
	switch {
	case p.rules == nil:
		return errNoPlan
	case options == nil:
		return errors.New("applying the cache plan: the options are nil")
	case p.storeLimit < 0:
		return fmt.Errorf("applying the cache plan: StoreLimit is %d, and cannot be negative", p.storeLimit)
	}
	if options.Client.Cache != nil {
		const option = "EnableReadYourWritesConsistency" // Older versions of controller-runtime lack it.
		if set := reflect.Indirect(reflect.ValueOf(*options.Client.Cache).FieldByName(option)); set.Kind() == reflect.Bool && set.Bool() {
			return fmt.Errorf("applying the cache plan: Client.Cache.%s caches every object of each kind that is read; turn it off, or do not apply the plan", option)
		}
	}
	users := options.NewCache
	options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		planned, err := p.newCache(config, options, users)
		if err != nil {
			return nil, fmt.Errorf("applying the cache plan: %w", err)
		}
		return planned, nil
	}
	return nil
}

// Labels returns the marker's label in a new map, which is empty if the marker has none.
// SetOwner gives it to a child. In a Pod template, it saves a request for each Pod that is read.
func (p Plan) Labels() map[string]string {
	labels := map[string]string{}
	if p.rules != nil {
		maps.Copy(labels, p.rules.Labels)
	}
	return labels
}
