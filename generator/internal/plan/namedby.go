package plan

// Naming is the +kube:namedBy markers of one name. Its sites are in the other kind, and name the subject.
type Naming struct {
	Reference
	// InMetadata says that the names depend only on the other kind's metadata.
	InMetadata bool
}
