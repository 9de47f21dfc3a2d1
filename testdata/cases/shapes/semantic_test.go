package shapes_test

import (
	"math"
	"math/big"
	"net/netip"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "example.com/cases/shapes/api/v1"
	"example.com/cases/shapes/api/v1/watches"
)

func semanticVerdict(a, b any) (verdict string) {
	defer func() {
		if recover() != nil {
			verdict = "panics"
		}
	}()
	if equality.Semantic.DeepEqual(a, b) {
		return "equal"
	}
	return "changed"
}

// These are the differences that docs/changes.md lists.
func TestDifferencesFromSemanticDeepEqual(t *testing.T) {
	type spec = v1.ShapeSpec
	for name, c := range map[string]struct {
		before, after  spec
		field          func(*spec) any
		ours, semantic string
	}{
		"raw JSON":   {spec{Raw: []byte("1")}, spec{Raw: []byte("1.0")}, func(s *spec) any { return s.Raw }, same, "changed"},
		"tagged -":   {spec{}, spec{Cached: v1.Cached{Scratch: "a"}}, func(s *spec) any { return s.Cached }, same, "changed"},
		"NaN":        {spec{Float: math.NaN()}, spec{Float: math.NaN()}, func(s *spec) any { return s.Float }, same, "changed"},
		"unexported": {spec{}, spec{}, func(s *spec) any { return s.Cached }, same, "panics"},
		"time.Time":  {spec{}, spec{StdTime: time.Unix(1, 0)}, func(s *spec) any { return s.StdTime }, "spec.stdTime", "panics"},
		"big.Int":    {spec{Big: big.NewInt(1)}, spec{Big: big.NewInt(2)}, func(s *spec) any { return s.Big }, "spec.big", "panics"},
		"netip.Addr": {spec{}, spec{Addr: netip.IPv6Loopback()}, func(s *spec) any { return s.Addr }, "spec.addr", "panics"},
		"empty in an interface": {spec{Any: []int(nil)}, spec{Any: []int{}},
			func(s *spec) any { return s.Any }, "spec.any", "equal"},
		"quantity in an interface": {spec{Any: resource.MustParse("4")}, spec{Any: resource.MustParse("4000m")},
			func(s *spec) any { return s.Any }, "spec.any", "equal"},
	} {
		checkChanges(t, name, watches.ShapePredicate(), &v1.Shape{Spec: c.before}, &v1.Shape{Spec: c.after}, c.ours)
		if got := semanticVerdict(c.field(&c.before), c.field(&c.after)); got != c.semantic {
			t.Errorf("%s: Semantic.DeepEqual %s, want %s", name, got, c.semantic)
		}
	}
}
