package conformance_test

import "testing"

// TestImpliedGeneration checks that fields=* does not pass, for its generation, a write that is left out.
func TestImpliedGeneration(t *testing.T) {
	t.Parallel()
	dir := newScratch(t, "generation")
	generate(t, dir, "./api")
	runTests(t, dir)
}
