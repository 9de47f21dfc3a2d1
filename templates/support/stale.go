package support

//support:needs changes fields typenames

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// staleGuard keeps a predicate from missing a field that an API type gained
// after generation. Once, it checks the types against what the generator saw.
// From then on, each watched value that contains a changed type is also compared
// by reflection, which may report too many changes but misses none.
type staleGuard[T client.Object] struct {
	layouts structLayouts
	// watched lists the watched values that contain structs.
	watched []watchedValue
	// newFields says that a top-level field that T gains is watched, and
	// newStatus that a status is too.
	newFields, newStatus bool

	once  sync.Once
	stale []watchedValue
}

// structLayouts holds the Go names of each struct's API fields. The key is the
// struct's import path and name. An anonymous struct goes by where it stands,
// as in example.com/api.Widget.Spec, or by the name of its list or map type.
type structLayouts map[string][]string

// comparedWhole is the layout of a struct that is not compared field by field,
// such as a Quantity. A new field in it is not missed.
var comparedWhole []string

// watchedValue is a JSON path, and the Go fields that lead to it.
type watchedValue struct {
	path   string
	fields []string
}

// loggedStaleTypes keeps predicates that share a type from each logging it.
var loggedStaleTypes sync.Map

// isStale reports whether there is anything for compare to do.
func (g *staleGuard[T]) isStale() bool {
	g.once.Do(func() {
		object := reflect.TypeFor[T]().Elem()
		for _, value := range g.watched {
			t, place := value.typeIn(object), qualifiedName(object)+"."+strings.Join(value.fields, ".")
			if value.path == "metadata" {
				g.findInMetadata(t, value)
			} else if g.layouts.findStale(t, place, value.path, map[reflect.Type]bool{}) {
				g.stale = append(g.stale, value)
			}
		}
		if g.newFields {
			g.findNewFields([]reflect.Type{object}, watchedValue{}, qualifiedName(object))
		}
	})
	return len(g.stale) > 0
}

// findNewFields watches each top-level field that the generator did not see.
// structs leads from the object to the inline struct to look in, which has the
// given name in the layouts. The name is empty if that struct is new itself.
func (g *staleGuard[T]) findNewFields(structs []reflect.Type, at watchedValue, name string) {
	if g.layouts.isWhole(name) {
		return
	}
	for _, field := range apiFields(structs[len(structs)-1]) {
		value, inner := at.field(field), derefType(field.Type)
		isKnown, isInline := slices.Contains(g.layouts[name], field.Name), value.path == ""
		switch {
		case isInline && slices.Contains(structs, inner):
			// encoding/json does not go round such a cycle either.
		case isInline && isKnown:
			g.findNewFields(append(structs, inner), value, layoutName(inner, name+"."+field.Name))
		case isInline:
			g.findNewFields(append(structs, inner), value, "")
		case !isKnown && (value.path != "status" || g.newStatus):
			logStaleType(structs[0], value.path)
			g.stale = append(g.stale, value)
		}
	}
}

// findInMetadata goes field by field, because every write changes resourceVersion and managedFields.
func (g *staleGuard[T]) findInMetadata(t reflect.Type, at watchedValue) {
	name := qualifiedName(t)
	for _, field := range apiFields(t) {
		value := at.field(field)
		if !slices.Contains(g.layouts[name], field.Name) {
			logStaleType(t, value.path)
			g.stale = append(g.stale, value)
		} else if field.Name != "ManagedFields" && g.layouts.findStale(field.Type, name+"."+field.Name, value.path, map[reflect.Type]bool{}) {
			g.stale = append(g.stale, value)
		}
	}
}

func (g *staleGuard[T]) compare(a, b T, changes changeSet) changeSet {
	for _, value := range g.stale {
		changes.check(value.path, reflect.DeepEqual(value.in(a), value.in(b)))
	}
	return changes
}

func (l structLayouts) isWhole(name string) bool {
	fields, isListed := l[name]
	return isListed && fields == nil
}

// findStale logs each struct under t that has a field which its layout lacks,
// and reports whether there is one. place is t's name if it has none of its own.
func (l structLayouts) findStale(t reflect.Type, place, path string, seen map[reflect.Type]bool) (found bool) {
	name := layoutName(t, place)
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
		fields := apiFields(t)
		if !isListed || slices.ContainsFunc(fields, func(field reflect.StructField) bool { return !slices.Contains(known, field.Name) }) {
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
		logf.Log.WithName("predicate-gen").Error(errors.New("generated code is stale"),
			"A type changed after generation, so it is compared slowly and may cause extra reconciles; run predicate-gen again",
			"type", cmp.Or(qualifiedName(t), t.String()), "path", path)
	}
}

// field returns a field of the struct at v. An inline struct has v's own path.
func (v watchedValue) field(field reflect.StructField) watchedValue {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	v.fields = append(slices.Clip(v.fields), field.Name)
	if inner := derefType(field.Type); name != "" || !field.Anonymous || inner.Kind() != reflect.Struct || len(apiFields(inner)) == 0 {
		v.path = strings.TrimPrefix(v.path+"."+cmp.Or(name, field.Name), ".")
	}
	return v
}

func (v watchedValue) typeIn(t reflect.Type) reflect.Type {
	for _, name := range v.fields {
		if t = derefType(t); t.Kind() != reflect.Struct {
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
func (v watchedValue) in(obj client.Object) any {
	value := reflect.ValueOf(obj).Elem()
	readable := value
	for _, name := range v.fields {
		if value = fieldOrZero(value, name); !value.IsValid() {
			return nil
		}
		if value.CanInterface() {
			readable = value
		}
	}
	return readable.Addr().Interface()
}
