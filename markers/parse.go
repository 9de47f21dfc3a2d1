package markers

import (
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// Marker is one parsed marker.
type Marker struct {
	// Name is the word after the prefix, such as "predicate".
	Name string
	// Text is the marker as it was written, without a trailing comment.
	Text string
	Args Args
	// Relation holds the arguments that all relations take. It is nil if the marker is no relation.
	Relation *Relation
	// Places lists where this kind of marker may stand.
	Places []Place

	values map[string][]span
}

// Has reports whether the marker was written with an argument.
func (m *Marker) Has(arg string) bool {
	return m.values[arg] != nil
}

// IsPackageLevel reports whether the marker has to stand outside every
// declaration, because it has for= or can stand nowhere else.
func (m *Marker) IsPackageLevel() bool {
	return m.Has("for") || slices.Equal(m.Places, []Place{OnPackage})
}

// Offset returns where in Text an argument's value, or an item of its list,
// starts. It is 0 for an argument that was not written.
func (m *Marker) Offset(arg string, item int) int {
	if item >= len(m.values[arg]) {
		return 0
	}
	value := m.values[arg][item]
	if isQuote(value.text[0]) {
		return value.offset + 1
	}
	return value.offset
}

// Names returns the names of all markers, without the prefix.
func Names() (names []string) {
	for _, def := range definitions() {
		names = append(names, def.name)
	}
	return names
}

// Parse parses a marker, from its + to the end of its line. It accepts
// controller-gen's syntax, but reports what controller-gen lets pass: repeated,
// empty and stray arguments. It returns either a marker or errors.
func Parse(text string) (*Marker, []*Error) {
	if len(text) > MaxMarkerBytes {
		return nil, []*Error{errorAt(0, "this marker is %d bytes long, and the limit is %d; name a parent path, or use +kube:watch and +kube:ignore on the fields", len(text), MaxMarkerBytes)}
	}
	if !strings.HasPrefix(text, Prefix) {
		return nil, []*Error{errorAt(0, "a marker starts with exactly %q", Prefix)}
	}
	text, err := stripComment(text)
	if err != nil {
		return nil, []*Error{err}
	}

	rest := span{text, 0}.from(len(Prefix))
	name := rest.text
	if end := strings.IndexAny(name, ":=, \t"); end >= 0 {
		name = name[:end]
	}
	if err := meantForKubebuilder(name, rest.from(len(name))); err != nil {
		return nil, []*Error{err}
	}
	def, known := definitionOf(name)
	if !known {
		return nil, []*Error{unknownMarker(name, adviceForUnknown(name))}
	}

	p := argParser{def: def, grammar: def.grammar, values: map[string][]span{}}
	if p.parse(rest.from(len(name))); len(p.errs) > 0 {
		return nil, p.errs
	}
	// controller-tools loses a bare value that a space follows.
	args, parseErr := p.grammar.Parse(withoutSpaces(text))
	if parseErr != nil {
		return nil, []*Error{errorAt(0, "cannot parse this marker: %v; see predicate-gen --markers", parseErr)}
	}
	marker := &Marker{Name: name, Text: text, Places: def.places, values: p.values}
	if def.isRelation {
		parsed := reflect.ValueOf(args)
		marker.Relation = new(partOf(parsed, reflect.TypeFor[Relation]()).Interface().(Relation))
		args = partOf(parsed, def.args).Interface()
	}
	marker.Args = args.(Args)
	return marker, nil
}

func unknownMarker(name, advice string) *Error {
	return errorAt(0, "unknown marker %s%s; %s", Prefix, name, advice)
}

// argParser finds where each argument's values stand, and every mistake in
// them. controller-tools then reads the values.
type argParser struct {
	def     definition
	grammar *ctmarkers.Definition
	values  map[string][]span
	errs    []*Error
}

func (p *argParser) fail(at span, format string, args ...any) {
	p.errs = append(p.errs, errorAt(at.offset, format, args...))
}

func (p *argParser) needsValue(at span, name string) {
	p.fail(at, "%s needs a value; write %[1]s=VALUE, or remove it", name)
}

func (p *argParser) parse(rest span) {
	marker := Prefix + p.def.name
	switch {
	case p.grammar.AnonymousField():
		if name, ok := strings.CutPrefix(rest.text, "="); !ok || !token.IsIdentifier(name) {
			p.fail(rest, "%s takes the name of a function in this package, as in %s%s", marker, marker, p.def.example)
			return
		}
		p.values[""] = []span{rest.from(1)}
		return
	case rest.text == "":
	case p.def.name == "watch" && strings.Contains(rest.text, "/"):
		p.fail(rest, "%s marks a field of your own type; %s", marker, otherKinds)
	case p.grammar.Empty():
		p.fail(rest, "%s takes no arguments; remove %q, or start a comment with //", marker, rest.text)
	case rest.text[0] == '=':
		p.fail(rest, "%s takes named arguments, %s", marker, adviceForBareValue(p.def, rest.text[1:]))
	case rest.text[0] != ':' && strings.Contains(rest.text, "="):
		p.fail(rest, "arguments follow a colon; write %s:%s", marker, strings.TrimLeft(rest.text, ":, \t"))
	case rest.text[0] != ':':
		p.fail(rest, "unexpected text after %s; start a comment with //", marker)
	case strings.IndexFunc(rest.text, unicode.IsSpace) == 1:
		p.fail(rest.from(1), "remove the space after the colon")
	default:
		p.parseArguments(rest.from(1).split(','))
	}
	if len(p.errs) > 0 {
		return
	}
	for _, arg := range p.def.argNames() {
		if !p.grammar.Fields[arg].Optional && p.values[arg] == nil {
			p.fail(span{}, "%s needs %s=, as in %s%s", marker, arg, marker, p.def.example)
		}
	}
}

func (p *argParser) parseArguments(pieces []span) {
	for i := 0; i < len(pieces); i++ {
		piece := pieces[i]
		name, value, ok := cutArgument(piece)
		schema, known := p.grammar.Fields[name]
		switch {
		case piece.text == "":
			p.fail(piece, "expected an argument; remove the comma or colon before it")
		case !known:
			p.fail(piece, "%s%s has no argument %q; %s", Prefix, p.def.name, name, Suggest(name, p.def.argNames()))
		case !ok && schema.Type == ctmarkers.BoolType:
			p.fail(piece, "%s needs a value; write %[1]s=true", name)
		case !ok || value.text == "":
			p.needsValue(piece, name)
		case p.values[name] != nil && schema.Type == ctmarkers.SliceType:
			p.fail(piece, "%s is given twice; put all its values in one list, as in %[1]s={a,b}", name)
		case p.values[name] != nil:
			p.fail(piece, "%s is given twice; keep one, or write a marker for each", name)
		case schema.Type != ctmarkers.SliceType:
			p.values[name] = []span{value}
			p.checkScalar(name, value, schema.Type)
		default:
			items := []string{strings.Trim(value.text, "{}")}
			for ; i+1 < len(pieces) && p.isStrayItem(pieces[i+1]); i++ {
				items = append(items, pieces[i+1].text)
			}
			if len(items) > 1 {
				list := strings.Join(items, ",")
				if inner, isBracketed := strings.CutPrefix(list, "["); isBracketed {
					list = strings.TrimSuffix(inner, "]")
				}
				p.fail(value, "a list needs braces; write %s={%s}", name, list)
			}
			p.values[name] = p.parseList(name, value)
		}
	}
}

// cutArgument splits name=value. A test such as paused==true is not one.
func cutArgument(piece span) (name string, value span, ok bool) {
	name, after, ok := strings.Cut(piece.text, "=")
	if !ok || strings.HasPrefix(after, "=") {
		return name, span{}, false
	}
	return name, piece.from(len(name) + 1), true
}

// isStrayItem reports whether a piece after a list looks like more of that list.
func (p *argParser) isStrayItem(piece span) bool {
	name, _, isArgument := cutArgument(piece)
	_, known := p.grammar.Fields[name]
	return piece.text != "" && !known && (!isArgument || strings.ContainsAny(name, ".[!"))
}

func (p *argParser) parseList(name string, value span) []span {
	if name == "relations" && value.text == "{}" { // Its default is not the empty list.
		return []span{}
	}
	items := value.split(';')
	if value.text[0] == '{' {
		end := strings.IndexByte(maskStrings(value.text), '}')
		if end < 0 {
			p.fail(value, "this list has no closing }")
			return items
		}
		if end < len(value.text)-1 {
			p.fail(value.from(end+1), "unexpected text after the list; separate arguments with a comma, and start a comment with //")
		}
		items = value.slice(1, end).split(',')
	}
	for _, item := range items {
		if item.isEmpty() {
			p.fail(item, "%s has an empty item; write a value, or remove it", name)
		} else {
			p.checkWord(item)
		}
	}
	return items
}

func (p *argParser) checkScalar(name string, value span, argType ctmarkers.ArgumentType) {
	switch {
	case argType == ctmarkers.BoolType && value.text != "true" && value.text != "false":
		p.fail(value, "%s is true or false, not %s", name, value.text)
	case value.text[0] == '{':
		p.fail(value, "%s takes one value; write a marker for each", name)
	case value.isEmpty() && name != "group":
		p.needsValue(value, name)
	default:
		p.checkWord(value)
	}
}

// checkWord rejects what would make one value into several.
func (p *argParser) checkWord(value span) {
	masked := maskStrings(value.text)
	quoted, _ := strconv.QuotedPrefix(value.text)
	switch at := strings.IndexAny(masked, " \t{};"); {
	case at < 0 && quoted != "" && quoted != value.text:
		p.fail(value.from(len(quoted)), "unexpected text after the closing quote; quote all of the value, or only a key or a test's value inside it")
	case at < 0:
	case masked[at] == ' ' || masked[at] == '\t':
		p.fail(value.from(at), "unexpected space in a value; separate values and arguments with a comma, quote a string that holds a space, and start a comment with //")
	default:
		p.fail(value.from(at), "unexpected %c in a value; a list is written {a,b}", masked[at])
	}
}
