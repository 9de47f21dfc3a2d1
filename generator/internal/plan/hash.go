package plan

// Hasher is a +kube:hash.
type Hasher struct {
	Func
	// Hashed and Ignored are the paths as the user would name them. Hashed is nil for the default.
	Hashed, Ignored []string
	Overlooked      []Overlooked
	// OfStruct says that the subject is no kind, so that the default covers all of it.
	OfStruct bool
	// NeedsKey says that the hash covers a Secret's data, and must not be computed without a key.
	NeedsKey bool

	Object  HashRule
	Markers []MarkedStruct
}

// HashRule says what counts of one value. With the zero rule, all of it does, except where a field marker says otherwise.
type HashRule struct {
	// Name picks the value in a struct or a map. It is a JSON name, a key, or a prefix of keys and a *.
	Name string
	// Where and Is pick the items of a list whose field Where has the value Is. Without them, the rule is about all items.
	Where, Is string

	Ignored, Unordered bool
	// Only says that nothing counts but Parts.
	Only bool
	// WithKey says that a map's key counts even if no path is present in its value.
	WithKey bool

	// Parts holds the rules for fields, entries or items. One that names a field overrules its +kube:ignore.
	Parts []HashRule
	// Except holds rules that replace this one for some of its items. The first that matches applies.
	Except []HashRule
}

// TakesAll reports whether the rule changes nothing about the value that it picks.
func (r HashRule) TakesAll() bool {
	return !r.Ignored && !r.Unordered && !r.Only && r.Parts == nil && r.Except == nil
}

// MarkedStruct is a struct that has fields with +kube:ignore or +kube:unordered.
type MarkedStruct struct {
	Name StructName
	// Fields has a rule for each such field.
	Fields []HashRule
}

// StructName is the name by which the runtime knows a struct.
type StructName struct {
	// Type is the struct, or the named type in which an anonymous one stands.
	// It is nil if that cannot be spelled, and then Text starts with its import path and name.
	Type *Type
	// Text holds the JSON names that lead on to an anonymous struct, each after a dot.
	Text string
}
