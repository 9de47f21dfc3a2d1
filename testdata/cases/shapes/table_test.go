package shapes_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"example.com/cases/shapes/api/v1/watches"
)

// row is two values as JSON, with ' for ", and the paths that differ, with spaces between.
type row struct {
	before, after, want string
}

const same = ""

// decode returns an object that holds value at a path of field names.
func decode[T client.Object](t *testing.T, path, value string) T {
	t.Helper()
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
	for i := range names {
		value = "{'" + names[len(names)-1-i] + "':" + value + "}"
	}
	obj := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(value, "'", `"`)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(obj); err != nil {
		t.Fatalf("%s: %v", value, err)
	}
	return obj
}

// checkRows puts each row's values at path and compares the objects. Each must
// also equal a copy of itself, during the comparisons and after them.
func checkRows[T client.Object](t *testing.T, p watches.Predicate[T], path string, rows ...row) {
	t.Helper()
	for _, r := range rows {
		label := path + ": " + r.before + " to " + r.after
		before, after := decode[T](t, path, r.before), decode[T](t, path, r.after)
		copyBefore, copyAfter := decode[T](t, path, r.before), decode[T](t, path, r.after)
		var reader sync.WaitGroup
		reader.Add(1)
		go func() {
			defer reader.Done()
			if p.Changed(before, copyBefore) || p.Changed(copyAfter, after) {
				t.Errorf("%s: an object differs from its copy", label)
			}
		}()
		checkChanges(t, label, p, before, after, r.want)
		reader.Wait()
		if !reflect.DeepEqual(before, copyBefore) || !reflect.DeepEqual(after, copyAfter) {
			t.Errorf("%s: the comparison wrote to an object", label)
		}
	}
}

// checkChanges compares two objects in both directions, by each method that does so.
func checkChanges[T client.Object](t *testing.T, label string, p watches.Predicate[T], a, b T, want string) {
	t.Helper()
	for _, pair := range [][2]T{{a, b}, {b, a}} {
		paths, changed := p.Changes(pair[0], pair[1]), p.Changed(pair[0], pair[1])
		passed := p.Update(event.UpdateEvent{ObjectOld: pair[0], ObjectNew: pair[1]})
		if !slices.Equal(paths, strings.Fields(want)) || changed != (want != same) || passed != changed {
			t.Errorf("%s: Changes = %q, Changed = %t, Update = %t; want changes %q", label, paths, changed, passed, want)
			return
		}
	}
}
