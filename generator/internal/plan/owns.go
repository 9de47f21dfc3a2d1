package plan

import "slices"

// Ownership is a +kube:owns.
type Ownership struct {
	Relation
	// Recorded says that a child may name its owner in a record, and AlwaysRecord that each does.
	AnyOwner, Recorded, AlwaysRecord bool
	// Labelled says that the package's +kube:cache has a label.
	Labelled bool
}

// Chain returns the kinds below the owner, from the one that it creates down to the one that is watched.
func (o *Ownership) Chain() []*Kind {
	return append(slices.Clone(o.Via), o.Rules.Kind)
}
