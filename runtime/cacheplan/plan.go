// Package cacheplan narrows a manager's cache to what the markers need. It serves +kube:cache.
package cacheplan

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/observe"
	"github.com/predicategen/predicate-gen/runtime/owns"
)

// Plan narrows a manager's cache to what the markers need. It is immutable and safe for concurrent use.
type Plan struct {
	label *Label
	// metadataOnly lists the kinds that are only watched as metadata.
	metadataOnly []*object.Kind
	chains       []owns.Chain
}

// New returns the plan that caches some kinds by label, and some as metadata. chains holds those of the package's +kube:owns markers.
func New(label *Label, metadataOnly []*object.Kind, chains ...owns.Chain) Plan {
	return Plan{label, metadataOnly, chains}
}

var errNoCachePlan = errors.New("the CachePlan is empty; get it from ManagerCache()")

// Apply makes a manager that is built from options use the plan. Call it before
// ctrl.NewManager, and after you set NewCache or NewClient, which it wraps. It
// keeps the namespaces, selectors and transforms in options.Cache. If it cannot,
// it changes nothing, and the error names the kind.
//
// The manager's client and cache then answer as they would without the plan:
// they ask the API server for what the cache leaves out.
func (p Plan) Apply(options *manager.Options) error {
	switch {
	case p.label == nil:
		return errNoCachePlan
	case options == nil:
		return errors.New("applying the cache plan: the options are nil")
	}
	if _, err := p.kindsUnder(options.Cache); err != nil {
		return err
	}
	if err := p.checkClient(options.Client); err != nil {
		return err
	}

	newCache, newClient := options.NewCache, options.NewClient
	if newCache == nil {
		newCache = cache.New
	}
	if newClient == nil {
		newClient = client.New
	}
	// Nothing is narrowed until here, so the selectors cannot outlive the reads that make up for them.
	options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		return p.newCache(config, options, newCache)
	}
	options.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
		if err := p.checkClient(options); err != nil {
			return nil, err
		}
		inner, err := newClient(config, options)
		if err != nil || len(p.label.Kinds) == 0 || options.Cache == nil || options.Cache.Reader == nil {
			return inner, err
		}
		checking := labelCheckingClient{inner, p, options.Cache.Reader}
		return observe.WithApply(checking, inner, checking.checkApply), nil
	}
	return nil
}

// Labels returns the marker's label in a new map. SetOwner gives it to a child.
// Put it in Pod templates yourself, but not in selectors, which cannot change.
func (p Plan) Labels() map[string]string {
	if p.label == nil {
		return map[string]string{}
	}
	return p.label.asSet()
}

// narrowed lists the kinds that are not cached whole. One may stand twice.
func (p Plan) narrowed() []*object.Kind {
	return slices.Concat(p.label.Kinds, p.metadataOnly)
}

// watchedForm returns a narrowed kind as the markers watch it.
func (p Plan) watchedForm(kind *object.Kind) *object.Kind {
	if slices.Contains(p.metadataOnly, kind) {
		return kind.AsMetadata()
	}
	return kind
}

// checkClient refuses a client that waits for the cache to hold each object that it writes.
func (p Plan) checkClient(options client.Options) error {
	narrowed := p.narrowed()
	if options.Cache == nil || len(narrowed) == 0 {
		return nil
	}
	const option = "EnableReadYourWritesConsistency" // Older versions of controller-runtime lack it.
	if set := reflect.Indirect(reflect.ValueOf(*options.Cache).FieldByName(option)); set.Kind() == reflect.Bool && set.Bool() {
		return fmt.Errorf("cannot narrow the cache of %s: with Client.Cache.%s, a read waits for objects that the cache leaves out; turn that off, or %s",
			narrowed[0].GVK.Kind, option, p.label.exceptAdvice(narrowed[0]))
	}
	return nil
}
