package audit

import (
	"context"
	"fmt"
	"time"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// requestTimeout bounds each request of Audit's own.
const requestTimeout = 30 * time.Second

// cluster is Audit's own way to the API server, with the manager's credentials and without its cache.
type cluster struct {
	client.WithWatch
	err error
	// owners holds the controller of some objects, by their UID.
	owners *lru.Cache
}

func clusterOf(mgr manager.Manager) *cluster {
	config := rest.CopyConfig(mgr.GetConfig())
	// The controller's own rate limit is not for Audit to use up.
	config.RateLimiter, config.QPS, config.Burst = nil, 100, 200
	live, err := client.NewWithWatch(config, client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		err = fmt.Errorf("making Audit's client: %w", err)
	}
	return &cluster{live, err, lru.New(1024)}
}

// isClusterScoped is false if that is not known.
func (c *cluster) isClusterScoped(kind schema.GroupVersionKind) bool {
	if c == nil {
		return false
	}
	mapping, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil && mapping.Scope.Name() == apimeta.RESTScopeNameRoot
}

func emptyList(kind schema.GroupVersionKind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}

func emptyObject(id objectID) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(id.kind)
	obj.SetNamespace(id.key.Namespace)
	obj.SetName(id.key.Name)
	return obj
}

// lookUp returns an object, or nil if it is missing, and the version at which that was so.
// It lists the one name, since a role that can watch a kind may lack get.
func lookUp(ctx context.Context, reader client.Reader, id objectID) (client.Object, string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list := emptyList(id.kind)
	err := reader.List(ctx, list, client.InNamespace(id.key.Namespace), client.MatchingFields{"metadata.name": id.key.Name})
	for i := range list.Items {
		if item := &list.Items[i]; item.GetName() == id.key.Name {
			return item, item.GetResourceVersion(), err
		}
	}
	return nil, list.GetResourceVersion(), err
}

// controllerOf returns the controller of the object that ref names, or nil. lookups is how many requests it may still make.
func (c *cluster) controllerOf(ctx context.Context, namespace string, ref *metav1.OwnerReference, lookups *int) *metav1.OwnerReference {
	if c == nil {
		return nil
	}
	if known, ok := c.owners.Get(ref.UID); ok {
		return known.(*metav1.OwnerReference)
	}
	if *lookups--; *lookups < 0 {
		return nil
	}
	var controller *metav1.OwnerReference
	id := objectID{schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind), client.ObjectKey{Namespace: namespace, Name: ref.Name}}
	if owner, _, _ := lookUp(ctx, c, id); owner != nil { // A failure costs only a better piece of advice.
		controller = metav1.GetControllerOf(owner)
	}
	c.owners.Add(ref.UID, controller)
	return controller
}
