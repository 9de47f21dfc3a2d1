package support

//support:needs kind

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// isOutsideCache reports whether a read failed because the cache leaves out its namespace.
// controller-runtime has no error type for this.
func isOutsideCache(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unknown namespace for the cache")
}

// impossibleName is one that no object can have. A client refuses it without asking the API server.
const impossibleName = "predicate-gen/is-this-cached"

// readsFromCache reports whether a reader answers for a kind from a cache. The
// manager's client may do so for some kinds and not for others, and only its answers tell.
func readsFromCache(ctx context.Context, reader client.Reader, kind *objectKind, namespace string) bool {
	err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: impossibleName}, kind.newObject())
	// A cache names the kind that it lacks. The API server and a fake client name the resource.
	if details := notFoundDetails(err); details != nil {
		return details.Kind == kind.gvk.Kind
	}
	return isOutsideCache(err) || errors.As(err, new(*cache.ErrCacheNotStarted)) || errors.As(err, new(*cache.ErrResourceNotCached))
}

// notFoundDetails tells "no such object" from "no such resource", and returns nil for the
// second. That is a 404 too, and comes for a live object whose version is no longer served.
func notFoundDetails(err error) *metav1.StatusDetails {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) || !errors.As(err, &status) {
		return nil
	}
	return status.Status().Details
}
