package report

import (
	"fmt"
	"strings"
	"unicode"
)

// prose returns text that Markdown shows as it is.
func prose(text string) string {
	return escape(text, "&#%d;", `"':;+?`)
}

// label returns text that Mermaid shows as it is, between double quotes.
func label(text string) string {
	return escape(text, "#%d;", "")
}

// code returns text as code, fit for a table's cell.
func code(text string) string {
	// Renderers disagree on how these are escaped in a code span.
	if strings.ContainsFunc(text, func(r rune) bool { return strings.ContainsRune("`|", r) || !unicode.IsPrint(r) }) {
		return "<code>" + prose(text) + "</code>"
	}
	return "`" + text + "`"
}

// escape spells as an entity each character that could be markup. Those in harmless cannot, in its language.
func escape(text, entity, harmless string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,/-=()"+harmless, r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, entity, r)
		}
	}
	return escaped.String()
}
