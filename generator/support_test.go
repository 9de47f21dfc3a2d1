package generator_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// TestEachMarkerAlone checks that the support code which one marker brings is
// whole, and holds no type that only another marker needs.
func TestEachMarkerAlone(t *testing.T) {
	t.Parallel()
	markers := map[string]string{
		"Predicate":  "predicate:for=core/v1.Pod,name=Running,becomes=status.phase==Running",
		"Normalizer": "normalize:for=core/v1.Pod",
		"Ownership":  "owns:for=apps/v1.ReplicaSet,type=core/v1.Pod,fields=status.phase",
		"Reference":  "ref:for=core/v1.Pod,type=core/v1.Node,path=spec.nodeName,fields=metadata.labels",
		"Index":      "index:for=core/v1.Pod,path=spec.nodeName",
		"Controller": "controller:for=core/v1.ConfigMap",
		"Selection":  "selects:for=core/v1.Service,type=core/v1.Pod,path=spec.selector,fields=status.podIP",
		"Reading":    "reads:for=core/v1.Pod,type=core/v1.Secret,fields=data\n// +kube:controller:for=core/v1.Pod",
		"Hasher":     "hash:for=core/v1.Secret,fields=data",
	}
	archive := &txtar.Archive{}
	for name, marker := range markers {
		archive.Files = append(archive.Files, txtar.File{Name: name + "/doc.go", Data: fmt.Appendf(nil, "package api\n\n// +kube:%s\n", marker)})
	}
	dir := extractModule(t, archive)
	result := generator.Generate(t.Context(), generator.Config{Dir: dir, Patterns: []string{"./..."}})
	if err := generator.Write(t.Context(), result); err != nil || len(result.Diagnostics) > 0 {
		t.Fatal(err, result.Diagnostics)
	}
	if output, err := exec.CommandContext(t.Context(), "go", "vet", "-C", dir, "./...").CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
	for name := range markers {
		support, err := os.ReadFile(filepath.Join(dir, name, "watches", "zz_generated.support.go"))
		if err != nil {
			t.Fatal(err)
		}
		for other := range markers {
			want := other == name || other == "Controller" && name == "Reading" ||
				other == "Predicate" && name != "Normalizer" && name != "Index" && name != "Hasher"
			if got := strings.Contains(string(support), "\ntype "+other+"["); got != want {
				t.Errorf("the output for %s declares %s: %t", name, other, got)
			}
		}
	}
}
