package plan

import "slices"

// Ownership is a +kube:owns.
type Ownership struct {
	Relation
	// Recorded says that a child may name its owner in a record, and AlwaysRecord that each does.
	AnyOwner, Recorded, AlwaysRecord bool
	// Cache is the package's +kube:cache, if it has one.
	Cache *Cache
}

// Chain returns the kinds below the owner, from the one that it creates down to the one that is watched.
func (o *Ownership) Chain() []*Kind {
	return append(slices.Clone(o.Via), o.Rules.Kind)
}
