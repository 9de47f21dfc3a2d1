// Package markers defines the +kube: marker language: the markers and their
// arguments, the grammar of paths, tests and type names, and the reference text.
//
// It knows nothing of Go types or files. Its errors carry an offset into the
// text that was parsed, from which the caller makes a position.
package markers
