// Package rawjson compares JSON documents by their value, with exact numbers.
package rawjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	k8sruntime "k8s.io/apimachinery/pkg/runtime"
)

// Equal compares two JSON documents by value, with exact numbers.
// Anything that is not JSON is compared as bytes.
func Equal(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	valueA, okA := Decode(a)
	valueB, okB := Decode(b)
	return okA && okB && reflect.DeepEqual(valueA, valueB)
}

// EqualExtension is Equal for a RawExtension, which may hold an object in place of its bytes.
func EqualExtension(a, b *k8sruntime.RawExtension) bool {
	return Equal(a.Raw, b.Raw) && (len(a.Raw) > 0 || reflect.DeepEqual(a.Object, b.Object))
}

// Decode decodes data so that equal documents are deeply equal. It
// fails where decoding could make different documents alike.
func Decode(data []byte) (value any, ok bool) {
	if !json.Valid(data) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return next(decoder)
}

func next(decoder *json.Decoder) (value any, ok bool) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case json.Number:
		return CanonicalNumber(token), true
	case string:
		// The decoder turns all broken text into this one rune.
		return token, !strings.ContainsRune(token, utf8.RuneError)
	case json.Delim:
		// These are an array's items, or an object's keys and values in turn.
		var items []any
		for decoder.More() {
			if value, ok = next(decoder); !ok {
				return nil, false
			}
			items = append(items, value)
		}
		if _, err := decoder.Token(); err != nil || token == '[' {
			return items, err == nil
		}
		members := make(map[any]any, len(items)/2)
		for i := 1; i < len(items); i += 2 {
			members[items[i-1]] = items[i]
		}
		// Readers disagree on what a repeated key means.
		return members, 2*len(members) == len(items)
	}
	return token, err == nil
}

// CanonicalNumber spells a number as its significant digits and an exponent,
// so that 1.50 and 15e-1 are alike. It works on the text: no digit is rounded
// away, and a huge exponent costs nothing.
func CanonicalNumber(number json.Number) json.Number {
	mantissa, exponentText, hasExponent := strings.Cut(strings.ToLower(string(number)), "e")
	exponent, err := strconv.ParseInt(exponentText, 10, 32)
	if hasExponent && err != nil {
		return number
	}
	sign := ""
	if unsigned, negative := strings.CutPrefix(mantissa, "-"); negative {
		sign, mantissa = "-", unsigned
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent += int64(len(digits) - len(significant) - len(fraction))
	return json.Number(sign + significant + "e" + strconv.FormatInt(exponent, 10))
}
