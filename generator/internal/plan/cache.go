package plan

// Cache is a +kube:cache.
type Cache struct {
	Func
	Key, Value string
	// Kinds lists each kind that the output watches, sorted by name.
	Kinds      []*CachedKind
	Ownerships []*Ownership
	Templates  []LabelledTemplate
}

// CachedKind says how the manager's cache holds one kind.
type CachedKind struct {
	*Kind
	// Whole is nil for a kind that is cached by the label.
	Whole        *WholeReason
	MetadataOnly bool
}

// WholeReason is why each object of a kind is cached.
type WholeReason struct {
	// Marker is the marker that needs them, such as +kube:ref, and Func is what it generates.
	Marker string
	Func   *Func
	// Note is a further clause in plain text, or "".
	Note string
}

// LabelledTemplate is a template in an owner's child, from which objects are made that are cached by the label.
type LabelledTemplate struct {
	Owner, Child, Made *Kind
	// Path is the template's JSON path in the child, and Fields the Go fields that lead to it.
	Path   string
	Fields []string
}
