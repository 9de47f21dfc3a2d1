// Package support is the fixed part of predicate-gen's output, kept as real Go
// so that it can be compiled, tested and linted. Nothing imports it: the
// generator copies the declarations that a package's markers need.
//
// Code here must build with Go 1.22 and controller-runtime v0.19. Its
// top-level names share a package with the user's code, so they avoid the
// names of common imports and variables.
package support
