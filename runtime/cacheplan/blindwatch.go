package cacheplan

import (
	"errors"
	"fmt"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// blindInformer holds only the objects with the label, and was asked for by someone
// who may want all. It takes no handler, which fails a watch at once: an error from
// GetInformer would be retried until the controller gave up, with another message.
type blindInformer struct {
	cache.Informer
	refusal error
}

func refuseWatches(informer cache.Informer, kind *object.Kind, label *Label) cache.Informer {
	refusal := fmt.Errorf("the cache holds a %s only if it has the label %s, so this watch would miss the others; %s; "+
		"a watch that needs only children can use the Source of their +kube:owns, or give the object that it watches the label", kind.GVK.Kind, label, label.exceptAdvice(kind))
	return withHandlerOptions(blindInformer{informer, refusal}, optionsOfInformer{Informer: informer}.AddEventHandlerWithOptions)
}

func (b blindInformer) AddEventHandler(toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return nil, b.refusal
}

func (b blindInformer) AddEventHandlerWithResyncPeriod(toolscache.ResourceEventHandler, time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return nil, b.refusal
}

// optionsOfInformer has the informer's AddEventHandlerWithOptions. Older versions of
// controller-runtime have none, nor the type that it takes. There the deeper method
// of missingHandlerOptions takes its place, so this code compiles with both.
type optionsOfInformer struct {
	cache.Informer
	handlerOptionsFallback
}

type handlerOptionsFallback struct {
	missingHandlerOptions
}

type missingHandlerOptions struct{}

func (missingHandlerOptions) AddEventHandlerWithOptions(toolscache.ResourceEventHandler, missingHandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	return nil, errors.ErrUnsupported
}

// withHandlerOptions adds AddEventHandlerWithOptions to b, with the type O that the informer's own takes.
func withHandlerOptions[O any](b blindInformer, _ func(toolscache.ResourceEventHandler, O) (toolscache.ResourceEventHandlerRegistration, error)) cache.Informer {
	return any(blindInformerWithOptions[O]{b}).(cache.Informer)
}

type blindInformerWithOptions[O any] struct {
	blindInformer
}

func (b blindInformerWithOptions[O]) AddEventHandlerWithOptions(toolscache.ResourceEventHandler, O) (toolscache.ResourceEventHandlerRegistration, error) {
	return nil, b.refusal
}
