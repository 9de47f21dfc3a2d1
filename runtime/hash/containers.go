package hash

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// hashedKeys is the entries of a map that one rule is about. encode is nil if they do not count.
type hashedKeys struct {
	key      string
	isPrefix bool
	// always says that the key counts, even if the value is absent.
	always bool
	encode hashEncoder
}

// hashedEntry is room for one entry of a map, which has no address of its own.
type hashedEntry struct {
	key, value reflect.Value
}

// mapEncoder writes the entries that count, sorted by key.
func (b hashBuilder) mapEncoder(t reflect.Type, name string, rule Rule) hashEncoder {
	rules, ifEmpty := b.keyRules(t.Elem(), name, rule)
	entries := &sync.Pool{New: func() any { return &hashedEntry{reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()} }}
	return func(w *hashWriter, value reflect.Value) hashState {
		state, first, entry := ifEmpty, len(w.parts), entries.Get().(*hashedEntry)
		w.put('{')
		for each := value.MapRange(); each.Next(); {
			entry.key.SetIterKey(each)
			key := scalarText(entry.key)
			at := slices.IndexFunc(rules, func(r hashedKeys) bool { return key == r.key || r.isPrefix && strings.HasPrefix(key, r.key) })
			if at < 0 || rules[at].encode == nil {
				continue
			}
			entry.value.SetIterValue(each)
			start := len(w.text)
			w.putString(key)
			if encodeOrNull(w, rules[at].encode, entry.value) == hashAbsent && !rules[at].always {
				w.text = w.text[:start]
				continue
			}
			state = hashSet
			w.endPart(key, start)
		}
		w.sortParts(first)
		w.put('}')
		entries.Put(entry)
		return state
	}
}

// keyRules returns the rules for a map's keys, the narrowest first, and the state of a map in which no entry counts.
func (b hashBuilder) keyRules(elem reflect.Type, name string, rule Rule) (rules []hashedKeys, ifEmpty hashState) {
	ifEmpty = rule.ifEmpty()
	for _, part := range rule.Parts {
		var keys hashedKeys
		keys.key, keys.isPrefix = strings.CutSuffix(part.Name, "*")
		if !part.Ignored {
			keys.always, keys.encode = keys.isPrefix || part.WithKey || !rule.Only, b.encoder(elem, name, part)
			if keys.isPrefix {
				ifEmpty = hashUnset
			}
		}
		rules = append(rules, keys)
	}
	if !rule.Only {
		rules = append(rules, hashedKeys{isPrefix: true, always: true, encode: b.encoder(elem, name, Rule{})})
	}
	narrowness := func(keys hashedKeys) int {
		if keys.isPrefix {
			return len(keys.key)
		}
		return len(keys.key) + 1
	}
	slices.SortStableFunc(rules, func(x, y hashedKeys) int { return narrowness(y) - narrowness(x) })
	return rules, ifEmpty
}

// listEncoder writes a list. If a path has a selector on it, it writes an object, with the items of each selector.
func (b hashBuilder) listEncoder(t reflect.Type, name string, rule Rule) hashEncoder {
	parts := rule.Parts
	if parts == nil {
		parts = []Rule{{}}
	}
	if len(parts) == 1 && parts[0].Where == "" {
		return b.itemsEncoder(t, name, parts[0], rule.Unordered)
	}

	labels, encoders := make([]string, len(parts)), map[string]hashEncoder{}
	for i, part := range parts {
		if labels[i] = part.Where + "=" + part.Is; part.Where == "" {
			labels[i] = "*"
		}
		encoders[labels[i]] = b.itemsEncoder(t, name, part, rule.Unordered)
	}
	slices.Sort(labels)
	return func(w *hashWriter, value reflect.Value) hashState {
		state := hashUnset
		w.put('{')
		for _, label := range labels {
			start := len(w.text)
			w.putString(label)
			if encoders[label](w, value) == hashSet {
				state = hashSet
			} else {
				w.text = w.text[:start]
			}
		}
		w.put('}')
		return state
	}
}

// hashedItems is the items of a list that one rule is about. encode is nil if they do not count.
type hashedItems struct {
	// selects is nil for all items.
	selects func(item reflect.Value) bool
	encode  hashEncoder
}

// itemsEncoder writes the items that one rule selects.
func (b hashBuilder) itemsEncoder(t reflect.Type, name string, rule Rule, unordered bool) hashEncoder {
	items := b.items(t.Elem(), name, rule)
	var exceptions []hashedItems
	for _, exception := range rule.Except {
		exceptions = append(exceptions, b.items(t.Elem(), name, exception))
	}
	// An array always has its items, so it is unset if they all are.
	isArray := t.Kind() == reflect.Array
	return func(w *hashWriter, value reflect.Value) hashState {
		state, first := hashUnset, len(w.parts)
		w.put('[')
		for i := range value.Len() {
			item, start := value.Index(i), len(w.text)
			encode := items.encode
			if at := slices.IndexFunc(exceptions, func(other hashedItems) bool { return other.selects(item) }); at >= 0 {
				encode = exceptions[at].encode
			}
			if encode == nil || items.selects != nil && !items.selects(item) {
				continue
			}
			if encodeOrNull(w, encode, item) == hashSet || !isArray {
				state = hashSet
			}
			if unordered {
				w.endPart("", start)
			}
		}
		w.sortParts(first)
		w.put(']')
		return state
	}
}

func (b hashBuilder) items(elem reflect.Type, name string, rule Rule) hashedItems {
	var items hashedItems
	if !rule.Ignored {
		items.encode = b.encoder(elem, name, rule)
	}
	if rule.Where == "" {
		return items
	}
	var index []int
	for _, member := range b.members(shape.Deref(elem), "") {
		if member.name == rule.Where {
			index = member.index
		}
	}
	items.selects = func(item reflect.Value) bool {
		if item = reflect.Indirect(item); !item.IsValid() || index == nil {
			return false
		}
		field, err := item.FieldByIndexErr(index)
		field = reflect.Indirect(field)
		return err == nil && field.IsValid() && scalarText(field) == rule.Is
	}
	return items
}

// scalarText returns a string, an integer or a boolean as text.
func scalarText(value reflect.Value) string {
	switch {
	case value.Kind() == reflect.Bool:
		return strconv.FormatBool(value.Bool())
	case value.CanInt():
		return strconv.FormatInt(value.Int(), 10)
	case value.CanUint():
		return strconv.FormatUint(value.Uint(), 10)
	default:
		return value.String()
	}
}
