package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// graph draws, in Mermaid, the way from each watched kind to the subject's reconciler.
func graph(subject *plan.Subject, watches []watch) string {
	lines := []string{"```mermaid", "flowchart LR", fmt.Sprintf(`  reconcile(["Reconcile %s"])`, label(subject.Kind.Name))}
	add := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	var kinds []string
	node := func(kind *plan.Kind) string {
		goType := kind.Type.ImportPath + "." + kind.Type.Name
		if !slices.Contains(kinds, goType) {
			kinds = append(kinds, goType)
		}
		id := fmt.Sprintf("kind%d", slices.Index(kinds, goType))
		add(`  %s["%s"]`, id, label(kindName(kind)))
		return id
	}
	for _, w := range watches {
		to, relation := "reconcile", w.relation
		for _, kind := range slices.Concat(w.via, []*plan.Kind{w.rules.Kind}) {
			from := node(kind)
			add(`  %s -->|"%s"| %s`, from, label(relation), to)
			to, relation = from, "owned"
		}
	}
	return strings.Join(append(lines, "```"), "\n")
}
