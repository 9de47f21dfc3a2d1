package object

import "context"

// metadataKey has no name and only exported fields, so it is the same type in each copy of the runtime.
type metadataKey = struct{ PredicateGenMetadataSuffices struct{} }

// WithMetadataSufficing returns a context that tells a cache plan whether the watch, index or
// read that gets it needs only metadata, although it asks for the typed form. Other caches ignore it.
func WithMetadataSufficing(ctx context.Context, suffices bool) context.Context {
	return context.WithValue(ctx, metadataKey{}, suffices)
}

// MetadataSuffices returns what WithMetadataSufficing said, or else false.
func MetadataSuffices(ctx context.Context) bool {
	return ctx.Value(metadataKey{}) == true
}
