package plan

// Watcher is a feature that filters the events of a kind.
type Watcher interface {
	Feature
	EventRules() *Rules
}

// Rules decides which events of a kind pass.
type Rules struct {
	// Marker is the text of the marker that Audit would have the user widen. It is empty if no update is dropped as unchanged.
	Marker string

	Kind                *Kind
	Unstructured        bool
	Only, When, Becomes []Test
	Skip                []string
	DropDeletes         bool

	IgnoreFinalizers, IgnoreOwnerReferences bool

	// EveryUpdate passes each update, and leaves Lines and Guard empty. Watched is then ["*"] for a
	// relation without fields or ignore, whose changed paths are found at run time, and nil for everyUpdate=true.
	EveryUpdate bool
	// Generation passes a new metadata.generation. Status is set if a write to the
	// status may raise the generation too, and names the Go fields that lead to it.
	Generation bool
	Status     []string
	// Targets lists the references that pass an update when they name other objects.
	Targets []Targets

	// Watched and Ignored are the paths as the user would name them.
	Watched, Ignored []string
	Overlooked       []Overlooked
	// ComparesBulk says that a watched path meets what a cache plan drops from metadata.
	ComparesBulk bool
	// Lines compares them.
	Lines []Line
	// Guard is nil if no type can go stale.
	Guard *Guard
}

// Targets is where an object names others, and the function whose Targets method returns them.
type Targets struct {
	Paths []string
	Of    *Func
}

// Overlooked is a change under a watched path that does not count.
type Overlooked struct {
	// Path is only the field's name if AtAnyDepth is set.
	Path       string
	AtAnyDepth bool
	How        Overlooking
	// Func is the name in a +kube:compare.
	Func string
}

// Overlooking says which changes of a field do not count.
type Overlooking int

// The ways of +kube:ignore, +kube:unordered and +kube:compare.
const (
	OverlookedField Overlooking = iota
	OverlookedOrder
	OverlookedByFunc
)
