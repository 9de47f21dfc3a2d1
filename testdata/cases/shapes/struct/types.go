// Package structs lives in a directory named as a keyword.
package structs

// Part has namesakes in other packages.
type Part struct {
	Flags []bool `json:"flags"`
}
