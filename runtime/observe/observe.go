// Package observe wraps a client, so that +kube:reads and Audit see what Reconcile does with it.
package observe

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Reads is a reader that shows an observer each read, and passes it on.
type Reads interface {
	client.Reader
	// GetPart is called with the read of one of obj's subresources, and runs it.
	GetPart(ctx context.Context, obj client.Object, get func() error) error
}

// Reader returns reads in place of inner. If that is a cache, the result can still be told from a live reader.
func Reader(inner client.Reader, reads Reads) client.Reader {
	if informers, isCache := inner.(cache.Informers); isCache {
		return struct {
			client.Reader
			cache.Informers
		}{reads, informers}
	}
	return reads
}

// Client returns inner, with its reads going through reads.
func Client(inner client.Client, reads Reads) client.Client {
	return &readingClient{inner, reads}
}

type readingClient struct {
	client.Client
	reads Reads
}

func (c *readingClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.reads.Get(ctx, key, obj, opts...)
}

func (c *readingClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	return c.reads.List(ctx, list, opts...)
}

func (c *readingClient) SubResource(name string) client.SubResourceClient {
	return readingSubResource{c.Client.SubResource(name), c.reads}
}

type readingSubResource struct {
	client.SubResourceClient
	reads Reads
}

func (s readingSubResource) Get(ctx context.Context, obj, subResource client.Object, opts ...client.SubResourceGetOption) error {
	return s.reads.GetPart(ctx, obj, func() error { return s.SubResourceClient.Get(ctx, obj, subResource, opts...) })
}
