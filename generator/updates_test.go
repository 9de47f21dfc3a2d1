package generator_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

func TestUpdatesThatChangeNoWatchedField(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("testdata/updates.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := extractModule(t, archive)
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./api/..."}, Report: "watches.md"})
	goCommand(t, dir, "test", "-vet=off", ".")

	source := strings.ReplaceAll(readFile(t, dir, "api/v1/watches/zz_generated.watches.go"), "\n// ", " ")
	report := readFile(t, dir, "watches.md")
	for _, sentence := range []string{
		"the update after which spec.image is a",
		"WidgetOwnsSecret enqueues a Widget for the events of each Secret that it controls. Every event passes.",
		"an update that makes status.secret name another object",
		"Get reads the whole Secret from the API server.",
	} {
		if !strings.Contains(source, sentence) {
			t.Errorf("no comment says %q", sentence)
		}
	}
	for _, item := range []string{"Every event passes.", "`status.secret` name another object\n", "- a new generation\n", "- a new generation, unless the status changed too"} {
		if !strings.Contains(report, item) {
			t.Errorf("the report lacks %q", item)
		}
	}
	for _, covered := range []string{"WidgetRefsData().Targets", "WidgetRefsMerged().Targets"} {
		if strings.Contains(source, covered) {
			t.Errorf("the predicate calls %s, though its fields cover that reference", covered)
		}
	}
}
