package leaves

import (
	"cmp"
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

// Edit is one small change to an object.
type Edit struct {
	// Path holds the JSON names that lead to the edited value, each followed by a dot.
	Path string
	// What says what was done.
	What string
	// Neutral says that only the value's spelling changed.
	Neutral bool
}

// Walk makes each possible edit to obj in turn, in a fixed order, and calls
// visit while it stands. The edit is undone unless visit keeps it.
func Walk(obj runtime.Object, visit func(Edit) (keep bool)) {
	walk(reflect.ValueOf(obj).Elem(), "", visit)
}

// replacement is an Edit that is yet to be made.
type replacement struct {
	what    string
	value   reflect.Value
	neutral bool
}

func walk(v reflect.Value, path string, visit func(Edit) bool) {
	replacements, isLeaf := leafReplacements(v)
	if !isLeaf {
		walkInside(v, path, visit)
		replacements = containerReplacements(v)
	}
	for _, r := range replacements {
		original := addressable(v)
		v.Set(r.value.Convert(v.Type()))
		if visit(Edit{path, r.what, r.neutral}) {
			return
		}
		v.Set(original)
	}
}

func walkInside(v reflect.Value, path string, visit func(Edit) bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			walk(v.Elem(), path, visit)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			field, fieldPath := v.Type().Field(i), path
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" || !field.Anonymous {
				fieldPath += cmp.Or(name, field.Name) + "."
			}
			walk(v.Field(i), fieldPath, visit)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			walk(v.Index(i), path, visit)
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			value := addressable(v.MapIndex(key))
			walk(value, path, func(edit Edit) bool {
				v.SetMapIndex(key, value)
				return visit(edit)
			})
			v.SetMapIndex(key, value)
		}
	}
}

func leafReplacements(v reflect.Value) (replacements []replacement, isLeaf bool) {
	change := func(value any) replacement { return replacement{"change", reflect.ValueOf(value), false} }
	respell := func(value any) replacement { return replacement{"respell", reflect.ValueOf(value), true} }
	switch leaf := v.Addr().Interface().(type) {
	case *resource.Quantity:
		milli := func(n int64) resource.Quantity { return resource.MustParse(strconv.FormatInt(n, 10) + "m") }
		return []replacement{change(milli(leaf.MilliValue() + 1)), respell(milli(leaf.MilliValue()))}, true
	case *time.Time:
		return []replacement{change(leaf.Add(time.Second)), respell(leaf.In(time.FixedZone("east", 3600)))}, true
	case *intstr.IntOrString:
		return []replacement{change(intstr.FromInt32(leaf.IntVal + 1)), change(intstr.FromString(leaf.String()))}, true
	case *runtime.RawExtension:
		return []replacement{change(runtime.RawExtension{Raw: []byte("[" + string(leaf.Raw) + "]")})}, true
	case *metav1.FieldsV1:
		return []replacement{change(*metav1.NewFieldsV1("[" + leaf.GetRawString() + "]"))}, true
	}
	switch {
	case v.Kind() == reflect.String:
		return []replacement{change(v.String() + "x")}, true
	case v.Kind() == reflect.Bool:
		return []replacement{change(!v.Bool())}, true
	case v.CanInt():
		return []replacement{change(v.Int() + 1)}, true
	case v.CanUint():
		return []replacement{change(v.Uint() + 1)}, true
	}
	return nil, false
}

func containerReplacements(v reflect.Value) (replacements []replacement) {
	add := func(what string, value reflect.Value, neutral bool) {
		replacements = append(replacements, replacement{what, value, neutral})
	}
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer && v.IsNil():
		add("point at zero", reflect.New(t.Elem()), false)
	case t.Kind() == reflect.Pointer:
		add("set to nil", reflect.Zero(t), false)
	case t.Kind() == reflect.Slice && v.Len() == 0:
		add("make empty", reflect.MakeSlice(t, 0, 0), true)
		add("add an item", reflect.MakeSlice(t, 1, 1), false)
	case t.Kind() == reflect.Slice:
		add("drop an item", v.Slice(0, v.Len()-1), false)
		if last := v.Len() - 1; last > 0 {
			rotated := reflect.Append(reflect.AppendSlice(reflect.Zero(t), v.Slice(1, last+1)), v.Index(0))
			add("reorder", rotated, reflect.DeepEqual(rotated.Interface(), v.Interface()))
		}
	case t.Kind() == reflect.Map && v.Len() == 0:
		add("make empty", reflect.MakeMap(t), true)
	case t.Kind() == reflect.Map:
		keys, dropped, renamed := sortedKeys(v), reflect.MakeMap(t), reflect.MakeMap(t)
		for _, key := range keys[1:] {
			dropped.SetMapIndex(key, v.MapIndex(key))
			renamed.SetMapIndex(key, v.MapIndex(key))
		}
		renamed.SetMapIndex(reflect.ValueOf("renamed").Convert(t.Key()), v.MapIndex(keys[0]))
		add("drop a key", dropped, false)
		add("rename a key", renamed, false)
	}
	return replacements
}

func addressable(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	return out
}

func sortedKeys(v reflect.Value) []reflect.Value {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	return keys
}
