package audit

import (
	"cmp"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// auditedPath is a path that changed in an update which a marker dropped.
type auditedPath struct {
	marker, kind, path string
	// isTime is set for a timestamp, which is seldom what a reconciler waits for.
	isTime bool
}

// versionPath stands for an update in which the watch can see no other change.
const versionPath = "metadata.resourceVersion"

// changedPaths compares two whole objects. It enters no list or map, whose keys may be users' data.
func changedPaths(marker, kind string, before, after client.Object) (paths []auditedPath) {
	var visit func(path string, a, b reflect.Value)
	visit = func(path string, a, b reflect.Value) {
		for a.Kind() == reflect.Pointer && !a.IsNil() && !b.IsNil() {
			a, b = a.Elem(), b.Elem()
		}
		switch path {
		case "apiVersion", "kind", versionPath, "metadata.generation", "metadata.managedFields":
			return
		}
		if shape.HasPlainFields(a.Type()) {
			for _, field := range shape.APIFields(a.Type()) {
				visit(shape.PathOf(path, field), a.Field(field.Index[0]), b.Field(field.Index[0]))
			}
		} else if a.CanInterface() && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			t := a.Type()
			if t.Kind() == reflect.Pointer {
				t = t.Elem()
			}
			paths = append(paths, auditedPath{marker, kind, cmp.Or(path, "*"), t == reflect.TypeFor[metav1.Time]() || t == reflect.TypeFor[metav1.MicroTime]()})
		}
	}
	if a, b := reflect.ValueOf(before), reflect.ValueOf(after); a.Type() == b.Type() {
		visit("", a, b)
	}
	if paths == nil {
		return []auditedPath{{marker: marker, kind: kind, path: versionPath}}
	}
	return paths
}

// pathsOfUpdates returns the distinct paths of some updates, sorted.
func pathsOfUpdates(updates []droppedUpdate) (paths []auditedPath) {
	for _, update := range updates {
		paths = append(paths, update.paths...)
	}
	slices.SortFunc(paths, compareAuditedPaths)
	return slices.Compact(paths)
}

func compareAuditedPaths(a, b auditedPath) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.marker, b.marker), cmp.Compare(a.path, b.path))
}
