// TestStaleOutput runs these tests, on types that gained fields after generation.
package stale

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/conformance/_scratch/stale/api/watches"
)

func decode[T client.Object](t *testing.T, documents ...string) T {
	t.Helper()
	obj := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	for _, document := range documents {
		decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(document, "'", `"`)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(obj); err != nil {
			t.Fatalf("%s: %v", document, err)
		}
	}
	return obj
}

// check decodes document with 1 and with 2 in place of its #. That update must
// pass if it is watched, and a write to the status must drop.
func check[T client.Object](t *testing.T, newPredicate func() watches.Predicate[T], document string, watched bool) {
	t.Helper()
	first, second := strings.ReplaceAll(document, "#", "1"), strings.ReplaceAll(document, "#", "2")
	p, before, after := newPredicate(), decode[T](t, first), decode[T](t, second)
	if passed := p.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}); passed != watched || (len(p.Changes(before, after)) > 0) != watched {
		t.Errorf("%T %s: passed = %t, changes = %q", before, document, passed, p.Changes(before, after))
	}
	written := decode[T](t, first, `{'metadata':{'resourceVersion':'2'},'status':{'phase':'a','added':['a']}}`)
	if p.Update(event.UpdateEvent{ObjectOld: before, ObjectNew: written}) {
		t.Errorf("%T %s: a status write passed, for %q", before, document, p.Changes(before, written))
	}
	if empty := decode[T](t); p.Changed(empty, decode[T](t)) || watched && !p.Changed(empty, before) {
		t.Errorf("%T %s: an empty object is compared wrongly", before, document)
	}
}

func TestGainedFields(t *testing.T) {
	var logged []string
	typeName := regexp.MustCompile(`stale.*"type"="(?:[^ "]*/)?([^ "]+)`)
	logf.SetLogger(funcr.New(func(_, line string) {
		t.Log(line)
		logged = append(logged, typeName.FindStringSubmatch(line)[1])
	}, funcr.Options{}))

	watches.OwnPredicate()
	if len(logged) != 1 {
		t.Errorf("before any event, logged %q", logged)
	}

	check(t, watches.OwnPredicate, `{'spec':{'added':['#']}}`, true)
	check(t, watches.OwnPredicate, `{'spec':{'name':'#'}}`, true)
	check(t, watches.OwnSpecPredicate, `{'spec':{'added':['#']}}`, true)
	check(t, watches.OwnMostPredicate, `{'spec':{'added':['#']}}`, true)
	check(t, watches.OwnMostPredicate, `{'metadata':{'selfLink':'#'}}`, true)
	check(t, watches.OwnMostPredicate, `{'metadata':{'ownerReferences':[{'uid':'#'}]}}`, true)
	check(t, watches.OwnNarrowPredicate, `{'spec':{'added':['#']}}`, false)
	check(t, watches.ForeignPredicate, `{'spec':{'template':{'added':['#']}}}`, true)
	check(t, watches.AnonymousPredicate, `{'spec':{'added':['#']}}`, true)
	check(t, watches.AnonymousPredicate, `{'rows':[{'added':['#']}]}`, true)
	check(t, watches.NestedPredicate, `{'spec':{'inner':[{'added':['#']}]}}`, true)
	check(t, watches.ForestPredicate, `{'spec':[{'kids':[{'kids':[{'leaves':['#']}]}]}]}`, true)
	check(t, watches.ItemsPredicate, `{'list':[{'added':['#']}]}`, true)
	check(t, watches.ItemsPredicate, `{'set':[{'added':['#']}]}`, true)
	check(t, watches.ItemsPredicate, `{'byName':{'a':{'added':['#']}}}`, true)
	check(t, watches.ItemsSelectedPredicate, `{'list':[{'name':'a','added':['#']}]}`, true)
	check(t, watches.ItemsKeyPredicate, `{'byName':{'a':{'added':['#']}}}`, true)
	check(t, watches.TopPredicate, `{'added':['#']}`, true)
	check(t, watches.TopPredicate, `{'extra':'#'}`, true)
	check(t, watches.TopPredicate, `{'labels':{'a':'#'}}`, true)
	check(t, watches.TopPredicate, `{'metadata':{'labels':{'a':'#'}}}`, true)
	check(t, watches.InlinePredicate, `{'spec':{'added':['#']}}`, true)
	check(t, watches.WrappedPredicate, `{'added':['#']}`, true)
	check(t, watches.WrappedPredicate, `{'deeper':'#'}`, true)
	check(t, watches.BarePredicate, `{'spec':'#'}`, true)

	slices.Sort(logged)
	want := []string{"api.Common", "api.Item", "api.Items", "api.OwnSpec", "api.Top", "api.Wrapped",
		"dependency.Template", "struct", "struct", "struct", "v1.ObjectMeta"}
	if !slices.Equal(logged, want) {
		t.Errorf("logged %q, want %q", logged, want)
	}
}
