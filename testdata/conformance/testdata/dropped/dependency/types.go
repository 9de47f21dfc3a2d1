// Package dependency stands for a module whose next version has lost a field.
package dependency

// Status holds a slice, so it has to be compared field by field.
type Status struct {
	Addresses []string `json:"addresses"`
	Retired   []string `json:"retired"` // dropped later
}
