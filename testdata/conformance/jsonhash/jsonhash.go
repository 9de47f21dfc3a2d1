// Package jsonhash implements docs/hashes.md on JSON documents. It shares no code
// with the generator or its output, so that it can judge both them and the page.
//
// A Go type serves as the schema, and no Go value is read. The struct tags
// hash:"ignore" and hash:"unordered" stand for the field markers.
package jsonhash

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Sum returns the hash of one object.
func Sum(schema reflect.Type, document []byte, args Arguments) (string, error) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var object any
	if err := decoder.Decode(&object); err != nil {
		return "", err
	}
	if schema.PkgPath() == "k8s.io/api/core/v1" && schema.Name() == "Secret" {
		moveStringData(object.(map[string]any))
	}
	root := args.paths(schema).value(schema, object)
	sum := sha256.Sum256([]byte("[" + cmp.Or(root.text, "{}") + "]"))
	return hex.EncodeToString(sum[:16]), nil
}

// moveStringData does to a Secret what the API server does.
func moveStringData(secret map[string]any) {
	data, _ := secret["data"].(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	written, _ := secret["stringData"].(map[string]any)
	for key, text := range written {
		data[key] = base64.StdEncoding.EncodeToString([]byte(text.(string)))
	}
	secret["data"] = data
	delete(secret, "stringData")
}

// value is the text of a value. That of an absent one is empty.
type value struct {
	text  string
	isSet bool
}

func (v value) orNull() string { return cmp.Or(v.text, "n") }

func (p paths) value(t reflect.Type, document any) value {
	if t.Kind() == reflect.Pointer {
		if document == nil {
			return value{}
		}
		inner := p.value(t.Elem(), document)
		return value{inner.text, inner.text != ""}
	}
	if scalar, ok := scalarValue(t, document); ok {
		return scalar
	}
	members, _ := document.(map[string]any)
	items, _ := document.([]any)
	switch t.Kind() {
	case reflect.Struct:
		return p.structValue(t, members)
	case reflect.Map:
		return p.mapValue(t, members)
	default:
		return p.listValue(t, items)
	}
}

func (p paths) structValue(t reflect.Type, members map[string]any) value {
	written, present := map[string]string{}, p.isWhole()
	for name, field := range fieldsOf(t) {
		if inner := p.intoField(name, field.Tag.Get("hash")); len(inner.fields) > 0 {
			member := inner.value(field.Type, members[name])
			if present = present || member.text != ""; member.isSet {
				written[name] = member.text
			}
		}
	}
	if !present {
		return value{}
	}
	return value{object(written), len(written) > 0}
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			inline := fieldsOf(field.Type)
			maps.Copy(inline, fields)
			fields = inline
		} else if name != "-" && field.IsExported() {
			fields[cmp.Or(name, field.Name)] = field
		}
	}
	return fields
}

func (p paths) mapValue(t reflect.Type, entries map[string]any) value {
	written, many := map[string]string{}, p.keeping(func(step string) bool { return strings.Contains(step, "*") })
	for key, entry := range entries {
		picks := func(step string) bool { return covers(step, `["`+key+`"]`) }
		if inner := p.into(picks); len(inner.fields) > 0 {
			if v := inner.value(t.Elem(), entry); v.text != "" || len(many.into(picks).fields) > 0 {
				written[key] = v.orNull()
			}
		}
	}
	if len(written) == 0 && len(many.fields) == 0 {
		return value{}
	}
	return value{object(written), len(written) > 0}
}

func (p paths) listValue(t reflect.Type, items []any) value {
	groups := map[string]value{}
	for _, path := range p.fields {
		selector := firstStep(path)
		groups[strings.Trim(selector, "[]")] = p.keeping(func(step string) bool { return step == selector }).items(t, items, selector)
	}
	if all, ok := groups["*"]; ok && len(groups) == 1 {
		return all
	}
	written := map[string]string{}
	for name, group := range groups {
		if group.isSet {
			written[name] = group.text
		}
	}
	return value{object(written), len(written) > 0}
}

func (p paths) items(t reflect.Type, items []any, selector string) value {
	var texts []string
	var isSet bool
	for _, item := range items {
		members, _ := item.(map[string]any)
		picks := func(step string) bool {
			name, want, _ := strings.Cut(strings.Trim(step, "[]"), "=")
			return step == "[*]" || members[name] != nil && fmt.Sprint(members[name]) == want
		}
		if inner := p.into(picks); picks(selector) && len(inner.fields) > 0 {
			v := inner.value(t.Elem(), item)
			texts, isSet = append(texts, v.orNull()), isSet || v.isSet
		}
	}
	if t.Kind() == reflect.Slice {
		isSet = len(texts) > 0
	}
	if slices.ContainsFunc(p.unordered, path.hasEnded) {
		slices.Sort(texts)
	}
	return value{"[" + strings.Join(texts, "") + "]", isSet}
}

func scalarValue(t reflect.Type, document any) (_ value, ok bool) {
	text, isText := document.(string)
	digits, _ := document.(json.Number)
	switch name := t.String(); {
	case name == "resource.Quantity":
		amount := resource.MustParse(cmp.Or(text, string(digits), "0"))
		return number(amount.AsDec().String()), true
	case name == "v1.Time", name == "v1.MicroTime", name == "time.Time":
		instant, _ := time.Parse(time.RFC3339, text) // Null gives the zero time.
		return value{str(instant.UTC().Format(time.RFC3339Nano)), !instant.IsZero()}, true
	case t == reflect.TypeFor[metav1.Duration]():
		duration, _ := time.ParseDuration(text)
		return number(strconv.FormatInt(int64(duration), 10)), true
	case name == "runtime.RawExtension", name == "v1.FieldsV1", name == "v1.JSON", name == "json.RawMessage":
		if document == nil {
			return value{"x0:", false}, true
		}
		return value{"j" + raw(document), true}, true
	case name == "intstr.IntOrString" && isText:
		return value{str(text), true}, true
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		data, _ := base64.StdEncoding.DecodeString(text)
		return value{str(string(data)), len(data) > 0}, true
	case t.Kind() == reflect.String:
		return value{str(text), text != ""}, true
	case t.Kind() == reflect.Bool:
		return value{raw(document == true), document == true}, true
	case name == "intstr.IntOrString", t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		return number(cmp.Or(string(digits), "0")), true
	}
	return value{}, false
}

func raw(document any) string {
	switch document := document.(type) {
	case bool:
		return strconv.FormatBool(document)[:1]
	case string:
		return str(document)
	case json.Number:
		return number(string(document)).text
	case []any:
		text := "["
		for _, item := range document {
			text += raw(item)
		}
		return text + "]"
	case map[string]any:
		written := map[string]string{}
		for name, member := range document {
			written[name] = raw(member)
		}
		return object(written)
	default:
		return "n"
	}
}

func str(text string) string {
	return strconv.Itoa(len(text)) + ":" + text
}

func object(members map[string]string) string {
	text := "{"
	for _, name := range slices.Sorted(maps.Keys(members)) {
		text += str(name) + members[name]
	}
	return text + "}"
}

var decimal = regexp.MustCompile(`^(-?)(\d+)\.?(\d*)[eE]?(.*)$`)

func number(text string) value {
	parts := decimal.FindStringSubmatch(text)
	exponent, _ := strconv.Atoi(cmp.Or(parts[4], "0"))
	digits, exponent := strings.TrimLeft(parts[2]+parts[3], "0"), exponent-len(parts[3])
	if digits == "" {
		return value{"#0;", false}
	}
	for ; strings.HasSuffix(digits, "0"); exponent++ {
		digits = digits[:len(digits)-1]
	}
	return value{fmt.Sprintf("#%s%se%d;", parts[1], digits, exponent), true}
}
