package plan

// Line compares one watched path, or holds the lines of a struct that may be absent.
type Line struct {
	Path string
	// Compare takes the two objects.
	Compare *Helper
	// Present leads to the struct whose fields Inner compares.
	Present []Step
	Inner   []Line
}

// Guard says what to compare by reflection if a type gains a field after generation.
type Guard struct {
	// Layouts is the one table of the package, which all its guards share.
	Layouts Layouts
	// ByLine holds the keys in Layouts of the structs that have a Line for each field. It is shared too.
	ByLine  map[string]bool
	Watched []WatchedValue
	// NewFields says that a top-level field that the object gains is watched, and NewStatus that a status is too.
	NewFields, NewStatus bool
}

// Layouts holds the Go names of each struct's API fields, or nil for a struct that is compared as a whole.
//
// The key is the struct's import path and name. An anonymous struct goes by where it stands, as in
// example.com/api.Widget.Spec, or by the name of its list or map type.
type Layouts map[string][]string

// WatchedValue is a JSON path, and the Go fields that lead to it.
type WatchedValue struct {
	Path   string
	Fields []string
}
