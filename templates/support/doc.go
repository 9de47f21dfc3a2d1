// Package support is the fixed part of predicate-gen's output, kept as real Go
// so that it can be compiled, tested and linted. Nothing imports it: the
// generator copies whole files into the user's package.
//
// A package gets each file that declares a name which its generated code uses.
// A file names the other files that it needs in one line below its package clause:
//
//	//support:needs event queue
//
// Code here must build with Go 1.22 and controller-runtime v0.19. It shares a
// package with the user's code. A name that the user declares is renamed in our
// copy, but an import or a builtin cannot be. So top-level names avoid those of
// common packages, and the code uses neither max nor clear.
package support
