package generator_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestReferencesAndConstants generates for the module in testdata/paths/references.txtar, and runs that module's own tests.
func TestReferencesAndConstants(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile("../testdata/paths/references.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := extractModule(t, archive)
	generateInto(t, dir, "./api/v1")
	goCommand(t, dir, "test", ".")

	changed := strings.NewReplacer(`"shard"`, `"slice"`, "= true", "= false", "1.0 / 3", "1.0 / 4", "= iota", "= iota + 1").Replace(readFile(t, dir, "api/v1/types.go"))
	if err := os.WriteFile(filepath.Join(dir, "api/v1/types.go"), []byte(changed), 0o666); err != nil {
		t.Fatal(err)
	}
	// The constants are ShardKey, Enabled, Third, Medium and High.
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", dir, "./...").CombinedOutput()
	if got := strings.Count(string(output), "duplicate key"); err == nil || got != 5 {
		t.Errorf("stale output has %d errors for 5 changed constants: %v\n%s", got, err, output)
	}
}

func TestAnIndexIsNamedAfterItsKeys(t *testing.T) {
	t.Parallel()
	// The markers in one group have the same keys.
	groups := [][]string{
		{`index:name=A,path=metadata.labels["k"],when=list[k].a==k`, `index:name=A,path=metadata.labels[$K],when=list[$K].a==$K`},
		{`index:name=A,path=list[a=$x].a,when=text==$x|$y/z`, `index:name=A,path=list[a="$x"].a,when=text=="$x"|"$y/z"`},
		{`index:name=A,func=One`},
		{`index:name=A,func=Two`},
		{`ref:type=core/v1.Secret,func=One`},
		{`ref:type=core/v1.Secret,func=Two`},
		{`ref:type=core/v1.Secret,func=One,crossNamespace=true`},
		{`ref:type=core/v1.Secret,path=text`, `ref:type=core/v1.Secret,path=text,fields=data`},
		{`ref:type=core/v1.Secret,path=text,crossNamespace=true`},
		{`ref:type=core/v1.Secret,path=text,when=list`},
		{`ref:type=core/v1.Secret,path=text,namespacePath=metadata.name`},
	}
	const declarations = `
const K = "k"

func One(*Widget) []string { return nil }
func Two(*Widget) []string { return nil }
`
	const fields = "Text string `json:\"text\"`\n// +listMapKey=a\nList []struct{ A string `json:\"a\"` } `json:\"list\"`\n"
	module, dirOf := &txtar.Archive{}, map[string]string{}
	for _, group := range groups {
		for _, marker := range group {
			dirOf[marker] = "api/" + strings.Repeat("x", 1+len(dirOf)) + "/v1"
			module.Files = append(module.Files, apiPackage(dirOf[marker], "example.com", objectType("Widget", "// +kube:"+marker, fields)+declarations, "Widget"))
		}
	}
	dir := extractModule(t, module)
	generateInto(t, dir, "./...")
	seen, indexName := map[string]bool{}, regexp.MustCompile(`predicate-gen/(by|ref)/[\w/]+`)
	for _, group := range groups {
		for i, marker := range group {
			name := indexName.FindString(readFile(t, dir, dirOf[marker], "watches/zz_generated.watches.go"))
			if seen[name] != (i > 0) {
				t.Errorf("%s has the name %q, which an earlier marker has: %t", marker, name, seen[name])
			}
			seen[name] = true
		}
	}
}
