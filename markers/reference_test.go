package markers

import (
	"strings"
	"testing"
)

func TestReferenceExplainsEveryArgument(t *testing.T) {
	for _, def := range definitions() {
		section := def.reference()
		if !strings.Contains(Reference(), section) || !strings.Contains(section, def.summary) {
			t.Errorf("the reference lacks %s", def.name)
		}
		if _, errs := Parse(Prefix + def.name + def.example); errs != nil {
			t.Errorf("the example of %s: %v", def.name, errs)
		}
		for _, arg := range def.argNames() {
			if help := def.argHelp[def.grammar().FieldNames[arg]]; help == "" || !strings.Contains(section, help) {
				t.Errorf("%s has no help for %s", def.name, arg)
			}
		}
	}
}
