package markers

import (
	"embed"
	"fmt"
	"regexp"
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
		fmt.Fprintf(&page, "| [`%s%s`](#kube%s) | %s | %s |\n", Prefix, def.name, strings.ToLower(def.name), strings.Join(places, ", "), generates)
	}
	page.WriteString("\n" + fill("A marker that stands on a type can stand on the package instead, with `for=` naming a type of any package, as in `for=core/v1.Secret`. "+
		"[markers/examples](../markers/examples) has the code that each example below generates.", ""))
	var relation definition
	for _, def := range definitions() {
		if page.WriteString(def.reference()); def.isRelation {
			relation = def
		}
	}
	page.WriteString("\n## Arguments of every relation\n" + relation.argumentList(relation.arguments[:len(relationArguments())]))
	fmt.Fprintf(&page, "\n%s\n## Limits\n\nA marker holds at most %d bytes, a path %d segments, and `via` %d kinds.\n", syntax, MaxMarkerBytes, MaxPathSegments, MaxViaKinds)
	return strings.ReplaceAll(page.String(), "\r\n", "\n")
}

func (d definition) reference() string {
	section := "\n## " + Prefix + d.name + "\n"
	for paragraph := range strings.SplitSeq(d.summary, "\n\n") {
		section += "\n" + fill(paragraph, "")
	}
	own := d.arguments
	if d.isRelation {
		own, section = own[len(relationArguments()):], section+"\nIt takes the [arguments of every relation](#arguments-of-every-relation).\n"
	}
	path := "examples/" + d.name + ".txtar"
	archive, _ := examples.ReadFile(path) // A test fails if it is missing.
	return section + d.argumentList(own) + fmt.Sprintf("\n<!-- from: markers/%s -->\n```go\n%s```\n", path, markedLines(string(txtar.Parse(archive).Files[0].Data)))
}

// markedLines returns the markers in some source, each group with the line that it stands on.
func markedLines(source string) string {
	var groups []string
	for _, group := range markedLine.FindAllString(source, -1) {
		groups = append(groups, strings.TrimRight(strings.ReplaceAll("\n"+group, "\n\t", "\n"), "\n")[1:]+"\n")
	}
	return strings.Join(groups, "// ...\n")
}

var markedLine = regexp.MustCompile(`(?m)(^\t?// \+kube:.*\n)+.*\n`)

// argumentList describes some of a marker's arguments. The page describes for= once, at its top.
func (d definition) argumentList(arguments []argument) (list string) {
	for _, arg := range arguments {
		required := ""
		if !d.grammar.Fields[arg.name].Optional {
			required = " (required)"
		}
		if arg.help != forArgument().help {
			list += fill(fmt.Sprintf("- **`%s=%s`**%s %s", arg.name, arg.example, required, arg.help), "  ")
		}
	}
	if list == "" {
		return ""
	}
	return "\n" + list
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
