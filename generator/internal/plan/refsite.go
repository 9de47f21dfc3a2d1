package plan

import "slices"

// RefSite is one place where an object names a target.
type RefSite struct {
	Path string
	// When holds the tests that the object must pass to name anything here.
	When []Test
	// Func returns a list for Steps to start at, if it is set. With no steps, it is a list of keys.
	Func  *GoName
	Steps []Step
	// NamespaceFrom is the namespace of a name that has none of its own.
	NamespaceFrom *OuterText

	// The rest starts at the value that Steps leads to. If Part is set, that finds the names in it.
	Part *PodPart
	Name Text
	// Splits says that Name may be namespace/name.
	Splits    bool
	Namespace *Text
	Filters   []RefFilter
}

// OuterText is a string outside a reference.
type OuterText struct {
	Path string
	// After is the number of the site's steps that lead to where Text starts. The last of them is a loop.
	After int
	Text  Text
}

// PodPart is a function that returns the objects of one kind which a Pod template, or a part of one, names.
// Two with the same Type and Kind are the same function.
type PodPart struct {
	// ID holds Type and Kind in one string.
	ID    string
	Type  *Type
	Kind  string
	Sites []RefSite
}

// PodPartsOf returns the functions that some sites call, directly or not, each once and before those that it calls.
func PodPartsOf(sites []RefSite) (parts []*PodPart) {
	var visit func([]RefSite)
	visit = func(sites []RefSite) {
		for _, site := range sites {
			if site.Part != nil && !slices.ContainsFunc(parts, func(part *PodPart) bool { return part.ID == site.Part.ID }) {
				parts = append(parts, site.Part)
				visit(site.Part.Sites)
			}
		}
	}
	visit(sites)
	return parts
}

// Text is a string field, or with no steps the value itself.
type Text struct {
	// Steps may pass pointers, any of which can be nil.
	Steps []Step
	// Optional is set if Steps end at a pointer, and Defined for a type other than string.
	Optional, Defined bool
	// Hidden is set if only reflection can take the steps.
	Hidden bool
	// Default stands in if the field is not set. HasDefault tells an empty default from none.
	Default    string
	HasDefault bool
}

// RefFilter checks a reference's kind, group or apiVersion.
type RefFilter struct {
	Text Text
	// Accepted lists the values that match. For an apiVersion, they are the spellings of its group.
	Accepted     []string
	IsAPIVersion bool
	// AnyCase says that a value matches in upper or lower case.
	AnyCase bool
}

// WithNameKnown returns the site for code that has checked the pointers on the way to the name.
func (s RefSite) WithNameKnown() RefSite {
	checked := s.Name.Steps
	know := func(text Text) Text {
		text.Steps = slices.Clone(text.Steps)
		for i := 0; i < min(len(text.Steps), len(checked)) && text.Steps[i] == checked[i]; i++ {
			text.Steps[i].Known = true
		}
		return text
	}
	s.Name, s.Filters = know(s.Name), slices.Clone(s.Filters)
	if s.Namespace != nil {
		s.Namespace = new(know(*s.Namespace))
	}
	for i, filter := range s.Filters {
		s.Filters[i].Text = know(filter.Text)
	}
	return s
}
