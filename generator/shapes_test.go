package generator_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestAwkwardShapes generates for the module in testdata/paths/shapes.txtar, and runs that module's own tests.
func TestAwkwardShapes(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("../testdata/paths/shapes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive.Files = append(archive.Files, wrappedTypes()...)
	dir := extractModule(t, archive)
	generateInto(t, dir, "./api/v1")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-C", dir, "-gcflags=-N -l", ".").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// TestRecursiveTypes generates for the module in testdata/paths/recursive.txtar, and runs that module's own tests.
func TestRecursiveTypes(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("../testdata/paths/recursive.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := extractModule(t, archive)
	generateInto(t, dir, "./api/v1")
	goCommand(t, dir, "test", ".")
}

// wrappedTypes declares the kind Wrapped, which holds each base type behind
// each alias, defined type and pointer, with every marker that the type allows.
// It also lists the cases for the module's test.
func wrappedTypes() []txtar.File {
	bases := []struct {
		goType, one, other string
		// literal spells one in a test, and isKey says that it can be an index key.
		literal string
		isKey   bool
		// losesEncoding says that a type defined as this one has another JSON form.
		losesEncoding bool
	}{
		{goType: "string", one: `"a"`, other: `"b"`, literal: "a", isKey: true},
		{goType: "bool", one: "true", other: "false", literal: "true", isKey: true},
		{goType: "int32", one: "1", other: "2", literal: "1", isKey: true},
		{goType: "float64", one: "0.5", other: "2", literal: "0.5", isKey: true},
		{goType: "[]byte", one: `"YQ=="`, other: `"Yg=="`, literal: "a"},
		{goType: "metav1.Time", one: `"2020-01-01T00:00:00Z"`, other: `"2021-01-01T00:00:00Z"`},
		{goType: "metav1.MicroTime", one: `"2020-01-01T00:00:00.000001Z"`, other: `"2020-01-01T00:00:00.000002Z"`},
		{goType: "time.Time", one: `"2020-01-01T00:00:00Z"`, other: `"2021-01-01T00:00:00Z"`, losesEncoding: true},
		{goType: "big.Int", one: "1", other: "2", losesEncoding: true},
		{goType: "metav1.Duration", one: `"1s"`, other: `"2s"`, literal: "1s", losesEncoding: true},
		{goType: "resource.Quantity", one: `"1Gi"`, other: `"2Gi"`, literal: "1024Mi", losesEncoding: true},
		{goType: "intstr.IntOrString", one: `"a"`, other: "2", losesEncoding: true},
		{goType: "runtime.RawExtension", one: `{"a":1}`, other: `{"a":2}`, losesEncoding: true},
		{goType: "json.RawMessage", one: `{"a":1}`, other: `{"a":2}`, losesEncoding: true},
	}
	var declarations, fields, markers, cases strings.Builder
	n := 0
	for _, base := range bases {
		for _, form := range []string{"= %s", "= *%s", "%s", "*%s", "**%s"} {
			if form == "%s" && base.losesEncoding {
				continue
			}
			n++
			fmt.Fprintf(&declarations, "type T%d "+form+"\n", n, base.goType)
			fmt.Fprintf(&fields, "V%d T%[1]d `json:\"v%[1]d\"`\nL%[1]d []T%[1]d `json:\"l%[1]d\"`\nM%[1]d map[string]T%[1]d `json:\"m%[1]d\"`\n", n)
			paths := fmt.Sprintf(`v%d,l%[1]d[*],m%[1]d["k"]`, n)
			tests := paths
			if base.literal != "" {
				tests += "," + strings.ReplaceAll(paths+",", ",", "=="+base.literal+",")
			}
			fmt.Fprintf(&markers, "// +kube:predicate:for=Wrapped,name=T%d,fields={%s,m%[1]d},when={%[3]s}\n", n, paths, strings.TrimSuffix(tests, ","))
			fmt.Fprintf(&markers, "// +kube:predicate:for=Wrapped,name=Key%d,fields=m%[1]d[\"k\"]\n", n)
			for path := range strings.SplitSeq(paths, ",") {
				if base.isKey {
					fmt.Fprintf(&markers, "// +kube:index:for=Wrapped,name=T%d,path=%s\n", n, path)
				}
				if base.goType == "string" {
					fmt.Fprintf(&markers, "// +kube:ref:for=Wrapped,type=core/v1.Secret,fields=type,path=%s\n", path)
				}
			}
			fmt.Fprintf(&cases, "{%q, %d, w.WrappedT%[2]dPredicate(), w.WrappedKey%[2]dPredicate(), %q, %q},\n", fmt.Sprintf(form, base.goType), n, base.one, base.other)
		}
	}
	return []txtar.File{
		{Name: "api/v1/wrapped.go", Data: fmt.Appendf(nil, `package v1

import (
	"encoding/json"
	"math/big"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

%s
%s
type WrappedFields struct {
%s}
`, &markers, &declarations, &fields)},
		{Name: "cases_test.go", Data: fmt.Appendf(nil, "package op\n\nimport w \"example.com/op/api/v1/watches\"\n\nvar wrappedCases = []wrappedCase{\n%s}\n", &cases)},
	}
}
