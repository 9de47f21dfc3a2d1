package plan

// Ownership is a +kube:owns.
type Ownership struct {
	Relation
	AnyOwner, Recorded bool
}
