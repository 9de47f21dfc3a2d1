// This program uses the output, as an operator does.
package main

import (
	"fmt"

	"example.com/conformance/_scratch/dropped/api"
	"example.com/conformance/_scratch/dropped/api/watches"
	"example.com/conformance/_scratch/dropped/dependency"
)

func main() {
	fmt.Print(watches.ProbePredicate().Changes(&api.Probe{}, &api.Probe{Status: dependency.Status{Addresses: []string{"a"}}}))
}
