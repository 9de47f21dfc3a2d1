package generator_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

func TestARelationThatPassesEveryUpdateComparesNothing(t *testing.T) {
	t.Parallel()
	const markers = `// +kube:controller
// +kube:predicate:everyUpdate=true
// +kube:owns:type=apps/v1.Deployment
// +kube:ref:type=core/v1.Pod,path=metadata.name
// +kube:ref:type=core/v1.Pod,path=metadata.generateName,fields=spec
// +kube:selects:type=core/v1.Node,all=true
// +kube:reads:type=Gadget`
	declarations := objectType("Widget", markers, "") + objectType("Gadget", "", "Done chan int `json:\"done\"`")
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{apiPackage("api", "example.com", declarations, "Widget", "Gadget")}})
	result := generator.Generate(t.Context(), generator.Config{Dir: dir, Patterns: []string{"./api"}})
	if len(result.Diagnostics) > 0 || len(result.Files) == 0 {
		t.Fatalf("there are %d files, and the diagnostics %v", len(result.Files), result.Diagnostics)
	}
	for _, file := range result.Files {
		// Only a comparison or its guard would name these fields.
		for _, field := range []string{"MinReadySeconds", "HostAliases", "PodCIDRs"} {
			if strings.Contains(string(file.Content), field) {
				t.Errorf("%s names %s", file.Path, field)
			}
		}
	}
}
