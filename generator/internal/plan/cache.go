package plan

// Cache is a +kube:cache.
type Cache struct {
	Func
	// Key and Value are empty if the marker has no label.
	Key, Value string
	// Kinds lists each kind that the output watches or that except= names, sorted by name.
	Kinds []*CachedKind
	// Adopted lists the ownerships whose direct children Adopt labels.
	Adopted []*Ownership
}

// CachedKind says how the manager's cache holds one kind.
type CachedKind struct {
	*Kind
	// WholeFor is nil for a kind that is not needed whole.
	WholeFor *WholeReason
	// Strict says that only the objects with the label are cached, and Inherited
	// that Kubernetes creates them, with the labels of a child or of its template.
	Strict, Inherited bool
	// AsMetadata and AsObjects say in which forms relations watch the kind.
	AsMetadata, AsObjects bool
	// AllMetadata says that a relation compares or tests the parts of the metadata that the plan would drop.
	AllMetadata bool
}

// WholeReason is why each object of a kind is cached whole.
type WholeReason struct {
	// Marker is the marker that needs them, such as +kube:index, and Func is what it generates. Func is nil for except=.
	Marker string
	Func   *Func
}
