// Package deep compares Kubernetes' own structs, such as a PodSpec, as generated
// code would. So the output holds no code for their fields, and they cannot go stale.
//
// Reflection reads a type once, into a plan. That reads the fields
// at their offsets, since reflection on each value would be several times slower.
package deep

import (
	"maps"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/runtime/quantity"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Equal compares two structs field by field, and allocates nothing. A nil list
// or map equals an empty one, and amounts and times count by their value.
// What it has no rule for is left to reflect.DeepEqual, which may only report too much.
func Equal[T any](a, b *T) bool {
	if a == nil || b == nil {
		return a == b
	}
	t := reflect.TypeFor[T]()
	known, ok := plans.Load(t)
	if !ok {
		known, _ = plans.LoadOrStore(t, planner{}.planFor(t))
	}
	return known.(*plan).equal(unsafe.Pointer(a), unsafe.Pointer(b))
}

// plans holds the plan for each type that Equal has compared.
var plans sync.Map

// plan is how to compare two values of one type. It holds the offset of each
// field, and of the fields of a struct in it, in one list for each form of field.
type plan struct {
	size                      uintptr
	texts, oneByte, fourBytes []uintptr
	pointers, slices          []indirect
	others                    []other
}

// indirect is a pointer or a slice, and the plan for what it points at.
type indirect struct {
	offset uintptr
	elem   *plan
}

// other is a field that has a function of its own.
type other struct {
	offset uintptr
	equal  func(a, b unsafe.Pointer) bool
}

// at returns the field at an offset.
func at[V any](base unsafe.Pointer, offset uintptr) V {
	return *(*V)(unsafe.Add(base, offset))
}

func (p *plan) equal(a, b unsafe.Pointer) bool {
	for _, offset := range p.texts {
		if x, y := at[string](a, offset), at[string](b, offset); len(x)+len(y) > 0 && x != y {
			return false
		}
	}
	for _, offset := range p.oneByte {
		if at[uint8](a, offset) != at[uint8](b, offset) {
			return false
		}
	}
	for _, offset := range p.fourBytes {
		if at[uint32](a, offset) != at[uint32](b, offset) {
			return false
		}
	}
	for _, field := range p.pointers {
		if x, y := at[unsafe.Pointer](a, field.offset), at[unsafe.Pointer](b, field.offset); x != y && (x == nil || y == nil || !field.elem.equal(x, y)) {
			return false
		}
	}
	for _, field := range p.slices {
		// Every slice has the header of a []byte.
		if x, y := at[[]byte](a, field.offset), at[[]byte](b, field.offset); len(x) != len(y) || len(x) > 0 && !field.elem.equalItems(x, y) {
			return false
		}
	}
	for _, field := range p.others {
		if !field.equal(unsafe.Add(a, field.offset), unsafe.Add(b, field.offset)) {
			return false
		}
	}
	return true
}

func (p *plan) equalItems(a, b []byte) bool {
	firstA, firstB := unsafe.Pointer(unsafe.SliceData(a)), unsafe.Pointer(unsafe.SliceData(b))
	for i := range uintptr(len(a)) {
		if !p.equal(unsafe.Add(firstA, i*p.size), unsafe.Add(firstB, i*p.size)) {
			return false
		}
	}
	return true
}

// planner holds each plan from when it is begun, so that a type may contain itself.
type planner map[reflect.Type]*plan

func (p planner) planFor(t reflect.Type) *plan {
	if p[t] == nil {
		p[t] = &plan{size: t.Size()}
		p.add(p[t], t, 0)
	}
	return p[t]
}

// add adds a field to a plan.
func (p planner) add(to *plan, t reflect.Type, offset uintptr) {
	kind := t.Kind()
	switch compare := functionFor(t); {
	case compare != nil:
		to.others = append(to.others, other{offset, compare})
	case kind == reflect.String:
		to.texts = append(to.texts, offset)
	case kind == reflect.Bool, kind == reflect.Uint8:
		to.oneByte = append(to.oneByte, offset)
	case kind == reflect.Int32:
		to.fourBytes = append(to.fourBytes, offset)
	case kind == reflect.Int64:
		to.fourBytes = append(to.fourBytes, offset, offset+4)
	case kind == reflect.Pointer:
		to.pointers = append(to.pointers, indirect{offset, p.planFor(t.Elem())})
	case kind == reflect.Slice:
		to.slices = append(to.slices, indirect{offset, p.planFor(t.Elem())})
	case kind == reflect.Struct && (len(shape.APIFields(t)) == t.NumField() || !shape.HasHiddenState(t)):
		for _, field := range shape.APIFields(t) {
			p.add(to, field.Type, offset+field.Offset)
		}
	default:
		to.others = append(to.others, other{offset, func(a, b unsafe.Pointer) bool {
			return reflect.DeepEqual(reflect.NewAt(t, a).Interface(), reflect.NewAt(t, b).Interface())
		}})
	}
}

// functionFor returns the comparison of a type that is compared as a whole, or nil.
func functionFor(t reflect.Type) func(a, b unsafe.Pointer) bool {
	switch hasTextKeys := t.Kind() == reflect.Map && t.Key().Kind() == reflect.String; {
	case hasTextKeys && t.Elem().Kind() == reflect.String:
		return as(func(a, b map[string]string) bool { return len(a)+len(b) == 0 || maps.Equal(a, b) })
	case hasTextKeys && t.Elem() == reflect.TypeFor[resource.Quantity]():
		return as(quantity.EqualLists[string])
	case t == reflect.TypeFor[resource.Quantity]():
		return as(quantity.Equal)
	case t == reflect.TypeFor[time.Time]():
		return as(time.Time.Equal)
	default:
		return nil
	}
}

// as applies a comparison of Vs to values that are laid out as a V is.
func as[V any](equal func(a, b V) bool) func(a, b unsafe.Pointer) bool {
	return func(a, b unsafe.Pointer) bool { return equal(*(*V)(a), *(*V)(b)) }
}
