// TestEveryKind runs these tests, after it adds the markers and a call of add for each kind.
package kinds

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/conformance/_scratch/kinds/watches"
	"example.com/conformance/leaves"
)

type kind struct {
	goType  reflect.Type
	changed func(a, b client.Object) bool
	changes func(a, b client.Object) []string
	hash    func(client.Object) string
	gvk     schema.GroupVersionKind
	decide  func(event.UpdateEvent) verdict
}

// verdict is a Decision without its objects.
type verdict struct {
	passed bool
	reason string
	paths  []string
}

func (k kind) String() string     { return k.goType.PkgPath() + "." + k.goType.Name() }
func (k kind) new() client.Object { return reflect.New(k.goType).Interface().(client.Object) }

var (
	kinds  []kind
	logged []string
)

func add[T client.Object](version schema.GroupVersion, newPredicate func() watches.Predicate[T], hasher watches.Hasher[T]) {
	if kinds == nil {
		logf.SetLogger(funcr.New(func(_, line string) { logged = append(logged, line) }, funcr.Options{}))
	}
	p := newPredicate()
	kinds = append(kinds, kind{
		reflect.TypeFor[T]().Elem(),
		func(a, b client.Object) bool { return p.Changed(a.(T), b.(T)) },
		func(a, b client.Object) []string { return p.Changes(a.(T), b.(T)) },
		func(obj client.Object) string { return hasher.Sum(obj.(T)) },
		version.WithKind(reflect.TypeFor[T]().Elem().Name()),
		func(update event.UpdateEvent) (v verdict) {
			v.passed = p.Observe(func(d watches.Decision[T]) { v.reason, v.paths = string(d.Reason), d.Paths }).Update(update)
			return v
		},
	})
}

func TestFreshOutputIsNotStale(t *testing.T) {
	for _, line := range logged {
		t.Error(line)
	}
}

func TestEachEdit(t *testing.T) {
	unwatched := []string{"kind.", "apiVersion.", "metadata.resourceVersion.", "metadata.managedFields."}
	edits := 0
	for _, k := range kinds {
		before, after, faults := k.new(), k.new(), 0
		leaves.Fill(before)
		leaves.Fill(after)
		leaves.Walk(after, func(edit leaves.Edit) bool {
			edits++
			want := !edit.Neutral && !slices.ContainsFunc(unwatched, func(path string) bool { return strings.HasPrefix(edit.Path, path) })
			paths := k.changes(before, after)
			named := len(paths) == 1 && strings.HasPrefix(edit.Path, paths[0]+".")
			if k.changed(after, before) != want || want && !named || !want && len(paths) > 0 {
				if faults++; faults <= 3 {
					t.Errorf("%s: %+v: want changed = %t, got paths %q", k, edit, want, paths)
				}
			}
			return false
		})
		if k.changed(before, after) || k.changed(before, before.DeepCopyObject().(client.Object)) {
			t.Errorf("%s: a copy is reported", k)
		}
		// A ResourceSlice has maps of structs, whose values are copied to be compared.
		if allocations := testing.AllocsPerRun(5, func() { k.changed(before, after) }); allocations > 0 && !strings.HasSuffix(k.String(), ".ResourceSlice") {
			t.Errorf("%s: %v allocations", k, allocations)
		}
	}
	t.Logf("%d edits of %d kinds", edits, len(kinds))
}

// randomPair returns an object, and a copy with half of the neutral edits and about one other.
func (k kind) randomPair(seed uint64) (before, after client.Object) {
	random := rand.New(rand.NewPCG(seed, 0))
	before = k.new()
	leaves.FillRandomly(before, random)
	after = before.DeepCopyObject().(client.Object)
	edits := 0
	leaves.Walk(after, func(leaves.Edit) bool { edits++; return false })
	leaves.Walk(after, func(edit leaves.Edit) bool { return edit.Neutral && random.IntN(2) == 0 || random.IntN(edits) == 0 })
	return before, after
}

func TestAgreesWithSemanticDeepEqual(t *testing.T) {
	const rounds = 50
	verdicts := map[bool]int{}
	for _, k := range kinds {
		for seed := range uint64(rounds) {
			before, after := k.randomPair(seed)
			changed := k.changed(before, after)
			verdicts[changed]++
			if changed == equality.Semantic.DeepEqual(watchedPart(before), watchedPart(after)) {
				t.Errorf("%s, seed %d: changed = %t, and Semantic.DeepEqual disagrees", k, seed, changed)
				break
			}
		}
	}
	t.Logf("%d pairs differ, and %d are equal", verdicts[true], verdicts[false])
	if min(verdicts[true], verdicts[false]) < len(kinds)*rounds/5 {
		t.Error("the pairs are too one-sided to show agreement")
	}
}

// watchedPart clears what fields=* leaves out.
func watchedPart(obj client.Object) client.Object {
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	obj.SetResourceVersion("")
	obj.SetManagedFields(nil)
	return obj
}
