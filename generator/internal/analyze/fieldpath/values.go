package fieldpath

import (
	"cmp"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// checkSelectors checks the value in each [field=value] of a route.
func (r *Resolver) checkSelectors(in argument, route apitype.Route) (ok bool) {
	ok = true
	for i, hop := range route {
		if hop.Match == nil {
			continue
		}
		segment := hop.Written()
		value := markers.Value{Text: segment.Value, Offset: segment.ValueOffset()}
		ok = r.checkValue(in, selectedField(route[:i+1]), route[:i].String()+"[*]."+hop.MatchField, value) && ok
	}
	return ok
}

// checkValue reports a value that fits the type at the end of a route, and yet
// cannot match there, or is not what its writer means. It is ok after a warning.
func (r *Resolver) checkValue(in argument, route apitype.Route, path string, value markers.Value) (ok bool) {
	t, at := route.End(), in.pos+token.Pos(value.Offset)
	// An enum does not list the empty string of a field that is not set.
	if value.Text == "" || !t.IsString() && t.Scalar != plan.IntOrString && t.Scalar != plan.Bytes {
		return true
	}
	why, certain := r.OutsideEnum(route, value.Text)
	if why != "" {
		why = path + " " + why
	} else {
		why = r.unlikelyText(in, route, value.Text)
	}
	if strings.HasPrefix(in.text[value.Offset:], value.Text) { // Quotes say that text is meant.
		why = cmp.Or(r.misreadValue(in, value.Text, why != ""), why)
	}
	if certain {
		r.log.Errorf(at, "%s", why)
	} else if why != "" {
		r.log.Warnf(at, "%s", why)
	}
	return !certain
}

// OutsideEnum returns why an Enum rules a value out, in words that read on from
// its path, or "". That is certain only if every Enum is the user's own and
// lacks the value: another module may publish CRDs that allow more.
func (r *Resolver) OutsideEnum(route apitype.Route, value string) (why string, certain bool) {
	enums := route.Enums()
	at := slices.IndexFunc(enums, func(enum apitype.Enum) bool { return !enum.Replaced && !slices.Contains(enum.Values, value) })
	if at < 0 {
		return "", false
	}
	advice := markers.Suggest(value, enums[at].Values)
	if r.universe.InAnotherModule(enums[at].Package) {
		return fmt.Sprintf("has an Enum without %q, so this matches only if the installed CRD allows more, as an experimental one may; %s", value, advice), false
	}
	return fmt.Sprintf("can never be %q, because its Enum does not list it; %s", value, advice),
		!slices.ContainsFunc(enums, func(enum apitype.Enum) bool { return slices.Contains(enum.Values, value) })
}

// misreadValue returns why an unquoted value looks like something other than text, or "".
func (r *Resolver) misreadValue(in argument, text string, suspect bool) string {
	if !suspect && !strings.Contains(text, ".") {
		// A constant such as Ready often has its name as its value.
		if value, ok := r.valueOfExported(in.home, text); ok && value != text {
			return fmt.Sprintf("%s is compared as text, and the Go constant of that name is %q; write $%[1]s for the constant, or %[1]q if you mean the text", text, value)
		}
		return ""
	}
	if constant := r.constantIn(in, text); constant != "" {
		return comparedAsText(text, constant)
	}
	if path, err := markers.ParsePath(text); err == nil && len(path) > 1 {
		if _, err := in.kind.Object.Resolve(path); err == nil {
			return fmt.Sprintf("%s is compared as text, because a test cannot compare two fields; compare them in Go with Where, or write %[1]q if you mean the text", text)
		}
	}
	return ""
}

// valueOfExported leaves out unexported constants, since many values are lower-case words.
func (r *Resolver) valueOfExported(importPath, name string) (value string, ok bool) {
	if !token.IsExported(name) || !token.IsIdentifier(name) {
		return "", false
	}
	return r.universe.StringValueOf(importPath, name)
}

func comparedAsText(text, constant string) string {
	return fmt.Sprintf("%s is compared as text; for the value of the Go constant, write %s", text, constant)
}

// builtInImport matches the usual name of a package of k8s.io/api, such as corev1.
var builtInImport = regexp.MustCompile(`^([a-z]+)(v\d\w*)$`)

// constantIn returns the $Name for text that names a constant as Go code beside the marker would, or "".
func (r *Resolver) constantIn(in argument, text string) string {
	importPath, name := in.home, text
	if qualifier, selected, isQualified := strings.Cut(text, "."); isQualified {
		importPath, name = r.universe.ImportNames(in.pos)[qualifier], selected
		// A file does not import a package that only its comments use.
		if parts := builtInImport.FindStringSubmatch(qualifier); importPath == "" && parts != nil && token.IsExported(name) && token.IsIdentifier(name) {
			if parts[1] == "meta" {
				return in.spellConstant(apitype.MetaPackage, name)
			}
			return in.spellConstant("k8s.io/api/"+parts[1]+"/"+parts[2], name)
		}
	}
	if importPath == "" || !token.IsIdentifier(name) || !r.universe.IsConstant(importPath, name) {
		return ""
	}
	return in.spellConstant(importPath, name)
}

// spellConstant returns a constant as a marker names it.
func (in argument) spellConstant(importPath, name string) string {
	if importPath == in.home {
		return "$" + name
	}
	return "$" + strings.TrimPrefix(importPath, "k8s.io/api/") + "." + name
}

// constantAsKey returns the error for a path that has a constant's name as a map's key at an offset, or "".
func (r *Resolver) constantAsKey(in argument, path markers.Path, offset int) string {
	at := slices.IndexFunc(path, func(segment markers.Segment) bool { return segment.Offset == offset })
	if at < 1 || path[at].Kind != markers.ShortSelector {
		return ""
	}
	route, err := in.kind.Object.Resolve(path[:at])
	if err != nil {
		return ""
	}
	constant := r.constantIn(in, path[at].Value)
	if t := route.Dereferenced().End(); constant == "" || t.Kind != apitype.Map || !t.Key.IsString() {
		return ""
	}
	return fmt.Sprintf("%s is a Go constant; to use its value as the key, write %s[%s]", path[at].Value, path[:at], constant)
}
