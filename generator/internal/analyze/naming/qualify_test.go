package naming

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// claimOf reads "GROUP/VERSION/NAME", with a ! after a name that is chosen.
func claimOf(text string, suffixes ...string) *Claim {
	parts := strings.Split(text, "/")
	name, chosen := strings.CutSuffix(parts[2], "!")
	kind := &plan.Kind{Group: parts[0], Version: parts[1], Type: &plan.Type{ImportPath: "op/" + parts[0] + "/" + parts[1]}}
	return &Claim{kind: kind, name: name, chosen: chosen, suffixes: suffixes}
}

func TestQualify(t *testing.T) {
	for kinds, want := range map[string]string{
		"ship.io/v1/Widget crew.io/v1/Gadget":                      "Widget Gadget",
		"ship.io/v1/Widget crew.io/v1/Widget crew.io/v1/Gadget":    "ShipWidget CrewWidget Gadget",
		"ship.io/v1/Widget ship.io/v2beta1/Widget":                 "V1Widget V2beta1Widget",
		"ship.io/v1/Widget ship.io/v2/Widget crew.io/v1/Widget":    "ShipV1Widget V2Widget CrewWidget",
		"ship.a.io/v1/Widget ship.b.io/v1/Widget":                  "ShipAWidget ShipBWidget",
		"/v1/Event events.k8s.io/v1/Event":                         "CoreEvent EventsEvent",
		"3scale.net/v1/Widget cert-manager.io/v1/Widget":           "API3scaleWidget CertManagerWidget",
		"ship.io/v1/Widget! crew.io/v1/Widget":                     "Widget CrewWidget",
		"ship//Widget crew//Widget":                                "ShipWidget CrewWidget",
		"ship.io/v1/Widget fleet.io/v1/ShipWidget":                 "Widget ShipWidget",
		"ship.io/v1/Widget crew.io/v1/Widget sea.io/v1/ShipWidget": "ShipV1Widget CrewWidget SeaShipWidget",
		"ship.io/v1/Widget ship.io/v1/Widget":                      "Widget Widget",
	} {
		var claims []*Claim
		for text := range strings.FieldsSeq(kinds) {
			claims = append(claims, claimOf(text, "Predicate"))
		}
		Qualify(claims)
		var got []string
		for _, c := range claims {
			got = append(got, c.prefix+c.name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %s, want %s", kinds, got, want)
		}
	}
}

func TestAddingAKindGivesNoNameAnotherMeaning(t *testing.T) {
	var kinds []string
	for _, group := range []string{"ship.io", "ship.a.io", "crew.io", "v1.io"} {
		for _, rest := range []string{"/v1/Widget", "/v2/Widget", "/v1/ShipWidget", "/v2/V1Widget", "/v1/Ship"} {
			kinds = append(kinds, group+rest)
		}
	}
	suffixes, random := []string{"Predicate", "WidgetPredicate", "Controller"}, rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var claims []*Claim
		meanings := map[string]*Claim{}
		for _, i := range random.Perm(len(kinds))[:8] {
			claims = append(claims, claimOf(kinds[i], suffixes[random.IntN(len(suffixes)):]...))
			now, clash := map[string]*Claim{}, false
			for _, c := range claims {
				c.prefix = ""
			}
			Qualify(claims)
			for _, c := range claims {
				for _, suffix := range c.suffixes {
					clash = clash || now[c.prefix+c.name+suffix] != nil
					now[c.prefix+c.name+suffix] = c
				}
			}
			if clash {
				break // This is reported as an error.
			}
			for name, c := range now {
				if old := meanings[name]; old != nil && old != c {
					t.Fatalf("adding %s moves %s from %s to %s", kinds[i], name, old.kind.Type.ImportPath, c.kind.Type.ImportPath)
				}
				meanings[name] = c
			}
		}
	}
}
