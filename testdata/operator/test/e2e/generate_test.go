package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	typesFile   = "api/v1/widget_types.go"
	watchesFile = "api/v1/watches/zz_generated.watches.go"
	crdFile     = "config/crd/bases/example.com_widgets.yaml"
)

// copyOperator returns a copy of the operator's source, without its tests, config and report.
func copyOperator(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"api", "cmd", "hack", "internal"} {
		must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(moduleRoot, name))))
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(readFile(t, filepath.Join(moduleRoot, name))), 0o644))
	}
	runtimeDir, err := filepath.Abs(filepath.Join(moduleRoot, "..", "..", "runtime"))
	must(t, err)
	run(t, dir, "go", "mod", "edit", "-replace", "github.com/predicategen/predicate-gen/runtime="+runtimeDir)
	return dir
}

func rewriteTypes(t *testing.T, dir, pattern, replacement string) {
	path := filepath.Join(dir, typesFile)
	before := readFile(t, path)
	after := regexp.MustCompile(pattern).ReplaceAllString(before, replacement)
	if after == before {
		t.Fatalf("%s has no %s", typesFile, pattern)
	}
	must(t, os.WriteFile(path, []byte(after), 0o644))
}

// goGenerate runs the //go:generate line, which must print no warning.
func goGenerate(t *testing.T, dir string) {
	bin := t.TempDir()
	must(t, os.Symlink(predicateGen(t), filepath.Join(bin, "predicate-gen")))
	path := "PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")
	if output := run(t, dir, "env", path, "go", "generate", "./api/..."); strings.Contains(output, "warning") {
		t.Errorf("go generate printed:\n%s", output)
	}
}

func wantCommitted(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		wantEqual(t, name, readFile(t, filepath.Join(dir, name)), readFile(t, filepath.Join(moduleRoot, name)))
	}
}

func TestAFirstRunAndThenControllerGen(t *testing.T) {
	t.Parallel()
	const deepCopyFile = "api/v1/zz_generated.deepcopy.go"
	dir := copyOperator(t)
	must(t, os.RemoveAll(filepath.Join(dir, filepath.Dir(watchesFile))))
	must(t, os.Remove(filepath.Join(dir, deepCopyFile)))

	goGenerate(t, dir)
	run(t, dir, controllerGen(t), "object:headerFile=hack/boilerplate.go.txt", "crd", "rbac:roleName=widget-operator",
		"paths=./...", "output:crd:dir="+filepath.Dir(crdFile))
	wantCommitted(t, dir, watchesFile, "WATCHES.md", deepCopyFile, crdFile, "config/rbac/role.yaml")
}

func TestMarkersLeaveTheCRDAlone(t *testing.T) {
	t.Parallel()
	dir := copyOperator(t)
	rewriteTypes(t, dir, `(?m)^\s*?// \+kube:.*\n`, "")
	run(t, dir, controllerGen(t), "crd", "paths=./api/v1", "output:crd:dir="+filepath.Dir(crdFile))
	wantCommitted(t, dir, crdFile)
}

func TestANewSpecFieldAddsOneLineToReview(t *testing.T) {
	t.Parallel()
	for name, goType := range map[string]string{"a string": "string", "a struct with a long name": "*metav1.LabelSelector"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := copyOperator(t)
			rewriteTypes(t, dir, `type WidgetSpec struct \{\n`, "${0}\tAddedAfterGeneration "+goType+" `json:\"addedAfterGeneration,omitempty\"`\n")
			goGenerate(t, dir)

			before := strings.Split(readFile(t, filepath.Join(moduleRoot, watchesFile)), "\n")
			after := strings.Split(readFile(t, filepath.Join(dir, watchesFile)), "\n")
			added := slices.IndexFunc(after, func(line string) bool { return strings.Contains(line, "spec.addedAfterGeneration") })
			if added < 0 {
				t.Fatalf("no line of %s names the field", watchesFile)
			}
			wantEqual(t, "the other lines", slices.Delete(after, added, added+1), before)
		})
	}
}
