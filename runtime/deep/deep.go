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
	return known.(*plan).equal(unsafe.Pointer(a), unsafe.Pointer(b), 1)
}

// plans holds the plan for each type that Equal has compared.
var plans sync.Map

// plan is how to compare two values of one type. It holds the offset of each
// field, and of the fields of a struct in it, in one list for each form of field.
type plan struct {
	size                      uintptr
	texts, oneByte, fourBytes []uintptr
	pointers, slices, others  []field
}

// field is a pointer or a slice with the plan for what it points at, or a field that has a function of its own.
type field struct {
	offset uintptr
	elem   *plan
	equal  func(a, b unsafe.Pointer) bool
}

// at returns the field at an offset.
func at[V any](base unsafe.Pointer, offset uintptr) V {
	return *(*V)(unsafe.Add(base, offset))
}

// equal compares two arrays of count values. It takes one field of all values at a time, which keeps the loops tight.
func (p *plan) equal(a, b unsafe.Pointer, count int) bool {
	end := uintptr(count) * p.size
	for _, offset := range p.texts {
		for ; offset < end; offset += p.size {
			x, y := at[slice](a, offset), at[slice](b, offset)
			// Most names are short, and their first and last bytes say all without a call.
			switch n := uintptr(x.length); {
			case x.length != y.length:
				return false
			case n == 0, n >= 4 && n <= 8 && sameEnds[[4]byte](x.items, y.items, n-4), n > 8 && n <= 16 && sameEnds[[8]byte](x.items, y.items, n-8):
			case at[string](a, offset) != at[string](b, offset):
				return false
			}
		}
	}
	for _, field := range p.pointers {
		for offset := field.offset; offset < end; offset += p.size {
			if x, y := at[unsafe.Pointer](a, offset), at[unsafe.Pointer](b, offset); x != y && (x == nil || y == nil || !field.elem.equal(x, y, 1)) {
				return false
			}
		}
	}
	for _, field := range p.slices {
		for offset := field.offset; offset < end; offset += p.size {
			if x, y := at[slice](a, offset), at[slice](b, offset); x.length != y.length || x.length > 0 && !field.elem.equal(x.items, y.items, x.length) {
				return false
			}
		}
	}
	for _, field := range p.others {
		for offset := field.offset; offset < end; offset += p.size {
			if !field.equal(unsafe.Add(a, offset), unsafe.Add(b, offset)) {
				return false
			}
		}
	}
	return sameAt[uint8](a, b, p.oneByte, p.size, end) && sameAt[uint32](a, b, p.fourBytes, p.size, end)
}

func sameAt[V comparable](a, b unsafe.Pointer, offsets []uintptr, step, end uintptr) bool {
	for _, offset := range offsets {
		for ; offset < end; offset += step {
			if at[V](a, offset) != at[V](b, offset) {
				return false
			}
		}
	}
	return true
}

func sameEnds[V comparable](a, b unsafe.Pointer, last uintptr) bool {
	return at[V](a, 0) == at[V](b, 0) && at[V](a, last) == at[V](b, last)
}

// slice is how every slice and string begins.
type slice struct {
	items  unsafe.Pointer
	length int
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
		to.others = append(to.others, field{offset: offset, equal: compare})
	case kind == reflect.String:
		to.texts = append(to.texts, offset)
	case kind == reflect.Bool, kind == reflect.Uint8:
		to.oneByte = append(to.oneByte, offset)
	case kind == reflect.Int32:
		to.fourBytes = append(to.fourBytes, offset)
	case kind == reflect.Int64:
		to.fourBytes = append(to.fourBytes, offset, offset+4)
	case kind == reflect.Pointer:
		to.pointers = append(to.pointers, field{offset: offset, elem: p.planFor(t.Elem())})
	case kind == reflect.Slice:
		to.slices = append(to.slices, field{offset: offset, elem: p.planFor(t.Elem())})
	case kind == reflect.Struct && (len(shape.APIFields(t)) == t.NumField() || !shape.HasHiddenState(t)):
		for _, inner := range shape.APIFields(t) {
			p.add(to, inner.Type, offset+inner.Offset)
		}
	default:
		to.others = append(to.others, field{offset: offset, equal: func(a, b unsafe.Pointer) bool {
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
