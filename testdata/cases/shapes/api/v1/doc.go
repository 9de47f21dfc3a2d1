// Package v1 holds a type of each shape, and a predicate for each form of path.
// +groupName=shapes.example.com
package v1
