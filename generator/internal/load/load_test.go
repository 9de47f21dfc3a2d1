package load_test

import (
	"go/types"
	"maps"
	"os"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/load"
)

const api = "example.com/op/api/v1"

// TestUniverse asks about testdata/universe.txtar, with api/v1 as the only input.
func TestUniverse(t *testing.T) {
	u := loadArchive(t, "testdata/universe.txtar")
	lookup := func(importPath, name string) *types.TypeName {
		found, err := u.Lookup(importPath, name)
		if err != nil {
			t.Fatal(err)
		}
		return found
	}
	widget := lookup(api, "Widget")

	var tags []string
	for _, notes := range u.OtherVersionsOf(widget) {
		tags = append(tags, notes.Tags...)
	}
	if want := []string{"+from=v1beta1", "+from=v2"}; !slices.Equal(tags, want) {
		t.Errorf("the other versions say %q, want %q", tags, want)
	}

	for name, want := range map[[2]string]bool{
		{api, "ShardKey"}: true, {api, "Variable"}: false, {api, "Widget"}: false,
		{"example.com/op/keys-go", "Zone"}: true, {"example.com/missing", "Zone"}: false,
	} {
		if got := u.IsConstant(name[0], name[1]); got != want {
			t.Errorf("IsConstant%q is %t", name, got)
		}
	}

	want := map[string]string{"keys": "example.com/op/keys-go", "metav1": "example.com/meta"}
	if got := u.ImportNames(widget.Pos()); !maps.Equal(got, want) {
		t.Errorf("the imports are %v, want %v", got, want)
	}

	if u.InAnotherModule(widget.Pkg()) || !u.InAnotherModule(lookup("example.com/meta", "ListMeta").Pkg()) {
		t.Error("only example.com/meta is in another module")
	}

	for name, want := range map[string]bool{
		"WidgetList": true, "IndirectList": true, "NoListMetaList": false, "NoTypeMetaList": false,
		"NoItemsList": false, "NamedMetaList": false, "SliceList": false, "MissingList": false,
	} {
		if got := u.HasListType(api, name); got != want {
			t.Errorf("HasListType(%s) is %t", name, got)
		}
	}
}

func loadArchive(t *testing.T, path string) *load.Universe {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	diags := &diag.List{Dir: t.TempDir()}
	if err := os.CopyFS(diags.Dir, files); err != nil {
		t.Fatal(err)
	}
	loader, err := load.New(t.Context(), diags.Dir, nil, diags)
	if err != nil {
		t.Fatal(err)
	}
	u := loader.Types(t.Context(), diags.Dir, loader.Inputs(t.Context(), []string{"./api/v1"}))
	if found := diags.Sorted(); len(found) > 0 {
		t.Fatal(found)
	}
	return u
}
