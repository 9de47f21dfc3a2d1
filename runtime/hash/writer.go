package hash

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/predicategen/predicate-gen/runtime/rawjson"
)

// hashWriter builds the text that is hashed. Users store these hashes, so the
// text for a value must never change. Its grammar is:
//
//	n  t  f          null, true and false
//	#15e-1;          a number
//	3:abc            a string, after its length in bytes
//	[ ... ]          a list
//	{ 1:a ... }      an object, sorted by name
//	j ...  x3:abc    raw JSON, and raw JSON that counts as bytes
type hashWriter struct {
	text []byte
	// parts holds the entries and items that are written, and not yet sorted.
	parts []hashPart
}

// hashPart is where an entry of a map, or an item of a list, stands in the text.
type hashPart struct {
	key        string
	start, end int
}

var hashWriters = sync.Pool{New: func() any { return &hashWriter{} }}

func (w *hashWriter) put(symbol byte) {
	w.text = append(w.text, symbol)
}

func (w *hashWriter) putLength(length int) {
	switch {
	case length < 10: // Nearly all strings are short, and this is much faster than strconv.
		w.text = append(w.text, '0'+byte(length), ':')
	case length < 100:
		w.text = append(w.text, '0'+byte(length/10), '0'+byte(length%10), ':')
	default:
		w.text = append(strconv.AppendInt(w.text, int64(length), 10), ':')
	}
}

func (w *hashWriter) putString(text string) {
	w.putLength(len(text))
	w.text = append(w.text, text...)
}

func (w *hashWriter) putBytes(data []byte) {
	w.putLength(len(data))
	w.text = append(w.text, data...)
}

func (w *hashWriter) putBool(value bool) {
	if value {
		w.put('t')
	} else {
		w.put('f')
	}
}

// startNumber is followed by the digits of an integer, and by endNumber.
func (w *hashWriter) startNumber() (start int) {
	w.put('#')
	return len(w.text)
}

// endNumber multiplies the integer by a power of ten, and spells the result as rawjson.CanonicalNumber does.
func (w *hashWriter) endNumber(start int, exponent int64) {
	significant := bytes.TrimRight(w.text[start:], "0")
	if len(significant) == 0 {
		w.text = append(w.text[:start], "0;"...)
		return
	}
	end := start + len(significant)
	exponent += int64(len(w.text) - end)
	w.text = append(strconv.AppendInt(append(w.text[:end], 'e'), exponent, 10), ';')
}

// putNumber writes a number that is in its canonical spelling already.
func (w *hashWriter) putNumber(number json.Number) {
	w.text = append(append(append(w.text, '#'), number...), ';')
}

// putRawJSON writes the same text for two documents exactly if rawjson.Equal finds them equal.
func (w *hashWriter) putRawJSON(data []byte) {
	if document, ok := rawjson.Decode(data); ok {
		w.put('j')
		w.putDocument(document)
	} else {
		w.put('x')
		w.putBytes(data)
	}
}

func (w *hashWriter) putDocument(document any) {
	switch document := document.(type) {
	case bool:
		w.putBool(document)
	case string:
		w.putString(document)
	case json.Number:
		w.putNumber(document)
	case []any:
		w.put('[')
		for _, item := range document {
			w.putDocument(item)
		}
		w.put(']')
	case map[any]any:
		names := make([]string, 0, len(document))
		for name := range document {
			names = append(names, name.(string))
		}
		slices.Sort(names)
		w.put('{')
		for _, name := range names {
			w.putString(name)
			w.putDocument(document[name])
		}
		w.put('}')
	default:
		w.put('n')
	}
}

// endPart notes that the text from start on is one entry or item.
func (w *hashWriter) endPart(key string, start int) {
	w.parts = append(w.parts, hashPart{key, start, len(w.text)})
}

// sortParts sorts the parts from first on, which end the text, by their keys and then by their text.
func (w *hashWriter) sortParts(first int) {
	parts := w.parts[first:]
	w.parts = w.parts[:first]
	if len(parts) < 2 {
		return
	}
	start, end := parts[0].start, len(w.text)
	slices.SortFunc(parts, func(a, b hashPart) int {
		if a.key != b.key {
			return strings.Compare(a.key, b.key)
		}
		return bytes.Compare(w.text[a.start:a.end], w.text[b.start:b.end])
	})
	for _, part := range parts {
		w.text = append(w.text, w.text[part.start:part.end]...)
	}
	w.text = append(w.text[:start], w.text[end:]...)
}
