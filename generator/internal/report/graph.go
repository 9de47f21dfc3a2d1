package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

var notInID = regexp.MustCompile(`[^A-Za-z0-9]+`)

// arrow is a flow into one controller. That is the name= of its marker, or "".
type arrow struct {
	*describe.Flow
	controller string
}

// arrowsOf returns a feature's flow into each of the subject's controllers that has the feature, if there are several.
func arrowsOf(subject *plan.Subject, feature plan.Feature, flow *describe.Flow) (arrows []arrow) {
	controllers := plan.FeaturesOf[*plan.Controller](subject)
	if len(controllers) < 2 {
		return []arrow{{Flow: flow}}
	}
	isFeature := func(related plan.Related) bool { return related.Function() == feature.Function() }
	for _, controller := range controllers {
		if controller.Primary.Function() == feature.Function() || slices.ContainsFunc(controller.Relations, isFeature) {
			arrows = append(arrows, arrow{flow, controller.Suffix})
		}
	}
	return arrows
}

// graph draws, in Mermaid, the way from each event to the reconcile that it leads to.
// A node's ID follows from its kind, so a new arrow changes no other line.
func graph(flows []arrow) string {
	lines := []string{"```mermaid", "flowchart LR"}
	add := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	idOf := func(kind *plan.Kind) string {
		return notInID.ReplaceAllString(kind.Name+"_"+cmp.Or(kind.Group+kind.Version, kind.Type.ImportPath), "_")
	}
	for _, flow := range flows {
		to, text := "reconcile_"+idOf(flow.Reconciled), flow.Label
		name := flow.Reconciled.Name
		if flow.controller != "" {
			to, name = to+"_"+notInID.ReplaceAllString(flow.controller, "_"), name+" ("+flow.controller+")"
		}
		add(`  %s(["Reconcile %s"])`, to, label(name))
		for _, kind := range slices.Backward(flow.Kinds) {
			add(`  %s["%s"] -->|"%s"| %s`, idOf(kind), label(kindName(kind)), label(text), to)
			to, text = idOf(kind), "owned"
		}
	}
	return strings.Join(append(lines, "```"), "\n")
}
