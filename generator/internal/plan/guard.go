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

// Guard says what to compare by reflection if a type changes after generation.
type Guard struct {
	Watched []WatchedValue
	// TopLevel lists the object's Go fields, if any that it gains are watched.
	TopLevel   []string
	WithStatus bool
}

// WatchedValue is a JSON path, and the Go fields that lead to it.
type WatchedValue struct {
	Path, Selector string
}
