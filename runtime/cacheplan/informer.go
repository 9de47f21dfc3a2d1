package cacheplan

import (
	"errors"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// informer gives each handler the events of one of main's informers in the form that it asked for.
type informer struct {
	cache.Informer
	tiers *tiers
	form  form
	// isWhole says that the inner informer has whole objects, and is not tier 1.
	isWhole bool
}

type handlerRegistration = toolscache.ResourceEventHandlerRegistration

// registration is that of the inner informer.
type registration struct {
	handlerRegistration
	listener *listener
}

// listen has register add a listener for handler to the inner informer.
func (i *informer) listen(handler toolscache.ResourceEventHandler, register func(toolscache.ResourceEventHandler) (handlerRegistration, error)) (handlerRegistration, error) {
	t := i.tiers
	t.mu.Lock()
	defer t.mu.Unlock()
	l := &listener{tiers: t, form: i.form, handler: handler}
	if !i.isWhole && t.isWhole.Load() {
		if err := l.join(t.cache.life); err != nil {
			return nil, err
		}
	}
	inner, err := register(l)
	if err != nil {
		return nil, errors.Join(err, l.leave())
	}
	t.listeners[l] = true
	return &registration{inner, l}, nil
}

func (i *informer) AddEventHandler(handler toolscache.ResourceEventHandler) (handlerRegistration, error) {
	return i.listen(handler, i.Informer.AddEventHandler)
}

func (i *informer) AddEventHandlerWithResyncPeriod(handler toolscache.ResourceEventHandler, period time.Duration) (handlerRegistration, error) {
	return i.listen(handler, func(l toolscache.ResourceEventHandler) (handlerRegistration, error) {
		return i.Informer.AddEventHandlerWithResyncPeriod(l, period)
	})
}

func (i *informer) RemoveEventHandler(handle handlerRegistration) error {
	own, ok := handle.(*registration)
	if !ok {
		return errors.New("the registration is not from this informer")
	}
	i.tiers.mu.Lock()
	defer i.tiers.mu.Unlock()
	delete(i.tiers.listeners, own.listener)
	return errors.Join(i.Informer.RemoveEventHandler(own.handlerRegistration), own.listener.leave())
}

// newInformer adds AddEventHandlerWithOptions to i. Older versions of controller-runtime have no such method, nor
// the type that it takes. There the deeper method of noHandlerOptions takes its place, so this compiles with both.
func newInformer(i *informer) cache.Informer {
	type deeper struct{ noHandlerOptions }
	return withHandlerOptions(i, struct {
		cache.Informer
		deeper
	}{Informer: i.Informer}.AddEventHandlerWithOptions)
}

type noHandlerOptions struct{}

func (noHandlerOptions) AddEventHandlerWithOptions(toolscache.ResourceEventHandler, noHandlerOptions) (handlerRegistration, error) {
	return nil, errors.ErrUnsupported
}

func withHandlerOptions[O any](i *informer, add func(toolscache.ResourceEventHandler, O) (handlerRegistration, error)) cache.Informer {
	return any(informerWithOptions[O]{i, add}).(cache.Informer)
}

type informerWithOptions[O any] struct {
	*informer
	add func(toolscache.ResourceEventHandler, O) (handlerRegistration, error)
}

func (i informerWithOptions[O]) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, options O) (handlerRegistration, error) {
	return i.listen(handler, func(l toolscache.ResourceEventHandler) (handlerRegistration, error) { return i.add(l, options) })
}
