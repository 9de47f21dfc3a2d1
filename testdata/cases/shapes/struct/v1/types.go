// Package v1 is one of several of that name, under a directory named as a keyword.
package v1

// Part has a namesake in my-api/v1.
type Part struct {
	Names []string `json:"names"`
}
