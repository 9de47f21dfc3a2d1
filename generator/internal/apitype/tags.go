package apitype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/gengo/v2/codetags"
	"k8s.io/gengo/v2/namer"
	gengotypes "k8s.io/gengo/v2/types"
)

// This is the only file that uses gengo, whose API is not promised to be stable.

// TagValues returns the value of each tag of one name, in its + and +k8s: forms.
func TagValues(lines []string, name string) (values []string) {
	for _, prefix := range []string{"+", "+k8s:"} {
		// controller-gen also writes name:=value.
		extracted := codetags.Extract(prefix, lines)
		for _, text := range slices.Concat(extracted[name], extracted[name+":"]) {
			_, value, _ := strings.Cut(text, "=")
			if tag, err := codetags.Parse(text); err == nil && tag.ValueTag == nil {
				value = tag.Value
			}
			if value = unquote(value); !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}

// Tag returns the value of the first tag of one name.
func Tag(lines []string, name string) (string, bool) {
	if values := TagValues(lines, name); len(values) > 0 {
		return values[0], true
	}
	return "", false
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

// ClientGenPlural returns the resource name that client-gen gives a kind, as Kubernetes' own types have it.
func ClientGenPlural(kind string) string {
	return namer.NewAllLowercasePluralNamer(map[string]string{"Endpoints": "Endpoints"}).Name(&gengotypes.Type{Name: gengotypes.Name{Name: kind}})
}

var wordInName = regexp.MustCompile(`[\pL\pN]+`)

// ExportedName joins the words of a path or a key into part of a Go name.
func ExportedName(text string) string {
	return namer.Joiner(namer.IC, namer.IC)("", wordInName.FindAllString(strings.Map(asciiOnly, text), -1), "")
}

// asciiOnly is there because gengo's namer capitalizes bytes.
func asciiOnly(r rune) rune {
	if r > 127 {
		return ' '
	}
	return r
}
