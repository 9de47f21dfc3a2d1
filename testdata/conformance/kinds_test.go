package conformance_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"
)

// kind is an object type, and the name= that tells its group and version.
type kind struct {
	importPath, name, groupVersion string
}

// TestEveryKind generates a predicate and a hash for each kind, and runs testdata/kinds on them.
func TestEveryKind(t *testing.T) {
	t.Parallel()
	kinds := findKinds(t, "k8s.io/api/...", "sigs.k8s.io/gateway-api/apis/...", "sigs.k8s.io/gateway-api/apisx/...")
	requireRegisteredKinds(t, kinds)

	var markers, imports, calls strings.Builder
	for i, k := range kinds {
		fmt.Fprintf(&markers, "// +kube:predicate:for=%s.%s,name=%s,fields=*\n", k.importPath, k.name, k.groupVersion)
		fmt.Fprintf(&markers, "// +kube:hash:for=%s.%s,name=%s,fields=*,unkeyed=%t\n", k.importPath, k.name, k.groupVersion, k.name == "Secret")
		fmt.Fprintf(&imports, "import api%d %q\n", i, k.importPath)
		fmt.Fprintf(&calls, "add(api%d.SchemeGroupVersion, watches.%s%sPredicate, watches.%[2]s%[3]sHash())\n", i, k.name, k.groupVersion)
	}
	dir := newScratch(t, "kinds")
	writeFile(t, filepath.Join(dir, "markers.go"), "package kinds\n\n"+markers.String())
	writeFile(t, filepath.Join(dir, "all_test.go"),
		"package kinds\nimport \"example.com/conformance/_scratch/kinds/watches\"\n"+imports.String()+"func init() {\n"+calls.String()+"}\n")
	generate(t, dir)
	runTests(t, dir)
}

// findKinds reads the source, because no scheme holds every group.
func findKinds(t *testing.T, patterns ...string) (kinds []kind) {
	t.Helper()
	const format = "{{.ImportPath}}{{range .GoFiles}}\t{{$.Dir}}/{{.}}{{end}}"
	for line := range strings.Lines(run(t, ".", "go", append([]string{"list", "-find", "-f", format}, patterns...)...)) {
		columns := strings.Split(strings.TrimSpace(line), "\t")
		groupVersion := ""
		for _, word := range strings.Split(columns[0], "/")[2:] {
			groupVersion += strings.ToUpper(word[:1]) + word[1:]
		}
		for _, name := range objectTypes(t, columns[1:]) {
			kinds = append(kinds, kind{columns[0], name, groupVersion})
		}
	}
	return kinds
}

// objectTypes returns the runtime.Objects that have object metadata.
func objectTypes(t *testing.T, files []string) (names []string) {
	t.Helper()
	isObject := map[string]bool{}
	for _, path := range files {
		if strings.HasSuffix(path, ".pb.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && hasObjectMeta(spec.Type) {
				names = append(names, spec.Name.Name)
			}
			if method, ok := node.(*ast.FuncDecl); ok && method.Name.Name == "DeepCopyObject" {
				isObject[types.ExprString(method.Recv.List[0].Type)] = true
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isObject["*"+name] })
}

func hasObjectMeta(expr ast.Expr) bool {
	if structType, ok := expr.(*ast.StructType); ok {
		return slices.ContainsFunc(structType.Fields.List, func(field *ast.Field) bool {
			return len(field.Names) == 0 && strings.HasSuffix(types.ExprString(field.Type), ".ObjectMeta")
		})
	}
	// The Gateway API declares its older versions as in "type Gateway v1.Gateway".
	other, ok := expr.(*ast.SelectorExpr)
	return ok && !strings.HasSuffix(other.Sel.Name, "List")
}

// requireRegisteredKinds checks findKinds against the schemes that there are.
func requireRegisteredKinds(t *testing.T, kinds []kind) {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, gatewayv1.Install, gatewayv1beta1.Install)
	if err := builder.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	for _, known := range scheme.AllKnownTypes() {
		if reflect.PointerTo(known).Implements(reflect.TypeFor[client.Object]()) &&
			!slices.ContainsFunc(kinds, func(k kind) bool { return k.importPath == known.PkgPath() && k.name == known.Name() }) {
			t.Errorf("%s.%s was not found", known.PkgPath(), known.Name())
		}
	}
}
