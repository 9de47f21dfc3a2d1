package generator_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
	"github.com/predicategen/predicate-gen/internal/scratch"
)

// besideOutput starts a module that has a file of the user's below its output directory.
func besideOutput(t *testing.T, form scratch.Form, name, source string) generator.Config {
	markers := "// +kube:owns:type=core/v1.Secret,fields=data\n// +kube:ref:type=core/v1.Secret,path=secret,fields=data\n// +kube:controller"
	return generator.Config{Patterns: []string{"./api/v1"}, Dir: extractIn(t, form, &txtar.Archive{Files: []txtar.File{
		apiPackage("api/v1", "example.com", objectType("Widget", markers, "Secret string `json:\"secret\"`"), "Widget"),
		{Name: "api/v1/watches/" + name, Data: []byte(source)},
	}})}
}

func wantErrors(t *testing.T, config generator.Config, want ...string) {
	t.Helper()
	result := generator.Generate(t.Context(), config)
	if len(result.Diagnostics) != len(want) || len(result.Files) > 0 {
		t.Fatalf("got %d files and %v, want no file and %q", len(result.Files), result.Diagnostics, want)
	}
	for i, got := range result.Diagnostics {
		if !strings.HasPrefix(filepath.ToSlash(got.String()), "api/v1/watches/"+want[i]) {
			t.Errorf("got %s, want %s", got, want[i])
		}
	}
}

func TestANameThatClashesIsAnError(t *testing.T) {
	t.Parallel()
	wantErrors(t, besideOutput(t, scratch.Imported, "theirs.go", `package watches

type Relation int
func (Relation) String() string { return "" }
func NewMapping() {}
const ReasonPaused = 1
func (p Predicate[T]) judge() {}
func (*Controller[T]) Run() {}
func (Reason) Text() {}
`),
		"theirs.go:3:6: Relation is declared here, and the generated code declares it too",
		"theirs.go:5:6: NewMapping is declared here",
		"theirs.go:6:7: ReasonPaused is declared here",
		"theirs.go:7:1: Predicate is a generated alias, so it cannot have the method Predicate.judge",
		"theirs.go:8:1: Controller is a generated alias",
		"theirs.go:9:1: Reason is a generated alias")
}

func TestOtherNamesGiveWay(t *testing.T) {
	t.Parallel()
	config := besideOutput(t, scratch.Imported, "theirs.go", `package watches

// The markers generate none of these.
type Hasher int

func (Hasher) Sum() {}

var AuditFinding, Selection int

// The output would use these for imports, and for its own declarations.
var client, context, corev1, apiv1, filter, owns, ref, controller, object, predicategen, maps, types int
var widgetKind, secretKind, widgetPredicateGuard int

var _ Relation = WidgetOwnsSecret()
`)
	generateCleanly(t, config)
	goCommand(t, config.Dir, "vet", "./...")
}

func TestAFileInTheDirectoryOfACopy(t *testing.T) {
	t.Parallel()
	const source = "package filter\n"
	wantErrors(t, besideOutput(t, scratch.Copied, "internal/filter/theirs.go", source), "internal/filter/theirs.go: this directory is for a copy of the runtime")

	// It is in nobody's way if that package is not copied.
	for name, form := range map[string]scratch.Form{"internal/filter/theirs.go": scratch.Imported, "internal/hash/theirs.go": scratch.Copied} {
		config := besideOutput(t, form, name, source)
		generateCleanly(t, config)
		if got := readFile(t, config.Dir, "api/v1/watches", name); got != source {
			t.Errorf("%s now holds %q", name, got)
		}
	}
}
