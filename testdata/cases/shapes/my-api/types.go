// Package myapi lives in a directory whose name is no identifier.
package myapi

import (
	"strings"

	"example.com/cases/shapes/my-api/internal/hidden"
)

// Closed has fields whose types another package cannot name.
type Closed struct {
	Internal  hidden.Part            `json:"internal"`
	Internals []hidden.Part          `json:"internals"`
	ByName    map[string]hidden.Part `json:"byName"`
	Private   *private               `json:"private"`
	Privates  []private              `json:"privates"`
}

type private struct {
	Names []string `json:"names"`
}

// Endpoint has field markers that count in the packages that use it.
type Endpoint struct {
	// +kube:compare=SameHost
	Host string `json:"host"`
	// +kube:unordered
	Ports []int `json:"ports"`
	// +kube:ignore
	Note string `json:"note"`
}

// SameHost compares host names, in which case does not count.
func SameHost(a, b string) bool {
	return strings.EqualFold(a, b)
}
