package filter

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Guard keeps a predicate from missing a field that an API type gained
// after generation. Once, it checks the types against what the generator saw.
// From then on, each watched value that contains a changed type is also compared
// by reflection, which may report too many changes but misses none.
type Guard[T client.Object] struct {
	Layouts Layouts
	// Watched lists the watched values that contain structs.
	Watched []WatchedValue
	// NewFields says that a top-level field that T gains is watched, and
	// NewStatus that a status is too.
	NewFields, NewStatus bool

	once  sync.Once
	stale []WatchedValue
}

// Layouts holds the Go names of each struct's API fields. The key is the
// struct's import path and name. An anonymous struct goes by where it stands,
// as in example.com/api.Widget.Spec, or by the name of its list or map type.
type Layouts map[string][]string

// ComparedWhole is the layout of a struct that is not compared field by field,
// such as a Quantity. A new field in it is not missed.
var ComparedWhole []string

// WatchedValue is a JSON path, and the Go fields that lead to it.
type WatchedValue struct {
	Path   string
	Fields []string
}

// loggedStaleTypes keeps predicates that share a type from each logging it.
var loggedStaleTypes sync.Map

// isStale reports whether there is anything for compare to do.
func (g *Guard[T]) isStale() bool {
	g.once.Do(func() {
		object := reflect.TypeFor[T]().Elem()
		for _, value := range g.Watched {
			t, place := value.typeIn(object), shape.QualifiedName(object)+"."+strings.Join(value.Fields, ".")
			if value.Path == "metadata" {
				g.findInMetadata(t, value)
			} else if g.Layouts.findStale(t, place, value.Path, map[reflect.Type]bool{}) {
				g.stale = append(g.stale, value)
			}
		}
		if g.NewFields {
			g.findNewFields([]reflect.Type{object}, WatchedValue{}, shape.QualifiedName(object))
		}
	})
	return len(g.stale) > 0
}

// findNewFields watches each top-level field that the generator did not see.
// structs leads from the object to the inline struct to look in, which has the
// given name in the layouts. The name is empty if that struct is new itself.
func (g *Guard[T]) findNewFields(structs []reflect.Type, at WatchedValue, name string) {
	if g.Layouts.isWhole(name) {
		return
	}
	for _, field := range shape.APIFields(structs[len(structs)-1]) {
		value, inner := at.field(field), shape.Deref(field.Type)
		isKnown, isInline := slices.Contains(g.Layouts[name], field.Name), value.Path == ""
		switch {
		case isInline && slices.Contains(structs, inner):
			// encoding/json does not go round such a cycle either.
		case isInline && isKnown:
			g.findNewFields(append(structs, inner), value, shape.LayoutName(inner, name+"."+field.Name))
		case isInline:
			g.findNewFields(append(structs, inner), value, "")
		case !isKnown && (value.Path != "status" || g.NewStatus):
			logStaleType(structs[0], value.Path)
			g.stale = append(g.stale, value)
		}
	}
}

// findInMetadata goes field by field, because every write changes resourceVersion and managedFields.
func (g *Guard[T]) findInMetadata(t reflect.Type, at WatchedValue) {
	name := shape.QualifiedName(t)
	for _, field := range shape.APIFields(t) {
		value := at.field(field)
		if !slices.Contains(g.Layouts[name], field.Name) {
			logStaleType(t, value.Path)
			g.stale = append(g.stale, value)
		} else if field.Name != "ManagedFields" && g.Layouts.findStale(field.Type, name+"."+field.Name, value.Path, map[reflect.Type]bool{}) {
			g.stale = append(g.stale, value)
		}
	}
}

func (g *Guard[T]) compare(a, b T, changes Changes) Changes {
	for _, value := range g.stale {
		changes.Check(value.Path, reflect.DeepEqual(value.in(a), value.in(b)))
	}
	return changes
}

func (l Layouts) isWhole(name string) bool {
	fields, isListed := l[name]
	return isListed && fields == nil
}

// findStale logs each struct under t that has a field which its layout lacks,
// and reports whether there is one. place is t's name if it has none of its own.
func (l Layouts) findStale(t reflect.Type, place, path string, seen map[reflect.Type]bool) (found bool) {
	name := shape.LayoutName(t, place)
	if seen[t] || l.isWhole(name) {
		return false
	}
	// A type without a name has a layout for each place where it stands.
	seen[t] = t.Name() != ""
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return l.findStale(t.Elem(), name, path, seen)
	case reflect.Struct:
		known, isListed := l[name]
		fields := shape.APIFields(t)
		// The table leaves out the structs of Kubernetes that package deep compares, which misses no field.
		isDeep := !isListed && (strings.HasPrefix(name, "k8s.io/api/") || strings.HasPrefix(name, "k8s.io/apimachinery/"))
		if isDeep && shape.HasHiddenState(t) {
			return false
		}
		if !isDeep && (!isListed || slices.ContainsFunc(fields, func(field reflect.StructField) bool { return !slices.Contains(known, field.Name) })) {
			logStaleType(t, path)
			return true
		}
		for _, field := range fields {
			found = l.findStale(field.Type, name+"."+field.Name, path, seen) || found
		}
	}
	return found
}

func logStaleType(t reflect.Type, path string) {
	if _, logged := loggedStaleTypes.LoadOrStore(t, true); !logged {
		object.Log(context.Background()).Error(errors.New("generated code is stale"),
			"A type changed after generation, so it is compared slowly and may cause extra reconciles; run predicate-gen again",
			"type", cmp.Or(shape.QualifiedName(t), t.String()), "path", path)
	}
}

// field returns a field of the struct at v. An inline struct has v's own path.
func (v WatchedValue) field(field reflect.StructField) WatchedValue {
	return WatchedValue{shape.PathOf(v.Path, field), append(slices.Clip(v.Fields), field.Name)}
}

func (v WatchedValue) typeIn(t reflect.Type) reflect.Type {
	for _, name := range v.Fields {
		if t = shape.Deref(t); t.Kind() != reflect.Struct {
			break
		}
		if field, ok := t.FieldByName(name); ok {
			t = field.Type
		}
	}
	return t
}

// in returns a pointer to the value in obj, or nil if it is absent. Where
// reflection may not hand out a field, it returns the struct around it.
func (v WatchedValue) in(obj client.Object) any {
	value := reflect.ValueOf(obj).Elem()
	readable := value
	for _, name := range v.Fields {
		if value = shape.FieldOrZero(value, name); !value.IsValid() {
			return nil
		}
		if value.CanInterface() {
			readable = value
		}
	}
	return readable.Addr().Interface()
}
