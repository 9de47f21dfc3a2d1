package markers

import (
	"strconv"
	"strings"
	"unicode"
)

// Path is a way from an object to values in it. A path with no segments is *, the whole object.
type Path []Segment

// SegmentKind says how a segment is written.
type SegmentKind int

// The kinds of segment.
const (
	// Field is .name.
	Field SegmentKind = iota
	// Each is [*].
	Each
	// Key is ["value"].
	Key
	// KeyPrefix is ["value*"], or [$Name*].
	KeyPrefix
	// Selector is [name=value].
	Selector
	// ShortSelector is [value]. [$Name] is one too, though after a map it stands for a key.
	ShortSelector
)

// Segment is one step of a path.
type Segment struct {
	Kind        SegmentKind
	Name, Value string
	// Offset is where the segment starts in the text that was parsed.
	Offset int
	// Constant says that Value starts with a $ outside quotes, and so names a Go constant.
	Constant bool
}

// ValueOffset returns where a bracket's Value starts in the text that was parsed.
func (s Segment) ValueOffset() int {
	if s.Kind == Selector {
		return s.Offset + len("["+s.Name+"=")
	}
	return s.Offset + len("[")
}

// String returns the path in its canonical spelling.
func (p Path) String() string {
	if len(p) == 0 {
		return "*"
	}
	var text strings.Builder
	for _, segment := range p {
		text.WriteString(segment.String())
	}
	return strings.TrimPrefix(text.String(), ".")
}

// String returns the segment as it is written after another.
func (s Segment) String() string {
	switch s.Kind {
	case Field:
		if s.Name == "" || strings.ContainsFunc(s.Name, isNotNameRune) {
			return "[" + strconv.Quote(s.Name) + "]"
		}
		return "." + s.Name
	case Each:
		return "[*]"
	case Key:
		return "[" + strconv.Quote(s.Value) + "]"
	case KeyPrefix:
		if s.Constant {
			return "[" + s.Value + "*]"
		}
		return "[" + strconv.Quote(s.Value+"*") + "]"
	case Selector:
		return "[" + s.Name + "=" + Value{Text: s.Value, Constant: s.Constant}.String() + "]"
	default:
		return "[" + s.Value + "]"
	}
}

// ParsePath parses a path such as spec.containers[*].image.
func ParsePath(text string) (Path, *Error) {
	if text == "*" {
		return Path{}, nil
	}
	s := scanner{text: text}
	path, err := s.path()
	if err == nil && !s.done() {
		return nil, s.unexpected(`a path continues with .name, [*], ["key"] or [name=value]`)
	}
	return path, err
}

func isNotNameRune(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-$@", r)
}

func isNotValueRune(r rune) bool {
	return isNotNameRune(r) && !strings.ContainsRune("./:+%", r)
}

func quoteIfNeeded(value string) string {
	if value == "" || strings.ContainsFunc(value, isNotValueRune) || strings.Contains(value, "//") || isConstant(value, false) {
		return strconv.Quote(value)
	}
	return value
}

func isConstant(value string, quoted bool) bool {
	return !quoted && strings.HasPrefix(value, "$")
}

// scanner reads paths and tests.
type scanner struct {
	text string
	at   int
}

func (s *scanner) done() bool {
	return s.at == len(s.text)
}

func (s *scanner) accept(prefix string) bool {
	if !strings.HasPrefix(s.text[s.at:], prefix) {
		return false
	}
	s.at += len(prefix)
	return true
}

func (s *scanner) until(stop func(rune) bool) string {
	word := s.text[s.at:]
	if end := strings.IndexFunc(word, stop); end >= 0 {
		word = word[:end]
	}
	s.at += len(word)
	return word
}

func (s *scanner) unexpected(advice string) *Error {
	if s.done() {
		return errorAt(s.at, "unexpected end of %q; %s", s.text, advice)
	}
	return errorAt(s.at, "unexpected %q; %s", s.text[s.at:], advice)
}

// value reads a quoted string or a bare word.
func (s *scanner) value() (value string, quoted bool, err *Error) {
	if s.done() || !isQuote(s.text[s.at]) {
		if value = s.until(isNotValueRune); value == "" {
			return "", false, s.unexpected(`expected a value; quote one that is empty or holds punctuation, as in ""`)
		}
		return value, false, nil
	}
	literal, prefixErr := strconv.QuotedPrefix(s.text[s.at:])
	value, unquoteErr := strconv.Unquote(literal)
	if prefixErr != nil || unquoteErr != nil {
		return "", false, s.unexpected(brokenString)
	}
	s.at += len(literal)
	return value, true, nil
}

// path reads as much as forms a path.
func (s *scanner) path() (Path, *Error) {
	var path Path
	s.accept(".")
	for {
		start := s.at
		var segment Segment
		switch {
		case len(path) == 0 || s.accept("."):
			start = s.at
			if segment.Name = s.until(isNotNameRune); segment.Name == "" {
				return nil, s.unexpected("expected a field's JSON name; to mean all of a struct name the struct, and for a list's items write list[*]")
			}
		case s.accept("["):
			var err *Error
			if segment, err = s.bracket(); err != nil {
				return nil, err
			}
		default:
			return path, nil
		}
		if len(path) == MaxPathSegments {
			return nil, errorAt(start, "this path has more than %d segments, which is the limit; name a parent instead", MaxPathSegments)
		}
		segment.Offset = start
		path = append(path, segment)
	}
}

// bracket reads what follows a [.
func (s *scanner) bracket() (segment Segment, err *Error) {
	const forms = `brackets hold *, "key", "prefix*", $Constant, name=value or a listMapKey's value, and end with ]`
	start := s.at
	if s.accept("*") {
		segment.Kind = Each
	} else {
		value, quoted, err := s.value()
		prefix, isPrefix := strings.CutSuffix(value, "*")
		switch {
		case err != nil:
			s.at = start
			return segment, s.unexpected(forms)
		case quoted && strings.Contains(prefix, "*"):
			return segment, errorAt(start, `a key may hold * only at its end, as in ["example.com/*"]`)
		case quoted && isPrefix:
			segment = Segment{Kind: KeyPrefix, Value: prefix}
		case quoted:
			segment = Segment{Kind: Key, Value: value}
		case s.accept("=="):
			return segment, errorAt(s.at-2, "a selector has one =, as in [%s=value]", value)
		case s.accept("="):
			segment = Segment{Kind: Selector, Name: value}
			if segment.Value, quoted, err = s.value(); err != nil {
				return segment, err
			}
			segment.Constant = isConstant(segment.Value, quoted)
		case isConstant(value, quoted) && s.accept("*"):
			segment = Segment{Kind: KeyPrefix, Value: value, Constant: true}
		default:
			segment = Segment{Kind: ShortSelector, Value: value, Constant: isConstant(value, quoted)}
		}
	}
	if !s.accept("]") {
		return segment, s.unexpected(forms)
	}
	return segment, nil
}
