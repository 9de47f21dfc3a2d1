package support

//support:needs fields hashrules hashstructs hashwriter json typenames

import (
	"encoding"
	"encoding/json"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// leafHashEncoder returns the encoder of a type that is hashed as a whole, or nil.
func leafHashEncoder(t reflect.Type) hashEncoder {
	const meta, extensions = "k8s.io/apimachinery/pkg/apis/meta/v1.", "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/"
	switch qualifiedName(t) {
	case "time.Time":
		return hashTime
	case meta + "Time", meta + "MicroTime":
		return hashInField(t, "Time", hashTime)
	case meta + "Duration":
		return hashInField(t, "Duration", hashInt)
	case "k8s.io/apimachinery/pkg/api/resource.Quantity":
		return hashQuantity
	case "k8s.io/apimachinery/pkg/util/intstr.IntOrString":
		return hashIntOrString
	case "math/big.Int":
		return hashBigInt
	case "encoding/json.RawMessage", "encoding/json/jsontext.Value":
		return hashRawJSON
	case extensions + "v1.JSON", extensions + "v1beta1.JSON":
		return hashInField(t, "Raw", hashRawJSON)
	case "k8s.io/apimachinery/pkg/runtime.RawExtension":
		return hashRawExtension
	case meta + "FieldsV1":
		return hashMarshaled
	}
	switch zero, kind := reflect.Zero(t), t.Kind(); {
	case kind == reflect.String:
		return hashString
	case marshalsItself(t):
		return hashOwnJSON
	case kind == reflect.Bool:
		return hashBool
	case zero.CanInt():
		return hashInt
	case zero.CanUint():
		return hashUint
	case zero.CanFloat():
		return hashFloat
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return hashBytes
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array,
		kind == reflect.Map && hashableKey(t.Key()),
		kind == reflect.Struct && (len(apiFields(t)) == t.NumField() || !hasHiddenState(t)):
		return nil
	default:
		return hashMarshaled
	}
}

// marshalsItself reports whether only a method can tell a type's JSON form: it has MarshalJSON or
// MarshalText, and is a number, a boolean, or a struct that has hidden fields or no JSON names.
func marshalsItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	if !pointer.Implements(reflect.TypeFor[json.Marshaler]()) && !pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return false
	}
	if t.Kind() == reflect.Struct {
		return len(apiFields(t)) < t.NumField() || !hasJSONNames(t)
	}
	zero := reflect.Zero(t)
	return t.Kind() == reflect.Bool || zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

// hasJSONNames reports whether a tag names a field of a struct, or of an unexported struct that it embeds.
func hasJSONNames(t reflect.Type) bool {
	return slices.ContainsFunc(apiFields(t), func(field reflect.StructField) bool {
		return jsonTagName(field) != "" || !field.IsExported() && field.Type.Kind() == reflect.Struct && hasJSONNames(field.Type)
	})
}

func hashableKey(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return t.Kind() == reflect.String || zero.CanInt() || zero.CanUint()
}

// hashInField hashes a struct as the one field that it wraps.
func hashInField(t reflect.Type, name string, encode hashEncoder) hashEncoder {
	field, _ := t.FieldByName(name)
	return func(w *hashWriter, value reflect.Value) hashState { return encode(w, value.FieldByIndex(field.Index)) }
}

func hashString(w *hashWriter, value reflect.Value) hashState {
	text := value.String()
	w.putString(text)
	return hashSetIf(text != "")
}

func hashBytes(w *hashWriter, value reflect.Value) hashState {
	w.putBytes(value.Bytes())
	return hashSetIf(value.Len() > 0)
}

func hashBool(w *hashWriter, value reflect.Value) hashState {
	w.putBool(value.Bool())
	return hashSetIf(value.Bool())
}

func hashInt(w *hashWriter, value reflect.Value) hashState {
	start := w.startNumber()
	w.text = strconv.AppendInt(w.text, value.Int(), 10)
	w.endNumber(start, 0)
	return hashSetIf(value.Int() != 0)
}

func hashUint(w *hashWriter, value reflect.Value) hashState {
	start := w.startNumber()
	w.text = strconv.AppendUint(w.text, value.Uint(), 10)
	w.endNumber(start, 0)
	return hashSetIf(value.Uint() != 0)
}

// hashFloat writes the shortest decimal that reads back as the same float, as encoding/json does.
func hashFloat(w *hashWriter, value reflect.Value) hashState {
	number := value.Float()
	text := json.Number(strconv.FormatFloat(number, 'e', -1, value.Type().Bits()))
	if !math.IsNaN(number) && !math.IsInf(number, 0) {
		text = canonicalNumber(text)
	}
	w.putNumber(text)
	return hashSetIf(number != 0)
}

func hashBigInt(w *hashWriter, value reflect.Value) hashState {
	number, start := value.Addr().Interface().(*big.Int), w.startNumber()
	w.text = number.Append(w.text, 10)
	w.endNumber(start, 0)
	return hashSetIf(number.Sign() != 0)
}

func hashQuantity(w *hashWriter, value reflect.Value) hashState {
	amount, start := value.Addr().Interface().(*resource.Quantity), w.startNumber()
	var exponent int32
	if !amount.IsZero() {
		w.text, exponent = amount.AsCanonicalBytes(w.text)
	}
	w.endNumber(start, int64(exponent))
	return hashSetIf(!amount.IsZero())
}

func hashIntOrString(w *hashWriter, value reflect.Value) hashState {
	either := value.Addr().Interface().(*intstr.IntOrString)
	if either.Type == intstr.Int {
		return hashInt(w, reflect.ValueOf(&either.IntVal).Elem())
	}
	w.putString(either.StrVal)
	return hashSet
}

func hashTime(w *hashWriter, value reflect.Value) hashState {
	instant := value.Addr().Interface().(*time.Time)
	var buffer [len(time.RFC3339Nano)]byte
	w.putBytes(instant.UTC().AppendFormat(buffer[:0], time.RFC3339Nano))
	return hashSetIf(!instant.IsZero())
}

func hashRawJSON(w *hashWriter, value reflect.Value) hashState {
	w.putRawJSON(value.Bytes())
	return hashSetIf(value.Len() > 0)
}

func hashRawExtension(w *hashWriter, value reflect.Value) hashState {
	extension := value.Addr().Interface().(*k8sruntime.RawExtension)
	if len(extension.Raw) == 0 && extension.Object != nil {
		return hashMarshaled(w, reflect.ValueOf(&extension.Object).Elem())
	}
	w.putRawJSON(extension.Raw)
	return hashSetIf(len(extension.Raw) > 0)
}

// hashOwnJSON is hashMarshaled for a type that marshals itself. Whatever marshals to null is unset, as the zero value is.
func hashOwnJSON(w *hashWriter, value reflect.Value) hashState {
	start := len(w.text)
	if state := hashMarshaled(w, value); string(w.text[start:]) != "jn" {
		return state
	}
	return hashUnset
}

// hashMarshaled hashes a value as raw JSON. It serves FieldsV1, a RawExtension's
// Object, and a field added after generation whose type the generator would refuse.
func hashMarshaled(w *hashWriter, value reflect.Value) hashState {
	data, err := json.Marshal(value.Addr().Interface())
	if err != nil {
		data = []byte(err.Error()) // No API server could store this value.
	}
	w.putRawJSON(data)
	return hashSetIf(!value.IsZero())
}
