package markers

import (
	"slices"
	"strconv"
)

// argument describes one field of a marker's schema.
type argument struct {
	field string
	holds content
	help  string
	// example is a value, as it is written after the =.
	example string

	// name is what users write. definitions fills it in.
	name string
}

// content says what an argument's value is, or each item of its list.
type content int

const (
	// plainText mentions no Go declaration: it is a name, a keyword or a boolean.
	plainText content = iota + 1
	// goName is a type, a function or a constant, written as ParseTypeName reads it.
	goName
	fieldPath
	fieldTest
)

// goNames returns the Go declarations that a value mentions. It leaves out any that do not parse.
func (c content) goNames(value string) []TypeName {
	switch c {
	case goName:
		if name, err := ParseTypeName(value); err == nil {
			return []TypeName{name}
		}
	case fieldPath, fieldTest:
		return constantsIn(value)
	}
	return nil
}

func forArgument() argument {
	return argument{
		field: "For", holds: goName, example: "core/v1.Secret",
		help: "The subject of a package-level marker. Use it for a type that you cannot put a marker on.",
	}
}

func ignoreArgument() argument {
	return argument{field: "Ignore", holds: fieldPath, example: "{spec.replicas,status}", help: "Paths whose changes do not count."}
}

func everyUpdateArgument() argument {
	return argument{
		field: "EveryUpdate", holds: plainText, example: "true",
		help: "Passes every update, as a watch without a predicate does. No comparison is generated, so the output does not depend on the type's fields.",
	}
}

// Takes reports whether this kind of marker has an argument of that name.
func (m *Marker) Takes(arg string) bool {
	def, _ := definitionOf(m.Name)
	return slices.Contains(def.argNames(), arg)
}

// For returns the marker's for= argument, or "" if it has none.
func (m *Marker) For() string {
	if !m.Has("for") {
		return ""
	}
	return m.values["for"][0].unquoted()
}

// TypeNames returns the Go declarations that the marker's arguments mention,
// which the caller has to load. It leaves out any that do not parse.
func (m *Marker) TypeNames() (names []TypeName) {
	def, _ := definitionOf(m.Name)
	for _, arg := range def.arguments {
		for _, value := range m.values[arg.name] {
			names = append(names, arg.holds.goNames(value.unquoted())...)
		}
	}
	return names
}

func (s span) unquoted() string {
	if text, err := strconv.Unquote(s.text); err == nil && isQuote(s.text[0]) {
		return text
	}
	return s.text
}
