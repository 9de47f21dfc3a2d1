package jsonhash

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Arguments holds the paths of a +kube:hash. A selector must name its field, and a key may hold no bracket.
type Arguments struct {
	Fields, Ignore, Unordered []string
}

// path holds steps such as spec, [*], [name=a] and ["key*"]. It has ended when it has none.
type path []string

// paths is what is left of the arguments at one value.
type paths struct {
	fields, ignore, unordered []path
}

var stepPattern = regexp.MustCompile(`\[[^\]]*\]|[^.\[]+`)

func parse(texts []string) (parsed []path) {
	for _, text := range texts {
		parsed = append(parsed, stepPattern.FindAllString(text, -1))
	}
	return parsed
}

func (a Arguments) paths(schema reflect.Type) paths {
	p := paths{parse(a.Fields), parse(a.Ignore), parse(a.Unordered)}
	if a.Fields == nil {
		p.fields, p.ignore = []path{{}}, append(p.ignore, parse([]string{"apiVersion", "kind", "metadata", "status"})...)
	} else if slices.Equal(a.Fields, []string{"*"}) {
		p.fields, p.ignore = []path{{}}, append(p.ignore, parse([]string{"apiVersion", "kind", "metadata.resourceVersion", "metadata.managedFields"})...)
	}
	for i := range p.ignore {
		for p.ignore[i][len(p.ignore[i])-1] == "[*]" {
			p.ignore[i] = p.ignore[i][:len(p.ignore[i])-1]
		}
	}
	all := slices.Clone(p.fields)
	p.fields = slices.DeleteFunc(p.fields, func(narrow path) bool {
		return !narrow.passesIgnoredField(schema) && slices.ContainsFunc(all, func(wide path) bool { return wide.covers(narrow) && !narrow.covers(wide) })
	})
	return p.withoutIgnored()
}

func (p path) passesIgnoredField(t reflect.Type) bool {
	for _, step := range p {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			t = t.Elem()
		} else if field := fieldsOf(t)[step]; field.Tag.Get("hash") == "ignore" {
			return true
		} else {
			t = field.Type
		}
	}
	return false
}

func covers(wide, narrow string) bool {
	prefix, isPrefix := strings.CutSuffix(wide, `*"]`)
	return wide == narrow || wide == "[*]" || isPrefix && strings.HasPrefix(narrow, prefix)
}

func (p path) covers(other path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], covers)
}

func (p path) hasEnded() bool { return len(p) == 0 }

// firstStep takes a path that has ended to go on to every item.
func firstStep(p path) string {
	if p.hasEnded() {
		return "[*]"
	}
	return p[0]
}

func (p paths) isWhole() bool { return slices.ContainsFunc(p.fields, path.hasEnded) }

func (p paths) withoutIgnored() paths {
	p.fields = slices.DeleteFunc(slices.Clone(p.fields), func(field path) bool {
		return slices.ContainsFunc(p.ignore, func(ignored path) bool { return ignored.covers(field) })
	})
	return p
}

// keeping drops the paths in fields whose first step keep does not accept.
func (p paths) keeping(keep func(step string) bool) paths {
	p.fields = slices.DeleteFunc(slices.Clone(p.fields), func(field path) bool { return !keep(firstStep(field)) })
	return p
}

// into takes the paths whose first step picks a value on to that value.
func (p paths) into(picks func(step string) bool) paths {
	follow := func(all []path) (rest []path) {
		for _, one := range all {
			if !one.hasEnded() && picks(one[0]) {
				rest = append(rest, one[1:])
			}
		}
		return rest
	}
	inner := paths{follow(p.fields), follow(p.ignore), follow(p.unordered)}
	if p.isWhole() {
		inner.fields = append(inner.fields, path{})
	}
	return inner.withoutIgnored()
}

func (p paths) intoField(name, marker string) paths {
	if marker == "ignore" {
		p.fields = slices.DeleteFunc(slices.Clone(p.fields), path.hasEnded)
	}
	inner := p.into(func(step string) bool { return step == name })
	if marker == "unordered" {
		inner.unordered = append(inner.unordered, path{})
	}
	return inner
}
