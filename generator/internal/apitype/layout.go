package apitype

import (
	"go/types"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Layouts collects the fields of structs. Generated code checks its types against
// them at run time, so the names must be those of LayoutName in the runtime's package shape.
type Layouts struct {
	Model *Model
	// Spelled is the table so far.
	Spelled plan.Layouts
	// ByLine holds the names that MarkByLine was given.
	ByLine map[string]bool

	seen map[*Type]bool
}

// Add lists all structs inside the value that some fields lead to from an
// object. t is that value's type. It reports whether one can gain a field unnoticed.
func (l *Layouts) Add(object *Type, fields []string, t *Type) bool {
	if !slices.ContainsFunc(t.Reachable(), func(inner *Type) bool { return inner.Kind == Struct }) {
		return false
	}
	l.add(t, qualifiedName(object.Go)+"."+strings.Join(fields, "."))
	return true
}

// AddTopLevel lists an object and the structs that are inline in it, but not the types of their fields.
func (l *Layouts) AddTopLevel(object *Type) {
	seen := map[*Type]bool{}
	var add func(t *Type, place string)
	add = func(t *Type, place string) {
		structType, isStruct := t.Go.Underlying().(*types.Struct)
		if !isStruct || seen[t] {
			return
		}
		seen[t] = true
		name := layoutName(t, place)
		l.addRow(t, name)
		l.MarkByLine(t)
		for _, field := range ownFields(structType) {
			if field.isInline() {
				add(l.Model.Of(derefGo(field.Type())), name+"."+field.Name())
			}
		}
	}
	add(object, "")
}

// MarkByLine notes that each field of a struct is compared in a line of its own.
func (l *Layouts) MarkByLine(t *Type) {
	l.ByLine[qualifiedName(t.Go)] = true
}

// layoutName returns a type's key in the table. place is the key for a type without a name.
func layoutName(t *Type, place string) string {
	if name := qualifiedName(t.Go); name != "" {
		return name
	}
	return place
}

func (l *Layouts) add(t *Type, place string) {
	if l.seen[t] {
		return
	}
	if l.seen == nil {
		l.seen = map[*Type]bool{}
	}
	// A type without a name gets a row for each place where it stands.
	l.seen[t] = qualifiedName(t.Go) != ""
	name := layoutName(t, place)
	if t.Elem != nil {
		l.add(t.Elem, name)
	} else if _, isStruct := t.Go.Underlying().(*types.Struct); isStruct {
		for _, field := range l.addRow(t, name) {
			l.add(l.Model.Of(field.Type()), name+"."+field.Name())
		}
	}
}

// addRow lists one struct, and returns the fields that it listed.
func (l *Layouts) addRow(t *Type, name string) []ownField {
	if l.Spelled == nil {
		l.Spelled = plan.Layouts{}
	}
	if t.Kind == Leaf {
		l.Spelled[name] = nil
		return nil
	}
	// The instances of a generic type share a row.
	row, fields := append([]string{}, l.Spelled[name]...), ownFields(t.Go.Underlying().(*types.Struct))
	known := len(row)
	for _, field := range fields {
		if !slices.Contains(row[:known], field.Name()) {
			row = append(row, field.Name())
		}
	}
	l.Spelled[name] = row
	return fields
}
