package support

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
// after generation. Once, it holds the types against their generated layouts.
// Each watched value that contains a changed type is from then on also compared
// by reflection, which can report a change too many but misses none.
type staleGuard[T client.Object] struct {
	// layouts lists the structs that the generator saw, as layoutOf spells them.
	layouts []string
	// watched lists the watched values that contain structs.
	watched []watchedValue
	// topLevel lists T's fields, if the predicate watches any that T gains.
	topLevel []string
	// withStatus says that this includes a status.
	withStatus bool

	once  sync.Once
	stale []watchedValue
}

// watchedValue is a JSON path, and the Go fields that lead to it.
type watchedValue struct {
	path, selector string
}

// loggedStaleTypes keeps predicates that share a type from each logging it.
var loggedStaleTypes sync.Map

func (g *staleGuard[T]) prepare() {
	g.once.Do(func() {
		object := reflect.TypeFor[T]().Elem()
		for _, value := range g.watched {
			if g.findStale(value.typeIn(object), value.path, map[reflect.Type]bool{}) {
				g.stale = append(g.stale, value)
			}
		}
		if g.topLevel == nil {
			return
		}
		for _, field := range apiFields(object) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if !slices.Contains(g.topLevel, field.Name) && (name != "status" || g.withStatus) {
				logStaleType(object, cmp.Or(name, field.Name))
				g.stale = append(g.stale, watchedValue{cmp.Or(name, field.Name), field.Name})
			}
		}
	})
}

func (g *staleGuard[T]) compare(a, b T, changes changeSet) changeSet {
	for _, value := range g.stale {
		changes.check(value.path, reflect.DeepEqual(value.in(a), value.in(b)))
	}
	return changes
}

// findStale logs each struct under t that differs from its generated layout,
// and reports whether there is one.
func (g *staleGuard[T]) findStale(t reflect.Type, path string, seen map[reflect.Type]bool) (found bool) {
	// A name without fields is a type that is compared as a whole.
	if seen[t] || slices.Contains(g.layouts, qualifiedName(t)) {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return g.findStale(t.Elem(), path, seen)
	case reflect.Struct:
		if !slices.Contains(g.layouts, layoutOf(t)) {
			logStaleType(t, path)
			return true
		}
		for _, field := range apiFields(t) {
			found = g.findStale(field.Type, path, seen) || found
		}
	}
	return found
}

// layoutOf spells a struct as its name and its API fields. The fields of an
// anonymous struct follow the field that holds it, since it has no name to be
// known by.
func layoutOf(t reflect.Type) string {
	var names []string
	for _, field := range apiFields(t) {
		inner := field.Type
		for inner.Name() == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, inner.Kind()) {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && inner.Name() == "" {
			field.Name += layoutOf(inner)
		}
		names = append(names, field.Name)
	}
	return qualifiedName(t) + "{" + strings.Join(names, " ") + "}"
}

// qualifiedName returns a type's import path and name, without type arguments.
func qualifiedName(t reflect.Type) string {
	if t.Name() == "" {
		return ""
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	return t.PkgPath() + "." + name
}

func logStaleType(t reflect.Type, path string) {
	if _, logged := loggedStaleTypes.LoadOrStore(t, true); !logged {
		logf.Log.WithName("predicate-gen").Error(errors.New("generated code is stale"),
			"A type changed after generation, so it is compared slowly and may cause spare reconciles; run predicate-gen again",
			"type", cmp.Or(qualifiedName(t), t.String()), "path", path)
	}
}

func (v watchedValue) typeIn(t reflect.Type) reflect.Type {
	for _, name := range strings.Split(v.selector, ".") {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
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
	for _, name := range strings.Split(v.selector, ".") {
		field := fieldOrZero(value, name)
		if !field.IsValid() {
			return nil
		}
		if !field.CanInterface() {
			break
		}
		value = field
	}
	return value.Addr().Interface()
}
