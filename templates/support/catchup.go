package support

//support:needs source

import (
	"context"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// catchUp stands in for events that may have been missed. It enqueues every
// subject. If their kind is not known, it maps each watched object again.
func (s *relationSource) catchUp(ctx context.Context, queue requestQueue) (all bool) {
	if s.subject != nil {
		return eachCached(ctx, s.cache, s.subject.newObject(), func(obj client.Object) {
			queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
		})
	}
	for _, watch := range s.watches {
		eachCached(ctx, s.cache, watch.object, func(obj client.Object) { watch.router.route(ctx, EventResync, obj, obj, queue) })
	}
	return false
}

// eachCached visits the objects of one informer without a read, since reads
// are what fails. It reports whether it saw them all.
func eachCached(ctx context.Context, informers cache.Informers, kind client.Object, visit func(client.Object)) bool {
	informer, err := informers.GetInformer(ctx, kind)
	if err != nil {
		return false
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(obj any) { visit(obj.(client.Object)) }})
	if err != nil {
		return false
	}
	complete := toolscache.WaitForCacheSync(ctx.Done(), registration.HasSynced)
	return informer.RemoveEventHandler(registration) == nil && complete
}
