// Package leaves fills API objects and edits each of their parts, by reflection.
// It shares no code with the generator, so that it can judge the generator's output.
package leaves

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Fill sets every field of obj. Each list and map gets two entries, and no two leaves are alike but for booleans.
func Fill(obj runtime.Object) {
	count := 0
	filler{number: func() int { count++; return count }, size: func() int { return 2 }}.fill(reflect.ValueOf(obj).Elem())
}

// FillRandomly sets obj's fields to a few small values, and leaves many nil or empty.
func FillRandomly(obj runtime.Object, random *rand.Rand) {
	small := func() int { return random.IntN(3) }
	filler{number: small, size: small}.fill(reflect.ValueOf(obj).Elem())
}

type filler struct {
	number func() int
	// size gives a list's or a map's length. Zero leaves it, or a pointer, nil.
	size func() int
	// around lists the structs that hold the value being filled.
	around []reflect.Type
}

func (f filler) fill(v reflect.Value) {
	n := f.number()
	switch leaf := v.Addr().Interface().(type) {
	case *resource.Quantity:
		*leaf = resource.MustParse(strconv.Itoa(n))
		return
	case *time.Time:
		*leaf = time.Unix(int64(n), 0).UTC()
		return
	case *intstr.IntOrString:
		*leaf = intstr.FromInt32(int32(n))
		return
	case *runtime.RawExtension:
		leaf.Raw = []byte(strconv.Itoa(n))
		return
	case *metav1.FieldsV1:
		leaf.SetRawString(strconv.Itoa(n))
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(strings.TrimPrefix(strconv.Itoa(n), "0"))
	case kind == reflect.Bool:
		v.SetBool(n%2 == 1)
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n))
	case kind == reflect.Struct:
		// A struct that contains itself is filled two levels deep.
		if first := slices.Index(f.around, v.Type()); first >= 0 && slices.Contains(f.around[first+1:], v.Type()) {
			return
		}
		f.around = append(slices.Clip(f.around), v.Type())
		for i := range v.NumField() {
			f.fill(v.Field(i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			f.fill(v.Index(i))
		}
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		if size := f.size(); size > 0 {
			f.fillContainer(v, size)
		}
	default:
		panic("cannot fill a " + v.Type().String())
	}
}

func (f filler) fillContainer(v reflect.Value, size int) {
	filled := func(t reflect.Type) reflect.Value {
		value := reflect.New(t).Elem()
		f.fill(value)
		return value
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		v.Set(filled(t.Elem()).Addr())
	case reflect.Slice:
		for range size {
			v.Set(reflect.Append(v, filled(t.Elem())))
		}
	default:
		v.Set(reflect.MakeMap(t))
		for range size {
			v.SetMapIndex(filled(t.Key()), filled(t.Elem()))
		}
	}
}
