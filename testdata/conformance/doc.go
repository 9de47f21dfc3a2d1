// Package conformance holds generated comparisons against real API types: all
// of k8s.io/api and the Gateway API, protobuf messages, and types that changed
// after generation. It also has the benchmarks of comparison.
//
// Some tests copy a directory of testdata to _scratch, generate code there, and
// run that directory's tests.
package conformance
