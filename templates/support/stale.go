package support

//support:needs changes fields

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

// watchedValue is a JSON path, and the Go fields that lead to it. A struct that
// is inline in the object has the path *.
type watchedValue struct {
	path, selector string
}

// loggedStaleTypes keeps predicates that share a type from each logging it.
var loggedStaleTypes sync.Map

// isStale reports whether there is anything for compare to do.
func (g *staleGuard[T]) isStale() bool {
	g.once.Do(func() {
		object := reflect.TypeFor[T]().Elem()
		for _, value := range g.watched {
			switch t := value.typeIn(object); {
			case value.path == "*":
				g.findGained(object, derefType(t), value, g.generatedFields(derefType(t)))
			case value.path == "metadata":
				g.findInMetadata(t, value)
			case g.isStaleAnonymous(object, t, value), g.findStale(t, value.path, map[reflect.Type]bool{}):
				g.stale = append(g.stale, value)
			}
		}
		if g.topLevel != nil {
			g.findGained(object, object, watchedValue{path: "*"}, g.topLevel)
		}
	})
	return len(g.stale) > 0
}

// findGained watches each top-level field that is not among the known ones. The
// struct t is the object or is inline in it, and so may hold the status too.
func (g *staleGuard[T]) findGained(object, t reflect.Type, at watchedValue, known []string) {
	const maxInlineDepth = 8
	for _, field := range apiFields(t) {
		value, inner := at.field(field), derefType(field.Type)
		isInline := value.path == "*" && strings.Count(value.selector, ".") < maxInlineDepth
		switch isKnown := slices.Contains(known, field.Name); {
		case isKnown && isInline && t != object:
			g.findGained(object, inner, value, g.generatedFields(inner))
		case isKnown, value.path == "status" && !g.withStatus:
		case isInline:
			g.findGained(object, inner, value, nil)
		default:
			logStaleType(object, value.path)
			g.stale = append(g.stale, value)
		}
	}
}

// findInMetadata goes field by field, because every write changes resourceVersion and managedFields.
func (g *staleGuard[T]) findInMetadata(t reflect.Type, at watchedValue) {
	known := g.generatedFields(t)
	for _, field := range apiFields(t) {
		value := at.field(field)
		if !slices.Contains(known, field.Name) {
			logStaleType(t, value.path)
			g.stale = append(g.stale, value)
		} else if field.Name != "ManagedFields" && g.findStale(field.Type, value.path, map[reflect.Type]bool{}) {
			g.stale = append(g.stale, value)
		}
	}
}

// generatedFields returns the fields that a named struct had at generation.
func (g *staleGuard[T]) generatedFields(t reflect.Type) (names []string) {
	for _, layout := range g.layouts {
		if fields, ok := strings.CutPrefix(layout, qualifiedName(t)+"{"); ok {
			depth := 0
			for _, word := range strings.Fields(fields) {
				if depth == 0 {
					name, _, _ := strings.Cut(strings.TrimRight(word, "}"), "{")
					names = append(names, name)
				}
				depth += strings.Count(word, "{") - strings.Count(word, "}")
			}
		}
	}
	return names
}

// isStaleAnonymous checks a watched anonymous struct by its place, since with
// a new field it may look like another.
func (g *staleGuard[T]) isStaleAnonymous(object, t reflect.Type, at watchedValue) bool {
	t = elementType(t)
	place := qualifiedName(object) + "." + at.selector
	isListed := slices.ContainsFunc(g.layouts, func(layout string) bool { return strings.HasPrefix(layout, place+"{") })
	if !isListed || t.Kind() != reflect.Struct || slices.Contains(g.layouts, place+layoutOf(t)) {
		return false
	}
	logStaleType(t, at.path)
	return true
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
		// Anonymous items go by the name of their list or map.
		if item := elementType(t.Elem()); t.Name() != "" && item.Name() == "" && item.Kind() == reflect.Struct && !slices.Contains(g.layouts, qualifiedName(t)+layoutOf(item)) {
			logStaleType(t, path)
			return true
		}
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
		if inner := elementType(field.Type); inner.Kind() == reflect.Struct && inner.Name() == "" {
			field.Name += layoutOf(inner)
		}
		names = append(names, field.Name)
	}
	return qualifiedName(t) + "{" + strings.Join(names, " ") + "}"
}

// elementType returns the type inside any unnamed pointers, lists and maps.
func elementType(t reflect.Type) reflect.Type {
	for t.Name() == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	return t
}

func derefType(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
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

// field returns a field of the struct at v. An inline struct has v's own path.
func (v watchedValue) field(field reflect.StructField) watchedValue {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	v.selector = strings.TrimPrefix(v.selector+"."+field.Name, ".")
	if inner := derefType(field.Type); name != "" || !field.Anonymous || inner.Kind() != reflect.Struct || len(apiFields(inner)) == 0 {
		v.path = strings.TrimPrefix(v.path+"."+cmp.Or(name, field.Name), "*.")
	}
	return v
}

func (v watchedValue) typeIn(t reflect.Type) reflect.Type {
	for _, name := range strings.Split(v.selector, ".") {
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
	for _, name := range strings.Split(v.selector, ".") {
		if value = fieldOrZero(value, name); !value.IsValid() {
			return nil
		}
		if value.CanInterface() {
			readable = value
		}
	}
	return readable.Addr().Interface()
}
