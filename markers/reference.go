package markers

import (
	"embed"
	"fmt"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed syntax.md
var syntax string

// examples holds an archive for each marker: its use, and the code that is
// generated for it. TestExamples in package generator keeps them true.
//
//go:embed examples
var examples embed.FS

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
	fmt.Fprintf(&page, "\n%s\n## Limits\n\nA marker holds at most %d bytes, a path %d segments, and `via` %d kinds.\n", syntax, MaxMarkerBytes, MaxPathSegments, MaxViaKinds)
	return strings.ReplaceAll(page.String(), "\r\n", "\n")
}

func (d definition) reference() string {
	section := "\n## " + Prefix + d.name + "\n"
	for paragraph := range strings.SplitSeq(d.summary, "\n\n") {
		section += "\n" + fill(paragraph, "")
	}
	for i, arg := range d.arguments {
		if i == 0 {
			section += "\n"
		}
		schema := d.grammar.Fields[arg.name]
		argType := strings.NewReplacer("*", "", "[]string", "list").Replace(schema.TypeString())
		if !schema.Optional {
			argType += ", required"
		}
		section += fill(fmt.Sprintf("- **`%s`** (%s). %s Example: `%[1]s=%[4]s`", arg.name, argType, arg.help, arg.example), "  ")
	}

	path := "examples/" + d.name + ".txtar"
	archive, _ := examples.ReadFile(path) // A test fails if it is missing.
	lead := "For example:"
	for _, file := range txtar.Parse(archive).Files {
		section += fmt.Sprintf("\n%s\n\n<!-- from: markers/%s -->\n```go\n%s```\n", lead, path, file.Data)
		lead = "This generates:"
	}
	return section
}

// fill breaks a paragraph into lines, and indents all but the first.
func fill(paragraph, indent string) string {
	const width = 120
	words := strings.Fields(paragraph)
	text, line := "", words[0]
	for _, word := range words[1:] {
		if len(line)+1+len(word) > width {
			text, line = text+line+"\n", indent+word
		} else {
			line += " " + word
		}
	}
	return text + line + "\n"
}
