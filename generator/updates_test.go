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
		"WidgetImagedPredicate passes every step in the deletion of a Widget and its creation if spec.image is a. It also passes the update after which spec.image is a,",
		"WidgetOwnsSecret enqueues a Widget when a Secret that it controls is created, updated or deleted. Every update passes",
		"It also passes an update that makes status.secret name another object.",
		"Its TargetHandler works the other way: any event of a Widget enqueues each Secret that it names.",
		"Get reads the whole Secret from the API server.",
	} {
		if !strings.Contains(source, sentence) {
			t.Errorf("no comment says %q", sentence)
		}
	}
	for _, item := range []string{"• every update<", "• `status.secret` naming another object<", "• a new generation<", "• a new generation, unless the status changed too<"} {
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
