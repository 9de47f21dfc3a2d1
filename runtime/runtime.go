// Package runtime is the root of the code that predicate-gen's output calls.
//
// Output imports the packages below this one if its go.mod requires this module, and
// otherwise has a copy of those that it needs. Use them through the names in your output
// package: their own names change whenever the generator needs that.
//
// A package imports only those in the lines above its own:
//
//	object, shape, equal, rawjson    what an object is, and when two values are the same
//	refname, quantity                the parts of a reference; amounts
//	deep, match                      comparisons of Kubernetes' own structs, and rare ones
//	filter, normalize, index         predicates, normalizers and indexes
//	relation, hash, observe          what all relations share; hashes; the wrapped client
//	whole, split                     reads of a kind that is watched as metadata, also in another cache
//	owns, ref, selects, controller   one package for each marker
//	via, recorded                    what only some arguments of owns need
//	namedby, reads, audit, cacheplan markers that build on ref, on a controller, or on owns
//
// The code must build with Go 1.22 and controller-runtime v0.19.
package runtime

// IfUndefinedGoGetTheRuntimeOfYourPredicateGenAndRegenerateV1 is named by all output that
// imports this module. Its number changes whenever older or newer output would not fit.
const IfUndefinedGoGetTheRuntimeOfYourPredicateGenAndRegenerateV1 = true
