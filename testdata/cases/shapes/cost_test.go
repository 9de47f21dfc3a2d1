package shapes_test

import (
	"fmt"
	"math/big"
	"math/rand"
	"net/netip"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "example.com/cases/shapes/api/v1"
	"example.com/cases/shapes/api/v1/watches"
)

func checkNoAllocation[T client.Object](t *testing.T, label string, p watches.Predicate[T], path, before, after string) {
	t.Helper()
	update := event.UpdateEvent{ObjectOld: decode[T](t, path, before), ObjectNew: decode[T](t, path, after)}
	if allocations := testing.AllocsPerRun(20, func() { p.Update(update) }); allocations != 0 {
		t.Errorf("%s: %v allocations for %s", label, allocations, after)
	}
}

func TestUpdateAllocatesNothing(t *testing.T) {
	for field, groups := range shapeValues {
		switch field {
		case "any", "values", "object":
			continue // reflect.DeepEqual allocates for maps.
		case "tree", "forest":
			continue // The copy of a map's value escapes if its comparison is recursive.
		}
		value, _, _ := strings.Cut(groups[len(groups)-1], " = ")
		checkNoAllocation(t, field, watches.ShapePredicate(), "spec."+field, value, value)
	}
	const tree = `{'next':{'children':[{'next':{}}]}}`
	checkNoAllocation(t, "recursive", watches.ShapePredicate(), "spec.tree", tree, tree)
	checkNoAllocation(t, "respelled", watches.ShapePredicate(), "spec.resources", `{'cpu':'4'}`, `{'cpu':'4000m'}`)
	checkNoAllocation(t, "changed", watches.ShapePredicate(), "spec.resources", `{'cpu':'4'}`, `{'cpu':'5'}`)

	const route = `{'metadata':{'annotations':{'example.com/a':'1','b':'2'}},'status':{'conditions':[{'type':'Ready'},{'type':'Noisy'}]},
		'spec':{'rules':[{'methods':['a','b']},{}],'backends':{'main':{'tls':{}},'b':{}},'data':{'tls.crt':'a'},'pod':{'containers':[{'env':[{},{}]}]}}}`
	for label, p := range map[string]watches.Predicate[*v1.Route]{
		"All": watches.RouteAllPredicate(), "EachValue": watches.RouteEachValuePredicate(), "KeyField": watches.RouteKeyFieldPredicate(),
		"Prefix": watches.RoutePrefixPredicate(), "Select": watches.RouteSelectPredicate(), "IgnoreInMap": watches.RouteIgnoreInMapPredicate(),
		"IgnoreKeys": watches.RouteIgnoreKeysPredicate(), "IgnoreItems": watches.RouteIgnoreItemsPredicate(),
		"Unordered": watches.RouteUnorderedPredicate(), "UnorderedForeign": watches.RouteUnorderedForeignPredicate(),
	} {
		checkNoAllocation(t, label, p, "", route, route)
	}
}

// shuffledCrowds returns two objects that hold the same members in different orders.
func shuffledCrowds(size int, keyed bool, member func(int) v1.Member) (a, b *v1.Crowd) {
	crowd := func(seed int64) *v1.Crowd {
		var members []v1.Member
		for _, i := range rand.New(rand.NewSource(seed)).Perm(size) {
			members = append(members, member(i))
		}
		if keyed {
			return &v1.Crowd{Keyed: members}
		}
		return &v1.Crowd{Plain: members}
	}
	return crowd(1), crowd(2)
}

func TestUnorderedListsTakeLinearComparisons(t *testing.T) {
	const size = 2000
	for name, member := range map[string]func(int) v1.Member{
		"key":      func(i int) v1.Member { return v1.Member{Name: strconv.Itoa(i)} },
		"string":   func(i int) v1.Member { return v1.Member{Name: strconv.Itoa(i)} },
		"repeats":  func(i int) v1.Member { return v1.Member{Name: strconv.Itoa(i % 3)} },
		"quantity": func(i int) v1.Member { return v1.Member{Amount: *resource.NewQuantity(int64(i), resource.DecimalSI)} },
		"time":     func(i int) v1.Member { return v1.Member{Time: metav1.Unix(int64(i), 0)} },
		"JSON":     func(i int) v1.Member { return v1.Member{Raw: fmt.Appendf(nil, `{"a":[%d]}`, i)} },
		"map":      func(i int) v1.Member { return v1.Member{Labels: map[string]string{"a": strconv.Itoa(i)}} },
		"big.Int":  func(i int) v1.Member { return v1.Member{Big: big.NewInt(int64(i))} },
		"address":  func(i int) v1.Member { return v1.Member{Addr: netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)})} },
		"hidden state": func(i int) (m v1.Member) {
			if err := m.Version.UnmarshalText(fmt.Appendf(nil, "1.%d", i)); err != nil {
				t.Fatal(err)
			}
			return m
		},
		"deep": func(i int) v1.Member {
			tree := &v1.Tree{Name: strconv.Itoa(i)}
			for range 10 {
				tree = &v1.Tree{Next: tree}
			}
			return v1.Member{Tree: tree}
		},
	} {
		a, b := shuffledCrowds(size, name == "key", member)
		v1.Comparisons.Store(0)
		changed := watches.CrowdPredicate().Changed(a, b)
		if count := v1.Comparisons.Load(); changed || count < size || count > 2*size {
			t.Errorf("%s: changed = %t after %d comparisons of %d items", name, changed, count, size)
		}
	}
}

// No hash can tell apart items that differ only by a +kube:compare function.
func TestUnorderedListsThatDefeatHashing(t *testing.T) {
	member := func(i int) v1.Member { return v1.Member{Probe: i} }
	if watches.CrowdPredicate().Changed(shuffledCrowds(250, false, member)) {
		t.Error("a short list changed by its order")
	}
	const size = 10000
	v1.Comparisons.Store(0)
	changed := watches.CrowdPredicate().Changed(shuffledCrowds(size, false, member))
	if count := v1.Comparisons.Load(); !changed || count > 20*size {
		t.Errorf("changed = %t after %d comparisons of %d items; want it to give up and report a change", changed, count, size)
	}
}
