package match

import (
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/runtime/rawjson"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

// Multiset reports whether two lists hold the same values, each as often.
func Multiset[V comparable](a, b []V) bool {
	if len(a) != len(b) {
		return false
	}
	if slices.Equal(a, b) {
		return true
	}
	counts := make(map[V]int, len(a))
	for _, value := range a {
		counts[value]++
	}
	for _, value := range b {
		if counts[value]--; counts[value] < 0 {
			return false
		}
	}
	return true
}

// Unordered is Multiset for items that == cannot compare.
func Unordered[V any](a, b []V, hash ItemHash, same func(a, b *V) bool) bool {
	return len(a) == len(b) && UnorderedSelected(a, b, func(*V) bool { return true }, hash, same)
}

// UnorderedSelected compares, in any order, the items that selects
// accepts. Lists in the same order need no hashing. Others are matched within
// buckets of one hash, which keeps the time linear. If long lists defeat the
// hash, they count as changed. So a poor hash can report a change too many,
// but only same can find two items equal.
func UnorderedSelected[V any](a, b []V, selects func(*V) bool, hash ItemHash, same func(a, b *V) bool) bool {
	if Selected(a, b, selects, same) {
		return true
	}
	hash.seed, hash.fields = maphash.MakeSeed(), map[reflect.Type][]reflect.StructField{}
	buckets, unmatched := make(map[uint64][]*V, len(a)), 0
	for i := range a {
		if item := &a[i]; selects(item) {
			sum := hash.ofItem(reflect.ValueOf(item))
			buckets[sum] = append(buckets[sum], item)
			unmatched++
		}
	}
	// This many failed comparisons are enough for 256 items in one bucket.
	failuresLeft := 256*256/2 + 8*len(a)
	for i := range b {
		if item := &b[i]; selects(item) {
			sum := hash.ofItem(reflect.ValueOf(item))
			bucket := buckets[sum]
			match := slices.IndexFunc(bucket, func(other *V) bool { return same(other, item) })
			if failuresLeft -= match; match < 0 || failuresLeft < 0 {
				return false
			}
			bucket[match] = bucket[0]
			buckets[sum] = bucket[1:]
			unmatched--
		}
	}
	return unmatched == 0
}

// ItemHash gives equal list items the same hash. Fields go by their Go names.
type ItemHash struct {
	keys, skipped []string

	seed maphash.Seed
	// fields remembers the results of hashedFields.
	fields map[reflect.Type][]reflect.StructField
}

// HashByKeys hashes the fields that identify an item.
func HashByKeys(keys ...string) ItemHash {
	return ItemHash{keys: keys}
}

// HashByContent hashes an item but for the given fields, at any depth.
func HashByContent(skipped ...string) ItemHash {
	return ItemHash{skipped: skipped}
}

func (h *ItemHash) ofItem(item reflect.Value) uint64 {
	const maxDepth = 32
	if len(h.keys) == 0 {
		return h.ofValue(item, maxDepth)
	}
	var sum uint64
	for _, key := range h.keys {
		sum = mixHash(sum, h.ofValue(shape.FieldOrZero(item, key), maxDepth))
	}
	return sum
}

func (h *ItemHash) ofValue(value reflect.Value, depth int) (sum uint64) {
	if depth <= 0 {
		return 0
	}
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return maphash.String(h.seed, value.String())
	case kind == reflect.Bool && value.Bool():
		return 1
	case value.CanInt():
		return uint64(value.Int())
	case value.CanUint():
		return value.Uint()
	case value.CanFloat() && value.Float() != 0 && !math.IsNaN(value.Float()):
		return math.Float64bits(value.Float())
	case kind == reflect.Pointer, kind == reflect.Interface:
		return h.ofValue(value.Elem(), depth-1)
	case kind == reflect.Struct:
		return h.ofStruct(value, depth)
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		if document, ok := rawjson.Decode(value.Bytes()); ok {
			return h.ofValue(reflect.ValueOf(document), depth-1)
		}
		return maphash.Bytes(h.seed, value.Bytes())
	case kind == reflect.Slice, kind == reflect.Array:
		// A sum, because this list may be unordered too.
		for i := range value.Len() {
			sum += mixHash(1, h.ofValue(value.Index(i), depth-1))
		}
	case kind == reflect.Map:
		for entry := value.MapRange(); entry.Next(); {
			sum += mixHash(h.ofValue(entry.Key(), depth-1), h.ofValue(entry.Value(), depth-1))
		}
	}
	return sum
}

func (h *ItemHash) ofStruct(value reflect.Value, depth int) (sum uint64) {
	switch value.Type() {
	case reflect.TypeFor[time.Time]():
		if value.CanInterface() {
			sum = uint64(value.Interface().(time.Time).UnixNano())
		}
		return sum
	case reflect.TypeFor[resource.Quantity]():
		if value.CanInterface() {
			if amount := value.Interface().(resource.Quantity); !amount.IsZero() {
				digits, exponent := amount.AsCanonicalBytes(nil)
				sum = mixHash(maphash.Bytes(h.seed, digits), uint64(exponent))
			}
			return sum
		}
	}
	for _, field := range h.hashedFields(value.Type()) {
		fieldDepth := depth - 1
		if !shape.IsAPIField(field) {
			// Hidden state may hold cycles, so the walk does not go far into it.
			fieldDepth = min(fieldDepth, 6)
		}
		sum = mixHash(sum, h.ofValue(value.FieldByIndex(field.Index), fieldDepth))
	}
	return sum
}

func (h *ItemHash) hashedFields(structType reflect.Type) []reflect.StructField {
	fields, known := h.fields[structType]
	if !known {
		all := shape.HasHiddenState(structType)
		for i := range structType.NumField() {
			if field := structType.Field(i); (all || shape.IsAPIField(field)) && !slices.Contains(h.skipped, field.Name) {
				fields = append(fields, field)
			}
		}
		h.fields[structType] = fields
	}
	return fields
}

func mixHash(sum, next uint64) uint64 {
	sum = (sum*0x100000001b3 + next + 1) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}
