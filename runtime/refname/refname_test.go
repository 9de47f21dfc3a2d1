package refname_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/predicategen/predicate-gen/runtime/refname"
)

func Example() {
	fmt.Println(refname.AppendInNamespace(nil, "shop", refname.Split("tls"), refname.Split("certs/tls")))
	fmt.Println(refname.IsKind("secret", "Secret"), refname.IsInGroup("apps/v1", "apps"), refname.IsInGroup("v1", "apps"))
	// Output:
	// [shop/tls certs/tls]
	// true true false
}

func TestAnUnsetTextHasItsDefault(t *testing.T) {
	type hidden struct {
		name types.UID
		kind *string
	}
	type reference struct{ *hidden }
	empty := ""
	got := fmt.Sprintf("%q", []string{
		refname.HiddenText(&reference{}, "default", "hidden", "name"),
		refname.HiddenText(&reference{&hidden{name: "a"}}, "default", "hidden", "name"),
		refname.HiddenText(&reference{&hidden{kind: &empty}}, "default", "hidden", "kind"),
		refname.TextOr[string](nil, "default"),
		refname.TextOr(&empty, "default"),
	})
	if want := `["default" "a" "" "default" ""]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
