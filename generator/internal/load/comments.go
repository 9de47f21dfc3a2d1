package load

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/predicategen/predicate-gen/markers"
)

// Marker is a marker and where it stands.
type Marker struct {
	*markers.Marker
	Pos   token.Pos
	Place markers.Place
	// Home is the import path of the marker's package.
	Home string
	// TypeName is the marked type, or the type around the marked field.
	TypeName, FieldName string
}

// At returns the position of an offset into an argument's value, or into an item of its list.
func (m *Marker) At(arg string, item, offset int) token.Pos {
	return m.Pos + token.Pos(m.Offset(arg, item)+offset)
}

// Notes is what the comments above a type or a field say.
type Notes struct {
	Markers []*Marker
	// Tags holds the lines of other tools that start with a +.
	Tags []string
}

type problem struct {
	pos     token.Pos
	message string
	warning bool
	// marker is the name of the marker that was meant, or "" if that is none of ours.
	marker string
}

// fileComments is what the comments of one file say.
type fileComments struct {
	markers  []*Marker
	problems []problem
	// notes goes by the position of a type's or a field's name.
	notes map[token.Pos]*Notes
}

func (c *fileComments) notesAt(name token.Pos) Notes {
	if notes := c.notes[name]; notes != nil {
		return *notes
	}
	return Notes{}
}

// markerLine is a line of a comment that is a marker, or tries to be.
type markerLine struct {
	text    string
	pos     token.Pos
	inBlock bool
}

var (
	markerStart = regexp.MustCompile(`(?i)^(/ ?)?\++[\s\pZ]*kube ?:`)
	markerName  = regexp.MustCompile(`:\s*(\w*)`)
	missingPlus = regexp.MustCompile(`^kube:(` + strings.Join(markers.Names(), "|") + `)($|[:=])`)
	// wrongPrefix finds one of our markers under controller-gen's prefix. Only resource is a marker of both tools.
	wrongPrefix = regexp.MustCompile(`\+kubebuilder:(` +
		strings.Join(slices.DeleteFunc(markers.Names(), func(name string) bool { return name == "resource" }), "|") + `)\b`)
)

func hasWrongPrefix(text string) bool {
	at := wrongPrefix.FindStringIndex(text)
	return at != nil && at[0] == 0
}

// markerComments returns every line of a file that is a marker, or tries to be.
func markerComments(file *ast.File) (lines []markerLine) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			lines = append(lines, markerLines(comment)...)
		}
	}
	return lines
}

func markerLines(comment *ast.Comment) (lines []markerLine) {
	inBlock := strings.HasPrefix(comment.Text, "/*")
	offset := len("//")
	for line := range strings.Lines(comment.Text[offset:]) {
		text := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || inBlock && r == '*' })
		if shown := strings.TrimSpace(visible(text)); markerStart.MatchString(shown) || missingPlus.MatchString(shown) || hasWrongPrefix(shown) {
			lines = append(lines, markerLine{strings.TrimSpace(text), comment.Pos() + token.Pos(offset+len(line)-len(text)), inBlock})
		}
		offset += len(line)
	}
	return lines
}

// tagLine returns a comment's text if it is a tag or a marker of any tool.
func tagLine(comment *ast.Comment) (string, bool) {
	text, ok := strings.CutPrefix(comment.Text, "//")
	text = strings.TrimSpace(text)
	return text, ok && strings.HasPrefix(text, "+")
}

// markersIn returns the markers of a file, and tells them which package they are in.
func (l *Loader) markersIn(f *file, importPath string) []*Marker {
	all := l.commentsOf(f).markers
	for _, marker := range all {
		marker.Home = importPath
	}
	return all
}

func (l *Loader) commentsOf(f *file) *fileComments {
	if f.comments != nil {
		return f.comments
	}
	f.comments = &fileComments{notes: map[token.Pos]*Notes{}}
	sites := attachComments(l.fset, f.syntax)
	for _, group := range f.syntax.Comments {
		at, notes := sites[group], &Notes{}
		if len(at.names) > 0 && f.comments.notes[at.names[0]] != nil {
			notes = f.comments.notes[at.names[0]]
		}
		for _, name := range at.names {
			f.comments.notes[name] = notes
		}
		for _, comment := range group.List {
			if text, ok := tagLine(comment); ok {
				notes.Tags = append(notes.Tags, text)
			}
			if !f.hasMarkers {
				continue
			}
			for _, line := range markerLines(comment) {
				marker, problems := parseMarker(line, at)
				for _, p := range problems {
					p.marker = intendedName(line.text)
					f.comments.problems = append(f.comments.problems, p)
				}
				if marker == nil {
					continue
				}
				f.comments.markers = append(f.comments.markers, marker)
				if marker.Place != markers.OnPackage {
					notes.Markers = append(notes.Markers, marker)
				}
			}
		}
	}
	return f.comments
}

// intendedName returns the name of the marker that a line is, or misspells. It
// returns "" for a line such as +kube:validation:MinLength=1, a common slip for +kubebuilder:.
func intendedName(text string) string {
	name := markerName.FindStringSubmatch(visible(text))[1]
	if closest, isClose := markers.Closest(name, markers.Names()); isClose && name != "subresource" {
		return closest
	}
	return ""
}

// isInvisible reports whether an editor may show nothing for r, not even a space.
func isInvisible(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	return !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// visible returns a text as its reader sees it.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text)
}

// invisibleInName returns the offset of an invisible character before a marker's arguments, or -1. Parse checks the arguments.
func invisibleInName(text string) int {
	colons := 0
	for at, r := range text {
		if r == ':' {
			colons++
		}
		switch {
		case isInvisible(r):
			return at
		case colons == 2, colons == 1 && (r == '=' || r == '/'):
			return -1
		}
	}
	return -1
}

func parseMarker(line markerLine, at site) (_ *Marker, problems []problem) {
	switch hidden := invisibleInName(line.text); {
	case hidden >= 0:
		r, _ := utf8.DecodeRuneInString(line.text[hidden:])
		return nil, []problem{{pos: line.pos + token.Pos(hidden), message: fmt.Sprintf("this marker has the invisible character %U here; remove it, or type the line again", r)}}
	case line.text[0] == '/':
		return nil, []problem{{pos: line.pos, message: "this marker has no effect after a third slash; remove the slash", warning: true}}
	case line.text[0] != '+':
		return nil, []problem{{pos: line.pos, message: "this looks like a marker without its +, and has no effect; write +" + line.text, warning: true}}
	case hasWrongPrefix(line.text):
		advice := markers.Prefix + strings.TrimPrefix(line.text, "+kubebuilder:")
		return nil, []problem{{pos: line.pos, message: "this marker has no effect after +kubebuilder:, which is controller-gen's prefix; write " + advice, warning: true}}
	case line.inBlock:
		return nil, []problem{{pos: line.pos, message: "a marker has no effect inside /* */; put it on a // line of its own, above its type or field"}}
	}
	parsed, errs := markers.Parse(line.text)
	for _, err := range errs {
		problems = append(problems, problem{pos: line.pos + token.Pos(err.Offset), message: err.Message})
	}
	if parsed == nil {
		return nil, problems
	}
	place, misplaced := placeOf(parsed, at)
	if misplaced != "" {
		return nil, []problem{{pos: line.pos, message: markers.Prefix + parsed.Name + " " + misplaced}}
	}
	return &Marker{Marker: parsed, Pos: line.pos, Place: place, TypeName: at.typeName, FieldName: at.fieldName}, nil
}

// placeOf returns what a marker is attached to, or why it cannot act where it stands.
func placeOf(marker *markers.Marker, at site) (_ markers.Place, misplaced string) {
	onField, onType := slices.Contains(marker.Places, markers.OnField), slices.Contains(marker.Places, markers.OnType)
	advice := "put it directly above the struct field"
	switch {
	case marker.IsPackageLevel():
		which := "it"
		if marker.Has("for") {
			which = "a marker with for="
		}
		advice = which + " is package-level: put it outside every declaration, with a blank line after it"
	case onField && onType:
		advice = "put it directly above the struct field, or with path= above the object's type"
	case onType:
		advice = "put it directly above the object's type"
	}

	where := "here, where it belongs to no type or field"
	switch at.kind {
	case siteField:
		if onField && !marker.IsPackageLevel() {
			return markers.OnField, ""
		}
		where = "on a field"
	case siteType:
		if marker.IsPackageLevel() && !at.isDoc {
			return markers.OnPackage, ""
		}
		if onType && !marker.IsPackageLevel() {
			return markers.OnType, ""
		}
		where = "on a type"
	case siteFree:
		if marker.IsPackageLevel() {
			return markers.OnPackage, ""
		}
		if onType && at.typeName != "" {
			where = fmt.Sprintf("two or more comment blocks above %s", at.typeName)
			advice = "put it in the type's doc comment or in the block just above that"
		}
		if onType {
			advice += ", or add for=TYPE"
		}
	case siteLineEnd:
		where, advice = "at the end of a line", "it needs a line of its own: "+advice
	case siteFunc:
		where = "on or in a func"
	case siteTypeGroup:
		where = "on a type ( ... ) group"
		if !marker.IsPackageLevel() {
			advice += ", inside the parentheses"
		}
	case siteOther:
		where = "on or in a const, var or import declaration"
	}
	return 0, "has no effect " + where + "; " + advice
}
