package support

//support:needs hashcontainers hashleaves hashsecret hashstructs hashwriter typenames

import (
	"reflect"
	"sync"
)

// hashRules is a +kube:hash marker, as data. It lists only where the hash differs
// from one of everything. The rest comes from the types at run time, so a field
// that is added after generation is hashed just as it would be by fresh output.
type hashRules struct {
	object  hashRule
	markers hashMarkers

	once    sync.Once
	encoder hashEncoder
}

// hashRule says what counts of one value. With the zero rule, all of it does.
type hashRule struct {
	// name picks the value in a struct or a map. It is a JSON name, a key, or a
	// prefix of keys and a *.
	name string
	// where and is pick the items of a list: those whose field where has the
	// value is. Without them, the rule is about all items.
	where, is string

	ignored, unordered bool
	// only says that nothing counts but the parts.
	only bool
	// withKey says that a map's key counts even if no path is present in its value.
	withKey bool

	// parts holds the rules for fields, entries or items. One that names a field overrules its +kube:ignore.
	parts []hashRule
	// except holds rules that replace this one for some of its items.
	except []hashRule
}

// hashMarkers holds the field markers of each struct, by JSON name. An anonymous
// struct goes by where it stands, or by the name of its list or map type.
type hashMarkers map[string]map[string]hashRule

// structName returns S's key in hashMarkers.
func structName[S any]() string {
	return qualifiedName(reflect.TypeFor[S]())
}

// hashEncoder writes a value, which must be addressable.
type hashEncoder func(w *hashWriter, value reflect.Value) hashState

// hashState tells the value around whether it can leave a value out.
type hashState uint8

const (
	// hashAbsent is a nil pointer, or a value in which every path meets a nil pointer or a missing key.
	hashAbsent hashState = iota
	// hashUnset says that the value is the zero value of its type.
	hashUnset
	hashSet
)

func hashSetIf(isSet bool) hashState {
	if isSet {
		return hashSet
	}
	return hashUnset
}

// and returns the state of a value that has two parts.
func (s hashState) and(other hashState) hashState {
	if other > s {
		return other
	}
	return s
}

// ifEmpty returns the state of a struct or a map before any of its parts is written.
func (r hashRule) ifEmpty() hashState {
	if r.only {
		return hashAbsent
	}
	return hashUnset
}

func (r *hashRules) encoderFor(object reflect.Type) hashEncoder {
	r.once.Do(func() {
		builder := hashBuilder{markers: r.markers, named: map[hashedType]*hashEncoder{}}
		if r.encoder = builder.encoder(object.Elem(), "", r.object); qualifiedName(object.Elem()) == "k8s.io/api/core/v1.Secret" {
			r.encoder = asStoredSecret(r.encoder)
		}
	})
	return r.encoder
}

// hashBuilder makes encoders.
type hashBuilder struct {
	markers hashMarkers
	// named holds the encoder for all of each named type. It is nil while it is being made.
	named map[hashedType]*hashEncoder
}

// hashedType is all of a type, which if it is a list may be unordered.
type hashedType struct {
	goType    reflect.Type
	unordered bool
}

// encoder returns the encoder for a type. place is the type's name in the markers if it has none of its own.
func (b hashBuilder) encoder(t reflect.Type, place string, rule hashRule) hashEncoder {
	if t.Name() == "" || rule.only || rule.parts != nil {
		return b.newEncoder(t, layoutName(t, place), rule)
	}
	key := hashedType{t, rule.unordered}
	shared := b.named[key]
	if shared == nil {
		shared = new(hashEncoder)
		b.named[key] = shared
		*shared = b.newEncoder(t, qualifiedName(t), rule)
	}
	if *shared == nil { // The type contains itself.
		return func(w *hashWriter, value reflect.Value) hashState { return (*shared)(w, value) }
	}
	return *shared
}

func (b hashBuilder) newEncoder(t reflect.Type, name string, rule hashRule) hashEncoder {
	if encode := leafHashEncoder(t); encode != nil {
		return encode
	}
	switch t.Kind() {
	case reflect.Pointer:
		return pointerHashEncoder(b.encoder(t.Elem(), name, rule))
	case reflect.Struct:
		return b.structEncoder(t, name, rule)
	case reflect.Map:
		return b.mapEncoder(t, name, rule)
	default:
		return b.listEncoder(t, name, rule)
	}
}

// pointerHashEncoder counts a pointer to a zero value as set.
func pointerHashEncoder(encode hashEncoder) hashEncoder {
	return func(w *hashWriter, value reflect.Value) hashState {
		if value.IsNil() {
			w.put('n')
			return hashAbsent
		}
		if encode(w, value.Elem()) == hashAbsent {
			return hashAbsent
		}
		return hashSet
	}
}

// encodeOrNull writes an item or a map's value, which is null if it is absent.
func encodeOrNull(w *hashWriter, encode hashEncoder, value reflect.Value) hashState {
	start := len(w.text)
	state := encode(w, value)
	if state == hashAbsent {
		w.text = append(w.text[:start], 'n')
	}
	return state
}
