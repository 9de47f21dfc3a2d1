package match_test

import (
	"fmt"
	"math/rand"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/predicategen/predicate-gen/runtime/equal"
	"github.com/predicategen/predicate-gen/runtime/match"
)

func ExampleEntries() {
	before := map[string]string{"example.com/tier": "web", "example.com/seen": "Monday"}
	after := map[string]string{"example.com/tier": "web", "example.com/seen": "Friday", "team": "a"}
	fmt.Println(match.Entries(before, after, match.KeysLike("example.com/*"), equal.Value[string]))
	fmt.Println(match.Entries(before, after, match.KeysLike("example.com/*", "example.com/seen"), equal.Value[string]))
	// Output:
	// false
	// true
}

func TestAnEntryWithTheZeroValueCounts(t *testing.T) {
	with := map[string]int{"a": 0}
	if match.Entries(with, nil, match.KeysLike("*"), equal.Value[int]) || match.Entries(nil, with, match.KeysLike("a"), equal.Value[int]) {
		t.Error("it equals a missing one")
	}
}

type port struct {
	Name   string
	Number int
}

func TestUnorderedAgreesWithSorting(t *testing.T) {
	random, equalPairs := rand.New(rand.NewSource(1)), 0
	draw := func() (ports []port) {
		for range 2 + random.Intn(2) {
			ports = append(ports, port{fmt.Sprint(random.Intn(2)), random.Intn(2)})
		}
		return ports
	}
	sorted := func(ports []port) (texts []string) {
		for _, each := range ports {
			texts = append(texts, fmt.Sprint(each))
		}
		slices.Sort(texts)
		return texts
	}
	for range 2000 {
		a, b := draw(), draw()
		want := slices.Equal(sorted(a), sorted(b))
		if want {
			equalPairs++
		}
		if match.Multiset(a, b) != want {
			t.Fatalf("Multiset of %v and %v: want %t", a, b, want)
		}
		for _, hash := range []match.ItemHash{match.HashByKeys("Name"), match.HashByContent(), match.HashByContent("Name", "Number")} {
			if match.Unordered(a, b, hash, ptr.Equal[port]) != want {
				t.Fatalf("Unordered of %v and %v with %v: want %t", a, b, hash, want)
			}
		}
	}
	if equalPairs < 50 {
		t.Errorf("only %d pairs were equal", equalPairs)
	}
}

func TestAReversedListTakesLinearTime(t *testing.T) {
	var a, b []port
	for i := range 5000 {
		a, b = append(a, port{Number: i}), append(b, port{Number: 4999 - i})
	}
	calls := 0
	if !match.Unordered(a, b, match.HashByContent(), func(a, b *port) bool { calls++; return *a == *b }) || calls > 2*len(a) {
		t.Errorf("the lists differ, or took too many comparisons: %d", calls)
	}
}

func TestIsEmpty(t *testing.T) {
	type spec struct {
		List    []int
		Pointer *int
		Amount  resource.Quantity
		Time    time.Time
		cache   int
	}
	if empty := (spec{List: []int{}, Amount: resource.MustParse("0m"), cache: 1}); !match.IsEmpty(&empty) {
		t.Errorf("%v is not empty", empty)
	}
	for _, set := range []spec{{List: []int{0}}, {Pointer: new(int)}, {Amount: resource.MustParse("1m")}, {Time: time.Unix(0, 0)}} {
		if match.IsEmpty(&set) {
			t.Errorf("%v is empty", set)
		}
	}
}
