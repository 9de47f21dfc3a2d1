// Package hidden holds a type that the generated code may not import.
package hidden

// Part is reached through myapi.Closed.
type Part struct {
	Names []string `json:"names"`
}
