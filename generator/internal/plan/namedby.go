package plan

// Naming is the +kube:namedBy markers of one name. Its sites are in the other kind, and name the subject.
type Naming struct {
	Reference
}
