// Package plan describes, as plain data, the code of one output package. It is
// what analysis hands to emission: everything in it is checked, and nothing in
// it refers to a marker's syntax or to go/types.
package plan

// Package is one output package.
type Package struct {
	Name string
	// Sources lists the import paths of the packages whose markers it serves.
	Sources  []string
	Subjects []*Subject
	Kinds    []*Kind
	Helpers  []*Helper
	// Imports maps the path of each package that the plan names to that package's name.
	Imports map[string]string
	// Layouts spells each struct that a Guard covers, as the support code's layoutOf does.
	Layouts []string
}

// Kind is a Kubernetes object type.
type Kind struct {
	Type *Type
	// List is nil unless the kind is listed.
	List *Type
	Name string
	// Version is empty if the group is unknown.
	Group, Version string
	Plural         string
	Namespaced     bool
}

// Subject is a kind, and what its markers ask for.
type Subject struct {
	Name       string
	Kind       *Kind
	Controller *Controller
	Predicates []*Predicate
	Normalizer *Func
	Owns       []*Ownership
	Refs       []*Reference
	Indexes    []*Index
}

// Func is an exported function, and the markers to quote above it.
type Func struct {
	Name   string
	Quotes []Quote
}

// Quote is a marker's text.
type Quote struct {
	Text string
	// Field is the Go field that carries the marker, as Type.Field, if one does.
	Field string
}

// Predicate is a +kube:predicate.
type Predicate struct {
	Func
	Rules *Rules
}

// Rules decides which events of a kind pass.
type Rules struct {
	Kind                *Kind
	Only, When, Becomes []Test
	Skip                []string
	DropDeletes         bool

	IgnoreFinalizers, IgnoreOwnerReferences bool

	// Watched and Ignored are the paths as the user would name them.
	Watched, Ignored []string
	// Lines compares them. It is unused if Watched is empty.
	Lines []Line
	// Guard is nil if no type can go stale.
	Guard *Guard
}

// Ownership is a +kube:owns.
type Ownership struct {
	Func
	Via                []*Kind
	Child              *Rules
	AnyOwner, Recorded bool
}

// Reference is the +kube:ref markers of one name.
type Reference struct {
	Func
	Index        string
	Target       *Rules
	MetadataOnly bool
	Sites        []RefSite
}

// Index is the +kube:index markers of one name.
type Index struct {
	Func
	Index string
	Parts []IndexPart
}

// IndexPart is one place where an object holds keys.
type IndexPart struct {
	Path      string
	Steps     []Step
	Key       Scalar
	When      []Test
	KeepEmpty bool
}

// Controller is a +kube:controller.
type Controller struct {
	Func
	Primary *Predicate
	// RBAC lists the kinds to write rules for.
	RBAC []*Kind
}
