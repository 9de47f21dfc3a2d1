package plan

import "strings"

// Type is a Go type that the output package can spell.
type Type struct {
	Form TypeForm
	// ImportPath is empty for a predeclared type.
	ImportPath, Name string
	Args             []*Type
	Key, Elem        *Type
	Len              int64
}

// TypeForm says how a type is spelled.
type TypeForm int

// The forms of type.
const (
	NamedType TypeForm = iota
	PointerType
	SliceType
	ArrayType
	MapType
)

// Scalar says how a value is compared with a literal, or made into a key.
type Scalar int

// The scalars. NotScalar is every other type.
const (
	NotScalar Scalar = iota
	String
	// DefinedString is a type such as corev1.PodPhase.
	DefinedString
	Bool
	DefinedBool
	Int
	Uint
	Float32
	Float64
	Bytes
	IntOrString
	Quantity
	Duration
)

// IsString reports whether s is a string of any type.
func (s Scalar) IsString() bool {
	return s == String || s == DefinedString
}

// IsBool reports whether s is a boolean of any type.
func (s Scalar) IsBool() bool {
	return s == Bool || s == DefinedBool
}

// IsKubernetesPackage reports whether an import path is that of Kubernetes' own API types, which carry no marker of ours.
func IsKubernetesPackage(importPath string) bool {
	return strings.HasPrefix(importPath, "k8s.io/api/") || strings.HasPrefix(importPath, "k8s.io/apimachinery/")
}
