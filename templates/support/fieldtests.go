package support

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fieldTest is one test of only=, when= or becomes=.
type fieldTest[T client.Object] struct {
	// inMetadata says that the test can be asked of a metadata-only object.
	inMetadata bool
	holds      func(T) bool
}

// fieldTests holds if all of its tests do.
type fieldTests[T client.Object] []fieldTest[T]

func (tests fieldTests[T]) hold(obj T, metadataOnly bool) bool {
	for _, test := range tests {
		if (test.inMetadata || !metadataOnly) && !test.holds(obj) {
			return false
		}
	}
	return true
}

// became reports whether the tests went from false to true. A test that cannot
// be asked of metadata-only objects may have.
func (tests fieldTests[T]) became(before, after T, metadataOnly bool) bool {
	if len(tests) == 0 || !tests.hold(after, metadataOnly) {
		return false
	}
	if metadataOnly && slices.ContainsFunc(tests, func(test fieldTest[T]) bool { return !test.inMetadata }) {
		return true
	}
	return !tests.hold(before, metadataOnly)
}
