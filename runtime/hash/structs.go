package hash

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// hashMember is a field of a struct's JSON form, which may come from an inline struct.
type hashMember struct {
	name   string
	tagged bool
	goType reflect.Type
	index  []int
	// place is the name of goType in the markers, if it has none of its own.
	place string
	// marker is what the field's markers say.
	marker Rule
}

// hashedMember is a member that counts.
type hashedMember struct {
	// label is the name, as it is written.
	label  []byte
	index  []int
	encode hashEncoder
	// whole says that the rule takes all of the member, so that a nil map is unset and not absent.
	whole bool
}

// structEncoder writes the members that are set.
func (b hashBuilder) structEncoder(t reflect.Type, name string, rule Rule) hashEncoder {
	var members []hashedMember
	for _, member := range b.members(t, name) {
		part := member.marker
		if at := slices.IndexFunc(rule.Parts, func(part Rule) bool { return part.Name == member.name }); at >= 0 {
			part = rule.Parts[at]
			part.Unordered = part.Unordered || member.marker.Unordered
		} else if rule.Only {
			continue
		}
		if !part.Ignored {
			members = append(members, b.hashed(member, part))
		}
	}
	ifEmpty := rule.ifEmpty()
	return func(w *hashWriter, value reflect.Value) hashState {
		state := ifEmpty
		w.put('{')
		for i := range members {
			state = state.and(members[i].write(w, value))
		}
		w.put('}')
		return state
	}
}

func (b hashBuilder) hashed(member hashMember, rule Rule) hashedMember {
	var w hashWriter
	w.putString(member.name)
	return hashedMember{label: w.text, index: member.index, encode: b.encoder(member.goType, member.place, rule), whole: !rule.Only}
}

func (m *hashedMember) write(w *hashWriter, in reflect.Value) hashState {
	value := in.Field(m.index[0])
	if len(m.index) > 1 {
		var err error
		if value, err = in.FieldByIndexErr(m.index); err != nil {
			return hashAbsent
		}
	}
	// Most fields are unset or are strings, so it pays to deal with those here.
	switch kind := value.Kind(); {
	case kind == reflect.Pointer && value.IsNil():
		return hashAbsent
	case kind == reflect.Slice && value.Len() == 0, kind == reflect.Bool && !value.Bool(), kind == reflect.Map && m.whole && value.IsNil():
		return hashUnset
	case kind == reflect.String:
		text := value.String()
		if text != "" {
			w.text = append(w.text, m.label...)
			w.putString(text)
		}
		return hashSetIf(text != "")
	}
	start := len(w.text)
	w.text = append(w.text, m.label...)
	state := m.encode(w, value)
	if state != hashSet {
		w.text = w.text[:start]
	}
	return state
}

// members returns the fields that encoding/json reads, sorted by name. Of several
// with one name, it takes the shallowest, and among those the one with a tag.
// If that still leaves two, it takes neither.
func (b hashBuilder) members(t reflect.Type, name string) (members []hashMember) {
	rank := func(x, y hashMember) int {
		untagged := map[bool]int{false: 1}
		return cmp.Or(strings.Compare(x.name, y.name), len(x.index)-len(y.index), untagged[x.tagged]-untagged[y.tagged])
	}
	all := b.candidates([]reflect.Type{t}, name, hashMember{})
	slices.SortFunc(all, rank)
	for i, member := range all {
		if (i == 0 || all[i-1].name != member.name) && (i == len(all)-1 || rank(member, all[i+1]) != 0) {
			members = append(members, member)
		}
	}
	return members
}

// candidates returns the fields of the last of structs, each of which is inline
// in the one before. outer is the field that holds it.
func (b hashBuilder) candidates(structs []reflect.Type, name string, outer hashMember) (all []hashMember) {
	for _, field := range shape.APIFields(structs[len(structs)-1]) {
		jsonName, tagged := shape.JSONName(field)
		member := hashMember{name: cmp.Or(jsonName, field.Name), tagged: tagged, goType: field.Type, index: slices.Concat(outer.index, field.Index)}
		member.place, member.marker = name+"."+member.name, b.markers[name][member.name]
		member.marker.Ignored = member.marker.Ignored || outer.marker.Ignored

		inner, isInline := shape.Deref(field.Type), jsonName == ""
		if isInline && !slices.Contains(structs, inner) {
			all = append(all, b.candidates(append(structs, inner), shape.LayoutName(inner, member.place), member)...)
		} else if !isInline && field.IsExported() {
			all = append(all, member)
		}
	}
	return all
}
