package markers

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const brokenString = "this string has no closing quote, or an invalid escape"

// span is a piece of a marker, and where in the marker it starts.
type span struct {
	text   string
	offset int
}

func (s span) slice(from, to int) span {
	return span{s.text[from:to], s.offset + from}
}

func (s span) from(start int) span {
	return s.slice(start, len(s.text))
}

func (s span) trimmed() span {
	s = s.from(len(s.text) - len(strings.TrimLeft(s.text, " \t")))
	return s.slice(0, len(strings.TrimRight(s.text, " \t")))
}

// isEmpty reports whether s is nothing, or a quoted nothing.
func (s span) isEmpty() bool {
	return s.text == "" || s.text == `""` || s.text == "``"
}

func isQuote(c byte) bool {
	return c == '"' || c == '`'
}

// maskStrings returns text with the inside of each quoted string blanked out,
// so that a search for punctuation finds only the marker's own.
func maskStrings(text string) string {
	masked := []byte(text)
	for i := 0; i < len(text); i++ {
		if !isQuote(text[i]) {
			continue
		}
		if quoted, err := strconv.QuotedPrefix(text[i:]); err == nil {
			copy(masked[i:], strings.Repeat("_", len(quoted)))
			i += len(quoted) - 1
		}
	}
	return string(masked)
}

// withoutSpaces removes the spaces and tabs that are outside strings.
func withoutSpaces(text string) string {
	var kept []byte
	for i, c := range []byte(maskStrings(text)) {
		if c != ' ' && c != '\t' {
			kept = append(kept, text[i])
		}
	}
	return string(kept)
}

var selectorWithComma = regexp.MustCompile(`\[[^\[\]]*=[^\[\]]*,[^\[\]]*\]`)

// stripComment cuts trailing space and a // comment off a marker, and rejects
// what no marker may hold.
func stripComment(text string) (string, *Error) {
	uncut, _, hasComment := strings.Cut(maskStrings(text), "//")
	masked := strings.TrimRightFunc(uncut, unicode.IsSpace)
	text = text[:len(masked)]
	for at, r := range text {
		if r == utf8.RuneError || r != '\t' && !unicode.IsPrint(r) {
			return "", errorAt(at, "invisible or invalid character %U; remove it, or write it as an escape in a quoted string", r)
		}
	}
	for at, r := range masked {
		switch {
		case strings.ContainsRune("“”‘’„«»", r):
			return "", errorAt(at, `typographic quote %c; write straight double quotes, as in data["key"] (gofmt makes typographic quotes from '' and from two backticks)`, r)
		case r == '\'':
			return "", errorAt(at, `single quotes do not quote; write double quotes, as in data["key"]`)
		case isQuote(masked[at]):
			return "", errorAt(at, "%s; strings are written as in Go", brokenString)
		case strings.HasPrefix(masked[at:], "/*"):
			return "", errorAt(at, `/* outside a string; quote a key prefix, as in labels["example.com/*"], and start a comment with //`)
		}
	}
	if hasComment && masked == uncut {
		return "", errorAt(len(text), `this // would cut off the rest of the marker; quote a value that holds it, as in =="https://example.com", or put a space before a comment`)
	}
	if twoFields := selectorWithComma.FindStringIndex(masked); twoFields != nil {
		return "", errorAt(twoFields[0], "a selector tests one field; select by one and test the other, as in conditions[type=Ready].status==True")
	}
	return text, nil
}

// split cuts s at each separator that is outside strings and braces.
func (s span) split(separator byte) (pieces []span) {
	masked, start, depth := maskStrings(s.text), 0, 0
	for i := range len(masked) {
		switch c := masked[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == separator && depth == 0:
			pieces = append(pieces, s.slice(start, i).trimmed())
			start = i + 1
		}
	}
	return append(pieces, s.from(start).trimmed())
}
