package plan

// Step is one move from a value towards the values inside it.
type Step struct {
	Kind StepKind
	// Name is a Go field's name, a map's key, or a prefix of keys.
	Name string
	// Var is a name for the item of a loop.
	Var string
	// Match selects the items of a StepSelect.
	Match *Test
	// Known says that the code around has checked that this step can be taken.
	Known bool
}

// StepKind says what a step does.
type StepKind int

// The kinds of step. The first three lead to one value at most, and the others to any number.
const (
	StepField StepKind = iota
	StepDeref
	StepKey
	StepEach
	StepPrefix
	StepSelect
	// StepKeys leads to a map's keys.
	StepKeys
)

// Test is a condition on the values that its steps lead to. It holds if any
// passes, or when negated if none does.
type Test struct {
	// Text is the test as a user writes it. Words says in a sentence that it holds, and Opposite that it fails.
	Text, Words, Opposite string
	InMetadata            bool
	// MeetsBulk says that the test reads what a cache plan drops from metadata. It is no part of an index's name.
	MeetsBulk bool `json:"-"`
	Steps     []Step
	Negated   bool
	Check     Check
	// Scalar and Values serve CheckEquals. A value is in its canonical spelling, and a Duration in nanoseconds.
	Scalar Scalar
	Values []string
}

// Check is what a test asks of one value.
type Check int

// The checks. All but the first two ask that the value is not zero, each for its kind of type.
const (
	CheckPresent Check = iota
	CheckEquals
	CheckTrue
	CheckNotEmptyString
	CheckNotZeroNumber
	CheckNotZeroIntOrString
	CheckHasItems
	// CheckNotIsZero calls the value's IsZero method.
	CheckNotIsZero
	CheckNotEmptyValue
)
