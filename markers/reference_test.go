package markers

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestReferenceExplainsEveryMarker(t *testing.T) {
	for _, def := range definitions() {
		section := def.reference()
		if !strings.Contains(Reference(), "## "+Prefix+def.name+"\n") || strings.Count(section, "```go") != 1 {
			t.Errorf("the reference lacks %s, or its example in examples/%[1]s.txtar", def.name)
		}
		if _, errs := Parse(Prefix + def.name + def.example); errs != nil {
			t.Errorf("the example of %s: %v", def.name, errs)
		}
		schema := slices.DeleteFunc(slices.Sorted(maps.Keys(def.grammar.Fields)), func(name string) bool { return name == "" })
		if described := slices.Sorted(slices.Values(def.argNames())); !slices.Equal(described, schema) {
			t.Errorf("%s takes %q, and describes %q", def.name, schema, described)
		}
	}
}

func TestEveryArgumentHasHelpAndAnExample(t *testing.T) {
	for _, def := range definitions() {
		for _, arg := range def.arguments {
			if arg.help == "" || arg.holds == 0 {
				t.Errorf("%s does not say what %s means or holds", def.name, arg.name)
			}
			written := []string{arg.name + "=" + arg.example}
			for _, other := range def.arguments {
				if other.name != arg.name && !def.grammar.Fields[other.name].Optional {
					written = append(written, other.name+"="+other.example)
				}
			}
			marker, errs := Parse(Prefix + def.name + ":" + strings.Join(written, ","))
			if errs != nil {
				t.Errorf("the example of %s in %s: %v", arg.name, def.name, errs)
				continue
			}
			for _, value := range marker.values[arg.name] {
				if err := checkContent(arg.holds, value.unquoted()); err != nil {
					t.Errorf("the example of %s in %s: %v", arg.name, def.name, err)
				}
			}
		}
	}
}

func checkContent(holds content, value string) (err *Error) {
	switch holds {
	case goName:
		_, err = ParseTypeName(value)
	case fieldPath:
		_, err = ParsePath(value)
	case fieldTest:
		_, err = ParseTest(value)
	}
	return err
}
