package plan

// Comparison says how two values of one type are found equal. It is one of the types in this file.
type Comparison interface{ isComparison() }

// Whole compares two values in one fixed way.
type Whole int

// The fixed ways to compare.
const (
	// Unwatched finds all values equal.
	Unwatched Whole = iota
	// Identical is ==.
	Identical
	ByFloat
	ByBytes
	ByQuantity
	// ByQuantities compares a map of quantities.
	ByQuantities
	// ByTime compares a time.Time, and ByMetaTime a metav1.Time or MicroTime.
	ByTime
	ByMetaTime
	ByRawJSON
	ByRawExtension
	ByBigInt
	ByProto
	ByReflection
)

// Custom calls a user's func(a, b T) bool.
type Custom struct {
	ImportPath, Name string
}

// Helper is a generated function that takes two pointers to Type. As a
// Comparison, it is a call of that function.
type Helper struct {
	Type *Type
	// Variant tells the helper from others of its type, in a name. It is empty for the one that compares everything.
	Variant string
	// Path is the part that is compared, if not all is.
	Path string
	// Parts lists the paths under Path that are compared together, if not all of it is.
	Parts []string
	// Ignored and Unordered list the paths that get that treatment.
	Ignored, Unordered []string
	Body               Comparison
}

// All holds if each of its comparisons does. It is never empty.
type All []Comparison

// At compares the values that fields, pointers and keys lead to. Two absent values are equal.
type At struct {
	Steps []Step
	Then  Comparison
}

// Pointer compares what two pointers point at.
type Pointer struct {
	Elem Comparison
	Type *Type
}

// List compares slices or arrays.
type List struct {
	Elem Comparison
	// Type is the items' type, or nil if it cannot be spelled. Then the list is compared in order and in full.
	Type    *Type
	IsArray bool
	// Only items that pass all of Filter count.
	Filter    []Test
	Unordered *Hash
}

// Hash says how the items of an unordered list are bucketed, by the names of Go fields.
type Hash struct {
	// Keys identify an item. Without any, all fields but Skipped are hashed.
	Keys, Skipped []string
}

// Switch compares two list items by the first case that both match.
type Switch struct {
	Cases   []Case
	Default Comparison
}

// Case is a comparison for some items.
type Case struct {
	Match Test
	Then  Comparison
}

// Map compares the entries whose keys start with Prefix and match no pattern in Except.
type Map struct {
	Elem Comparison
	// Type is the values' type, or nil if it cannot be spelled.
	Type, KeyType *Type
	Prefix        string
	Except        []string
}

func (Whole) isComparison()   {}
func (Custom) isComparison()  {}
func (*Helper) isComparison() {}
func (All) isComparison()     {}
func (At) isComparison()      {}
func (Pointer) isComparison() {}
func (List) isComparison()    {}
func (Switch) isComparison()  {}
func (Map) isComparison()     {}
