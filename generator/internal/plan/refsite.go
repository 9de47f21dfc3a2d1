package plan

// RefSite is one place where an object names a target.
type RefSite struct {
	Path  string
	Steps []Step
	// The rest starts at the value that Steps leads to.
	Name      Text
	Namespace *Text
	Filters   []RefFilter
}

// Text is a string field, or with no steps the value itself.
type Text struct {
	Steps []Step
	// Optional is set for a pointer, and Defined for a type other than string.
	Optional, Defined bool
	// Default stands in if the field is not set. HasDefault tells an empty default from none.
	Default    string
	HasDefault bool
}

// RefFilter checks a reference's kind, group or apiVersion.
type RefFilter struct {
	Text Text
	// Accepted lists the values that match. For an apiVersion, it holds only the group.
	Accepted     []string
	IsAPIVersion bool
}
