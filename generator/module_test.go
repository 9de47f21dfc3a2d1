package generator_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// apiPackage returns a package that holds some declarations, and what makes kinds of those that are named.
func apiPackage(dir, group, declarations string, kinds ...string) txtar.File {
	source := fmt.Sprintf("// +groupName=%s\npackage %s\n\n", group, path.Base(dir))
	source += "import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\nimport \"k8s.io/apimachinery/pkg/runtime\"\n"
	for qualifier, importPath := range map[string]string{"strings": "strings", "corev1": "k8s.io/api/core/v1"} {
		if strings.Contains(declarations, qualifier+".") {
			source += fmt.Sprintf("import %s %q\n", qualifier, importPath)
		}
	}
	source += "\n" + declarations
	for _, kind := range kinds {
		source += strings.ReplaceAll(`
type KindList struct {
	metav1.TypeMeta
	metav1.ListMeta
	Items []Kind
}

func (k *Kind) DeepCopyObject() runtime.Object     { return new(*k) }
func (l *KindList) DeepCopyObject() runtime.Object { return new(*l) }
`, "Kind", kind)
	}
	return txtar.File{Name: dir + "/types.go", Data: []byte(source)}
}

// objectType declares a kind below its markers, with some more fields.
func objectType(name, markers, fields string) string {
	return fmt.Sprintf("%s\ntype %s struct {\nmetav1.TypeMeta `json:\",inline\"`\nmetav1.ObjectMeta `json:\"metadata\"`\n%s\n}\n", markers, name, fields)
}

// generateCleanly writes the output, and fails on any warning.
func generateCleanly(t *testing.T, config generator.Config) {
	t.Helper()
	result := generator.Generate(t.Context(), config)
	if len(result.Diagnostics) > 0 {
		t.Fatal(result.Diagnostics)
	}
	if err := generator.Write(t.Context(), result); err != nil {
		t.Fatal(err)
	}
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args, err, output)
	}
	return string(output)
}

func readFile(t *testing.T, elements ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
