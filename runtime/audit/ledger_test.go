package audit

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestAuditGivesKindsOfOneNameTheWorseState(t *testing.T) {
	worstFirst := []State{Lost, Silent, NotExercised, Woken}
	for i, worse := range worstFirst {
		for _, better := range worstFirst[i:] {
			groups := map[groupKey]*group{}
			for name, state := range map[string]State{"example.com": worse, "example.org": better} {
				groups[groupKey{kind: schema.GroupVersionKind{Group: name, Kind: "Gateway"}}] = &group{states: map[State]tally{state: {count: 1}}}
			}
			if got := statesOf(groups)["Gateway"]; got != worse {
				t.Errorf("%s and %s give %s", worse, better, got)
			}
		}
	}
}
