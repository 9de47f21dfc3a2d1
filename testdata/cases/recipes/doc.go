// Package recipes holds the code of docs/recipes.md: common watches as they are
// written by hand, and as they are written with markers.
package recipes
