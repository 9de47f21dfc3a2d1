package generator_test

import (
	"fmt"
	"regexp"
	"slices"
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

func TestCommentsAndTheReportDescribeTheWiring(t *testing.T) {
	t.Parallel()
	const markers = `// +kube:predicate:name=Notes,fields=metadata.annotations
// +kube:namedBy:type=core/v1.Pod,path=metadata.labels["widget"],fields=status.phase
// +kube:namedBy:type=core/v1.Service,path=metadata.name,fixedNamespace=true,metadataOnly=true
// +kube:owns:type=core/v1.ConfigMap,record=true
// +kube:ref:type=core/v1.Secret,path=secret,fixedNamespace=true,unstructured=true
// +kube:controller:unstructured=true
// +kube:controller:name=Notes,predicate=Notes,relations=NamedByPod,unstructured=true`
	source := objectType("Widget", markers, "Secret string `json:\"secret\"`")
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{apiPackage("api/v1", "example.com", source, "Widget")}})
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./..."}, Report: "watches.md"})
	code, report := readFile(t, dir, "api/v1/watches/zz_generated.watches.go"), readFile(t, dir, "watches.md")

	for _, sentence := range []string{
		`enqueues a Widget for the events of each Pod that names it in metadata.labels["widget"].`,
		"- a change to status.phase - a change of finalizers or owners - every update that names another Widget, which enqueues the old and the new one",
		"Each Widget is in the namespace that is passed to InNamespace. Without that call, setting up the watch fails. Only metadata is watched. List returns PartialObjectMetadata.",
		"Each ConfigMap names its Widget in a label and an annotation, so it may be in any namespace or cluster.",
		"Each Secret is in the namespace that is passed to InNamespace. Without that call, setting up the watch fails. Each Secret is watched as Unstructured.",
		"reconciles a Widget when WidgetPredicate or one of the Widget's relations passes an event.",
		"reconciles a Widget when WidgetNotesPredicate or WidgetNamedByPod passes an event.",
		"Each Widget is watched as Unstructured.",
	} {
		for where, text := range map[string]string{"the comments": code, "the report": report} {
			if !strings.Contains(words(text), sentence) {
				t.Errorf("%s lack %q:\n%s", where, sentence, text)
			}
		}
	}
	arrows := map[string][]string{}
	for _, arrow := range regexp.MustCompile(`-->\|"(\w+).*"\| reconcile_(\w+)`).FindAllStringSubmatch(report, -1) {
		arrows[arrow[2]] = append(arrows[arrow[2]], arrow[1])
	}
	const want = "map[Widget_example_comv1:[WidgetPredicate labelled named names names] Widget_example_comv1_Notes:[WidgetNotesPredicate names]]"
	for _, labels := range arrows {
		slices.Sort(labels)
	}
	if got := fmt.Sprint(arrows); got != want {
		t.Errorf("the arrows to each controller are %s, want %s", got, want)
	}
}

// words returns a comment or Markdown without its markup and line breaks.
func words(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("//", "", "`", "").Replace(text)), " ")
}
