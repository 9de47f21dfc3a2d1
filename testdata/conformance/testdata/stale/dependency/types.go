// Package dependency stands for a module that is upgraded after generation.
package dependency

// Template gains a field that == cannot compare.
type Template struct {
	Name string `json:"name"`
	// later: Added []string `json:"added"`
}
