// Package v1 is one of several of that name, under a directory whose name is no identifier.
package v1

// Part has a namesake in struct/v1.
type Part struct {
	Sizes []int `json:"sizes"`
}
