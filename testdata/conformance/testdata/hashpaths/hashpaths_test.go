// TestRandomHashes runs these tests, after it adds the markers and the list of their functions.
package hashpaths

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/conformance/_scratch/hashpaths/api"
	"example.com/conformance/_scratch/hashpaths/api/watches"
	"example.com/conformance/jsonhash"
	"example.com/conformance/leaves"
)

// pair is a predicate and a hash with the same arguments.
type pair struct {
	predicate watches.Predicate[*api.Maze]
	hasher    watches.Hasher[*api.Maze]
	args      jsonhash.Arguments
}

// family returns objects that are each a few edits from the one before.
func family(seed uint64) (objects []*api.Maze) {
	random, first := rand.New(rand.NewPCG(seed, 0)), &api.Maze{}
	leaves.FillRandomly(first, random)
	first.ObjectMeta, objects = metav1.ObjectMeta{}, []*api.Maze{first}
	for range 20 {
		next := objects[len(objects)-1].DeepCopyObject().(*api.Maze)
		if next.Spec != nil && random.IntN(3) == 0 {
			tradeAField(next.Spec, random)
		} else {
			edits := 0
			leaves.Walk(next, func(edit leaves.Edit) bool { edits++; return false })
			leaves.Walk(next, func(edit leaves.Edit) bool { return strings.HasPrefix(edit.Path, "spec.") && random.IntN(edits) < 2 })
		}
		objects = append(objects, next)
	}
	return objects
}

// tradeAField swaps one field between the first two items of each list.
func tradeAField(spec *api.Spec, random *rand.Rand) {
	field := random.IntN(reflect.TypeFor[api.Item]().NumField())
	for _, items := range [][]api.Item{spec.Items, spec.Set, spec.Old, spec.Lists["1"], spec.Lists["2"]} {
		if len(items) > 1 {
			held := items[0]
			first, second := reflect.ValueOf(&items[0]).Elem().Field(field), reflect.ValueOf(&items[1]).Elem().Field(field)
			first.Set(second)
			second.Set(reflect.ValueOf(held).Field(field))
		}
	}
}

func TestOneHashExactlyIfEqual(t *testing.T) {
	verdicts, failed := map[bool]int{}, map[int]bool{}
	for seed := range uint64(80) {
		objects := family(seed)
		for n, p := range pairs {
			var hashes []string
			for i, obj := range objects {
				hashes = append(hashes, p.hasher.Sum(obj))
				for j := max(i-2, 0); j < i; j++ {
					earlier := objects[j]
					changed := p.predicate.Changed(earlier, obj)
					if verdicts[changed]++; changed == (hashes[i] == hashes[j]) && !failed[n] {
						failed[n] = true
						t.Errorf("%+v: changed = %t, and the hashes disagree:\n%s\n%s", p.args, changed, marshal(t, earlier), marshal(t, obj))
					}
				}
			}
		}
	}
	t.Logf("%d sets of arguments: %d pairs differ, and %d are equal", len(pairs), verdicts[true], verdicts[false])
	if verdicts[true] < verdicts[false]/20 {
		t.Error("the pairs are too one-sided to show agreement")
	}
}

func TestTheHashIsThatOfTheDocumentedFormat(t *testing.T) {
	failed := map[int]bool{}
	for seed := range uint64(20) {
		objects := family(seed)
		document, read := marshal(t, objects[len(objects)-1]), objects[len(objects)-1].DeepCopyObject().(*api.Maze)
		for n, p := range pairs {
			want, err := jsonhash.Sum(reflect.TypeFor[api.Maze](), document, p.args)
			if got := p.hasher.Sum(read); (err != nil || got != want) && !failed[n] {
				failed[n] = true
				t.Errorf("%+v: the hash of %s is %s, want %s: %v", p.args, document, got, want, err)
			}
		}
	}
}

func marshal(t *testing.T, obj *api.Maze) []byte {
	t.Helper()
	document, err := json.Marshal(obj)
	if err != nil {
		t.Fatal(err)
	}
	return document
}
