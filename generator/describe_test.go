package generator_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// TestCommentsAndTheReportSayWhatIsNotWatched holds both to the same sentences.
func TestCommentsAndTheReportSayWhatIsNotWatched(t *testing.T) {
	t.Parallel()
	const markers = `// +kube:ref:for=core/v1.Pod,type=Widget,path=metadata.labels["widget"]

// +kube:controller
// +kube:predicate:name=Quiet,dropDeletes=true,skip=create,fields={spec.tree,spec.note},ignore=spec.tree.size
// +kube:hash:fields=spec.ports`
	const spec = `
type Spec struct {
	// +kube:ignore
	Note string 'json:"note"'
	// +kube:unordered
	Ports []int 'json:"ports"'
	// +kube:compare=SameHost
	Host string 'json:"host"'
	Tree Tree 'json:"tree"'
}

type Tree struct {
	// +kube:ignore
	Memo string 'json:"memo"'
	Size int 'json:"size"'
	Kids []Tree 'json:"kids"'
}

func SameHost(a, b string) bool { return strings.EqualFold(a, b) }
`
	source := strings.ReplaceAll(objectType("Widget", markers, `Spec Spec 'json:"spec"'`)+spec, "'", "`")
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{apiPackage("api/v1", "example.com", source, "Widget")}})
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./..."}, Report: "watches.md"})
	code, report := readFile(t, dir, "api/v1/watches/zz_generated.watches.go"), readFile(t, dir, "watches.md")

	words := func(text string) string {
		return strings.Join(strings.Fields(strings.NewReplacer("//", "", "`", "").Replace(text)), " ")
	}
	for _, sentence := range []string{
		"It drops: - a change to spec.note, which has +kube:ignore - a new order of the items in spec.ports " +
			"- a change to spec.host that SameHost finds equal - a change to a field memo at any depth, which has +kube:ignore - any other update",
		"It passes: - the steps of a deletion before the Delete event, such as a new deletionTimestamp - a resync or a generic event",
		// A path overrules the marker on spec.note.
		"It drops: - the Delete event - a creation, unless the Widget is being deleted - a change to spec.tree.size, which ignore= names " +
			"- a change to a field memo at any depth",
		"The hash stays the same after a new order of the items in spec.ports.",
		"enqueue a Widget for every event of each Pod that names it",
	} {
		for where, text := range map[string]string{"the comments": code, "the report": report} {
			if !strings.Contains(words(text), sentence) {
				t.Errorf("%s lack %q:\n%s", where, sentence, text)
			}
		}
	}
	for text, line := range map[string]string{code: "PassDeletion: object.IsDeletion,", report: `-->|"names it in metadata.labels#91;#34;widget#34;#93;"| reconcile_Widget_example_comv1`} {
		if !strings.Contains(words(text), line) {
			t.Errorf("%q is missing from:\n%s", line, text)
		}
	}
}
