package generator_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// TestUsersNamesOutliveNewGeneratedOnes fills an output package with names that
// the first release left free: types, imports, and methods on the generated types.
func TestUsersNamesOutliveNewGeneratedOnes(t *testing.T) {
	t.Parallel()
	theirs := `package watches

import "sigs.k8s.io/controller-runtime/pkg/client"

type Relation int

type Mapping struct{}

func (Mapping) Source() {}

func NewMapping() Mapping { return Mapping{} }

var AuditFinding, auditor, unstructured, equalFloat = 1, 2, 3, 4

func (p Predicate[T]) Shadow() client.Object { return nil }

func (p Predicate[T]) judge() {}

var _ Relation = WidgetController().Named()
`
	for receiver, methods := range map[string]string{
		"*Controller[T]":  "Named Filter Watch Without Audit AuditIn AuditSummary Auditor Client Reader Sources",
		"Ownership[O, C]": "Filter After MapFunc",
		"Reference[R, T]": "Filter After MapFunc ToTargets Get",
	} {
		for _, method := range strings.Fields(methods) {
			theirs += fmt.Sprintf("\nfunc (%s) %s() Relation { return 0 }\n", receiver, method)
		}
	}
	markers := "// +kube:owns:type=core/v1.Secret,fields=data\n// +kube:ref:type=core/v1.Secret,path=secret,fields=data\n// +kube:controller"
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{
		apiPackage("api/v1", "example.com", objectType("Widget", markers, "Secret string `json:\"secret\"`"), "Widget"),
		{Name: "api/v1/watches/theirs.go", Data: []byte(theirs)},
	}})
	result := generator.Generate(t.Context(), generator.Config{Dir: dir, Patterns: []string{"./api/v1"}})
	if err := generator.Write(t.Context(), result); err != nil {
		t.Fatal(err, result.Diagnostics)
	}
	goCommand(t, dir, "vet", "./...")
	if got, want := result.Diagnostics[0].String(), "theirs.go:5:6: warning: Relation is declared here, so the generated one is named GeneratedRelation;"; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
