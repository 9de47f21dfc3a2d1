package filter

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Changes gathers the results of comparing two objects path by path. It
// travels by value, so that a comparison allocates nothing.
type Changes struct {
	// collect asks for the paths, and not only for whether there are any.
	collect bool
	// metadataOnly counts every path outside metadata as changed.
	metadataOnly bool
	// everything counts every path as changed.
	everything bool

	changed bool
	paths   []string
}

// Check records path as changed unless its values are equal.
func (c *Changes) Check(path string, equal bool) {
	if !equal || c.metadataOnly || c.everything {
		c.record(path, equal)
	}
}

func (c *Changes) record(path string, equal bool) {
	if equal && !c.everything && strings.HasPrefix(path, "metadata.") {
		return
	}
	c.changed = true
	if c.collect {
		c.paths = append(c.paths, path)
	}
}

func (c *Changes) sortedPaths() []string {
	slices.Sort(c.paths)
	return slices.Compact(c.paths)
}

// ByReflection is the Fields of a relation that passes every update. It decides
// nothing, and runs only when someone asks which paths an update changed.
func ByReflection[T client.Object](a, b T, changes Changes) Changes {
	changes.checkFields("", reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
	return changes
}

// checkFields checks the fields of an object, and for a struct among them its direct fields.
func (c *Changes) checkFields(path string, a, b reflect.Value) {
	for _, field := range shape.APIFields(a.Type()) {
		inner, inA, inB := shape.PathOf(path, field), a.Field(field.Index[0]), b.Field(field.Index[0])
		switch {
		case slices.Contains([]string{"apiVersion", "kind", "metadata.resourceVersion", "metadata.managedFields"}, inner):
		case (path == "" || inner == path) && shape.HasPlainFields(field.Type):
			c.checkFields(inner, inA, inB)
		case inA.CanInterface():
			c.Check(cmp.Or(inner, "*"), reflect.DeepEqual(inA.Interface(), inB.Interface()))
		}
	}
}
