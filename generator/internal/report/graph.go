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

// graph draws, in Mermaid, the way from each event to the reconcile that it leads to.
// A node's ID follows from its kind, so a new arrow changes no other line.
func graph(flows []*describe.Flow) string {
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
		add(`  %s(["Reconcile %s"])`, to, label(flow.Reconciled.Name))
		for _, kind := range slices.Backward(flow.Kinds) {
			add(`  %s["%s"] -->|"%s"| %s`, idOf(kind), label(kindName(kind)), label(text), to)
			to, text = idOf(kind), "owned"
		}
	}
	return strings.Join(append(lines, "```"), "\n")
}
