package apitype

import (
	"go/types"
	"strings"
)

// Layouts collects the layouts of structs, which generated code holds against
// its types at run time. Their spelling mirrors layoutOf in templates/support.
type Layouts struct {
	Model *Model
	// Spelled is the set of layouts.
	Spelled map[string]bool

	seen map[*Type]bool
}

// Add collects the layouts of all structs inside t, and reports whether t is or holds one that can go stale.
func (l *Layouts) Add(t *Type) bool {
	if l.seen == nil {
		l.seen, l.Spelled = map[*Type]bool{}, map[string]bool{}
	}
	for _, inner := range t.Reachable() {
		if inner.Kind == Struct {
			l.add(t)
			return true
		}
	}
	return false
}

// AddPlace lists a watched anonymous struct under the selector that leads to it
// from an object, since with a new field it may look like another.
func (l *Layouts) AddPlace(object *Type, selector string, t *Type) {
	if anonymous := anonymousIn(t.Go); anonymous != nil {
		l.Spelled[qualifiedName(object.Go)+"."+selector+layoutOf(anonymous)] = true
	}
}

func (l *Layouts) add(t *Type) {
	if l.seen[t] {
		return
	}
	l.seen[t] = true
	structType, isStruct := t.Go.Underlying().(*types.Struct)
	name := qualifiedName(t.Go)
	switch {
	case isStruct && t.Kind == Leaf && name != "":
		l.Spelled[name] = true
	case isStruct:
		l.Spelled[name+layoutOf(structType)] = true
		for _, field := range APIFields(structType) {
			l.add(l.Model.Of(field.Type()))
		}
	case t.Elem != nil:
		if anonymous := anonymousIn(t.Elem.Go); anonymous != nil && name != "" {
			l.Spelled[name+layoutOf(anonymous)] = true
		}
		l.add(t.Elem)
	}
}

// APIFields returns a struct's own API fields, unexported embedded structs too.
func APIFields(structType *types.Struct) (fields []*types.Var) {
	for i := range structType.NumFields() {
		if isAPIField(structType, i) {
			fields = append(fields, structType.Field(i))
		}
	}
	return fields
}

func layoutOf(structType *types.Struct) string {
	var names []string
	for _, field := range APIFields(structType) {
		name := field.Name()
		if anonymous := anonymousIn(field.Type()); anonymous != nil {
			name += layoutOf(anonymous)
		}
		names = append(names, name)
	}
	return "{" + strings.Join(names, " ") + "}"
}

// anonymousIn returns the anonymous struct inside any unnamed pointers, lists and maps, or nil.
func anonymousIn(t types.Type) *types.Struct {
	if container, ok := types.Unalias(t).(interface{ Elem() types.Type }); ok {
		return anonymousIn(container.Elem())
	}
	anonymous, _ := types.Unalias(t).(*types.Struct)
	return anonymous
}
