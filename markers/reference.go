package markers

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed syntax.md
var syntax string

// Reference returns the marker reference, in Markdown.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Markers\n\n<!-- The output of predicate-gen --markers. Edit markers/ and run make generate. -->\n\n")
	page.WriteString("| Marker | On | Generates |\n|---|---|---|\n")
	for _, def := range definitions() {
		places := make([]string, len(def.places))
		for i, place := range def.places {
			places[i] = place.String()
		}
		generates := "nothing"
		if def.generates != "" {
			generates = "`" + def.generates + "`"
		}
		fmt.Fprintf(&page, "| [`%s%s`](#kube%[2]s) | %s | %s |\n", Prefix, def.name, strings.Join(places, ", "), generates)
	}
	for _, def := range definitions() {
		page.WriteString(def.reference())
	}
	fmt.Fprintf(&page, "\n%s\n## Limits\n\nA marker holds at most %d bytes, a path %d segments, and `via` %d kinds.\n",
		strings.ReplaceAll(syntax, "\r\n", "\n"), MaxMarkerBytes, MaxPathSegments, MaxViaKinds)
	return page.String()
}

func (d definition) reference() string {
	grammar := d.grammar()
	help := registry().HelpFor(grammar)
	section := fmt.Sprintf("\n## %s%s\n\n%s\n\n    // %[1]s%[2]s%[4]s\n", Prefix, d.name, help.Summary, d.example)
	for i, arg := range d.argNames() {
		if i == 0 {
			section += "\n| Argument | Type | Meaning |\n|---|---|---|\n"
		}
		schema := grammar.Fields[arg]
		argType := strings.NewReplacer("*", "", "[]string", "list").Replace(schema.TypeString())
		if !schema.Optional {
			argType += ", required"
		}
		section += fmt.Sprintf("| `%s` | %s | %s |\n", arg, argType, help.FieldsHelp(grammar)[arg].Summary)
	}
	return section
}
