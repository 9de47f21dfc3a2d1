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
	// Features holds what the markers without a subject ask for.
	Features []Feature
	Kinds    []*Kind
	Helpers  []*Helper
	// Imports maps the path of each package that the plan names to that package's name.
	Imports map[string]string
}

// Kind is a Kubernetes object type, or a struct that is only hashed. Package.Kinds lists only the former.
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
	// Name starts the names of its functions.
	Name string
	// Renamed says that Name has a prefix or comes from as=, so other subjects may have a kind of the same name.
	Renamed bool
	Kind    *Kind
	// Unstructured says that its controllers watch it in that form, so its indexes are on that form too.
	Unstructured bool
	// Features is in the order of the output.
	Features []Feature
}

// Feature is what a marker generates: a pointer to a struct that embeds Func.
type Feature interface{ Function() *Func }

// FeaturesOf returns those of a subject's features that are an F.
func FeaturesOf[F Feature](s *Subject) (found []F) {
	for _, feature := range s.Features {
		if f, ok := feature.(F); ok {
			found = append(found, f)
		}
	}
	return found
}

// Func is an exported function, and the markers to quote above it. Analysis
// chooses the names last, so one feature refers to another by pointer.
type Func struct {
	Name   string
	Quotes []Quote
}

// Function implements Feature.
func (f *Func) Function() *Func { return f }

// Quote is a marker's text.
type Quote struct {
	Text string
	// Field is the Go field that carries the marker, as Type.Field, if one does.
	Field string
}

// Flag turns on a bool in the runtime. An argument that needs no more than
// that has no code of its own in this package, in emit or in report.
type Flag struct {
	// Field is the name of the bool.
	Field string
	// Words is a sentence in plain text for the function's comment and the report.
	Words string
}
