package plan

import (
	"cmp"
	"slices"
)

// GoName is a function or a constant that a marker names.
type GoName struct {
	ImportPath, Name string
	// InOutput says that a file of the user's declares it in the output package.
	InOutput bool
}

// Constants is the Go constants whose values the plan holds. It generates no function.
type Constants struct {
	Func
	// All is sorted by import path and name.
	All []Constant
}

// Constant is one $Name.
type Constant struct {
	GoName
	// Value is a Go literal, which is rounded to a float64 if IsFloat is set. Words is the value for a reader.
	Value, Words string
	IsFloat      bool
	// Checked says that the output can name the constant, and so can check its value.
	Checked bool
}

// Add adds a constant, unless it is there.
func (c *Constants) Add(constant Constant) {
	at, found := slices.BinarySearchFunc(c.All, constant, func(a, b Constant) int {
		return cmp.Or(cmp.Compare(a.ImportPath, b.ImportPath), cmp.Compare(a.Name, b.Name))
	})
	if !found {
		c.All = slices.Insert(c.All, at, constant)
	}
}
