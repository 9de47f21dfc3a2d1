package plan

import "slices"

// Ownership is a +kube:owns.
type Ownership struct {
	Relation
	AnyOwner, Recorded bool
	// Labelled says that the package's +kube:cache has a label.
	Labelled bool
}

// Chain returns the kinds below the owner, from the one that it creates down to the one that is watched.
func (o *Ownership) Chain() []*Kind {
	return append(slices.Clone(o.Via), o.Rules.Kind)
}
