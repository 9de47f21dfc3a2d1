// Package deep compares Kubernetes' own structs, such as a PodSpec, as generated
// code would. So the output holds no code for their fields, and they cannot go stale.
//
// Reflection reads a type once, into a list of steps. The steps read the
// fields at their offsets, since reflection on each value would be several times slower.
package deep

import (
	"maps"
	"reflect"
	"sync"
	"time"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/runtime/equal"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Equal compares two structs field by field, and allocates nothing. A nil list
// or map equals an empty one, and amounts and times count by their value.
// What it has no step for is left to reflect.DeepEqual, which may only report too much.
func Equal[T any](a, b *T) bool {
	t := reflect.TypeFor[T]()
	known, ok := plans.Load(t)
	if !ok {
		known, _ = plans.LoadOrStore(t, planner{}.planFor(t))
	}
	return known.(*plan).equal(unsafe.Pointer(a), unsafe.Pointer(b))
}

// plans holds the plan for each type that Equal has compared.
var plans sync.Map

// plan is how to compare two values of one type. The fields of a struct in it are steps of its own.
type plan struct {
	size  uintptr
	steps []step
}

// step compares the two values at one offset.
type step struct {
	form   form
	offset uintptr
	// elem is set for a pointer and a slice, and equal for any other form.
	elem  *plan
	equal func(a, b unsafe.Pointer) bool
}

type form uint8

const (
	other form = iota
	text
	oneByte
	fourBytes
	pointer
	slice
)

func (p *plan) equal(a, b unsafe.Pointer) bool {
	for i := range p.steps {
		s := &p.steps[i]
		x, y := unsafe.Add(a, s.offset), unsafe.Add(b, s.offset)
		var same bool
		switch s.form {
		case text:
			same = *(*string)(x) == *(*string)(y)
		case oneByte:
			same = *(*uint8)(x) == *(*uint8)(y)
		case fourBytes:
			same = *(*uint32)(x) == *(*uint32)(y)
		case pointer:
			x, y = *(*unsafe.Pointer)(x), *(*unsafe.Pointer)(y)
			same = x == y || x != nil && y != nil && s.elem.equal(x, y)
		case slice: // Every slice has the header of a []byte.
			itemsA, itemsB := *(*[]byte)(x), *(*[]byte)(y)
			x, y = unsafe.Pointer(unsafe.SliceData(itemsA)), unsafe.Pointer(unsafe.SliceData(itemsB))
			same = len(itemsA) == len(itemsB)
			for at := uintptr(0); same && at < uintptr(len(itemsA)); at++ {
				same = s.elem.equal(unsafe.Add(x, at*s.elem.size), unsafe.Add(y, at*s.elem.size))
			}
		default:
			same = s.equal(x, y)
		}
		if !same {
			return false
		}
	}
	return true
}

// planner holds each plan from when it is begun, so that a type may contain itself.
type planner map[reflect.Type]*plan

func (p planner) planFor(t reflect.Type) *plan {
	if p[t] == nil {
		made := &plan{size: t.Size()}
		p[t] = made
		made.steps = p.stepsFor(t, 0)
	}
	return p[t]
}

func (p planner) stepsFor(t reflect.Type, offset uintptr) (steps []step) {
	s, kind := step{offset: offset}, t.Kind()
	hasTextKeys := kind == reflect.Map && t.Key().Kind() == reflect.String
	switch {
	case kind == reflect.String:
		s.form = text
	case kind == reflect.Bool, kind == reflect.Uint8:
		s.form = oneByte
	case kind == reflect.Int32:
		s.form = fourBytes
	case kind == reflect.Int64:
		s.equal = as(equal.Value[int64])
	case kind == reflect.Pointer:
		s.form, s.elem = pointer, p.planFor(t.Elem())
	case kind == reflect.Slice:
		s.form, s.elem = slice, p.planFor(t.Elem())
	case hasTextKeys && t.Elem().Kind() == reflect.String:
		s.equal = as(maps.Equal[map[string]string, map[string]string])
	case hasTextKeys && t.Elem() == reflect.TypeFor[resource.Quantity]():
		s.equal = as(equal.Quantities[string])
	case t == reflect.TypeFor[resource.Quantity]():
		s.equal = as(equal.Quantity)
	case t == reflect.TypeFor[time.Time]():
		s.equal = as(time.Time.Equal)
	case kind == reflect.Struct && (len(shape.APIFields(t)) == t.NumField() || !shape.HasHiddenState(t)):
		for _, field := range shape.APIFields(t) {
			steps = append(steps, p.stepsFor(field.Type, offset+field.Offset)...)
		}
		return steps
	default:
		s.equal = func(a, b unsafe.Pointer) bool {
			return reflect.DeepEqual(reflect.NewAt(t, a).Interface(), reflect.NewAt(t, b).Interface())
		}
	}
	return []step{s}
}

// as applies a comparison of Vs to values that are laid out as a V is.
func as[V any](equal func(a, b V) bool) func(a, b unsafe.Pointer) bool {
	return func(a, b unsafe.Pointer) bool { return equal(*(*V)(a), *(*V)(b)) }
}
