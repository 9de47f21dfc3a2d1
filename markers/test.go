package markers

import "strings"

// Test is a condition on an object, as only=, when= and becomes= take it.
type Test struct {
	Path Path
	Op   Op
	// Negated is set for !PATH, !PATH? and PATH!=V.
	Negated bool
	// Values holds the alternatives of Equals.
	Values []Value
}

// Op is what a test asks of the values at its path.
type Op int

// The operators.
const (
	// NonZero is PATH.
	NonZero Op = iota
	// Present is PATH?.
	Present
	// Equals is PATH==V.
	Equals
)

// Value is one alternative in PATH==a|b.
type Value struct {
	Text string
	// Offset is where the value starts in the text that was parsed.
	Offset int
	// Constant says that Text starts with a $ outside quotes, and so names a Go constant.
	Constant bool
}

// String returns the value, quoted if a test needs it so.
func (v Value) String() string {
	if v.Constant {
		return v.Text
	}
	return quoteIfNeeded(v.Text)
}

// String returns the test in its canonical spelling.
func (t Test) String() string {
	text := t.Path.String()
	if t.Op == Equals {
		values := make([]string, len(t.Values))
		for i, value := range t.Values {
			values[i] = value.String()
		}
		if t.Negated {
			return text + "!=" + strings.Join(values, "|")
		}
		return text + "==" + strings.Join(values, "|")
	}
	if t.Op == Present {
		text += "?"
	}
	if t.Negated {
		return "!" + text
	}
	return text
}

// ParseTest parses a test such as !spec.paused or status.phase==Running|Failed.
func ParseTest(text string) (Test, *Error) {
	s := scanner{text: text}
	test := Test{Negated: s.accept("!")}
	var err *Error
	if test.Path, err = s.path(); err != nil {
		return Test{}, err
	}
	switch operator := s.at; {
	case s.accept("?"):
		test.Op = Present
	case s.accept("==") || s.accept("!="):
		if test.Negated {
			return Test{}, errorAt(0, "! does not go with == or !=; write PATH!=VALUE or PATH==VALUE")
		}
		test.Op, test.Negated = Equals, text[operator] == '!'
		for more := true; more; more = s.accept("|") {
			start := s.at
			word, quoted, err := s.value()
			if err != nil {
				return Test{}, err
			}
			test.Values = append(test.Values, Value{Text: word, Offset: start, Constant: isConstant(word, quoted)})
		}
	case s.accept("="):
		return Test{}, errorAt(operator, "a test compares with ==; write %s==%s", text[:operator], text[s.at:])
	}
	if !s.done() {
		return Test{}, s.unexpected("a test is PATH, PATH?, either after !, PATH==VALUE or PATH!=VALUE, and a value with punctuation is quoted")
	}
	return test, nil
}
