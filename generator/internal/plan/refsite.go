package plan

import "slices"

// RefSite is one place where an object names a target.
type RefSite struct {
	Path  string
	Steps []Step
	// The rest starts at the value that Steps leads to.
	Name      Text
	Namespace *Text
	Filters   []RefFilter
}

// Text is a string field, or with no steps the value itself.
type Text struct {
	// Steps may pass pointers, any of which can be nil.
	Steps []Step
	// Optional is set if Steps end at a pointer, and Defined for a type other than string.
	Optional, Defined bool
	// Hidden is set if only reflection can take the steps. It stays out of the index names of other references.
	Hidden bool `json:",omitempty"`
	// Default stands in if the field is not set. HasDefault tells an empty default from none.
	Default    string
	HasDefault bool
}

// RefFilter checks a reference's kind, group or apiVersion.
type RefFilter struct {
	Text Text
	// Accepted lists the values that match. For an apiVersion, it holds only the group.
	Accepted     []string
	IsAPIVersion bool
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
