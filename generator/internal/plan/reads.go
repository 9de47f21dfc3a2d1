package plan

// Reading is a +kube:reads.
type Reading struct {
	Relation
}
