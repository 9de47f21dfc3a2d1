// Package shapes tests what generated comparisons count as a change, for each
// shape of type and each form of path.
package shapes
