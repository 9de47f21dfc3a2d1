// Package report writes the Markdown page that tells a reviewer what wakes each subject.
package report

import (
	"fmt"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Markdown returns the page for all the output packages of a run.
func Markdown(packages []*plan.Package) []byte {
	blocks := []string{"<!-- " + outdir.Stamp + " -->", "# What wakes each controller"}
	if len(packages) == 0 {
		blocks = append(blocks, "No marker asks for a watch.")
	}
	for _, pkg := range packages {
		if len(pkg.Features) > 0 {
			blocks = append(append(blocks, "## Package "+prose(pkg.Name)), newSection(nil, pkg.Features).notes...)
		}
		for _, subject := range pkg.Subjects {
			blocks = append(blocks, subjectBlocks(subject)...)
		}
	}
	return []byte(strings.Join(blocks, "\n\n") + "\n")
}

func subjectBlocks(subject *plan.Subject) []string {
	blocks := []string{
		"## " + prose(kindName(subject.Kind)),
		"Go type: " + code(subject.Kind.Type.ImportPath+"."+subject.Kind.Type.Name) + ".",
	}
	s := newSection(subject, subject.Features)
	if len(s.watches) > 0 {
		blocks = append(blocks, s.wiring, table(s.watches), graph(subject, s.watches))
	}
	return append(blocks, s.notes...)
}

func table(watches []watch) string {
	rows := []string{"| Function | Watches | Wakes on | Conditions |", "|---|---|---|---|"}
	for _, w := range watches {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |", call(w.Func), w.objects, events(w.rules), conditions(w)))
	}
	return strings.Join(rows, "\n")
}

func kindName(kind *plan.Kind) string {
	if kind.Version == "" {
		return kind.Name
	}
	return fmt.Sprintf("%s (%s)", kind.Name, strings.TrimPrefix(kind.Group+"/"+kind.Version, "/"))
}

func call(f plan.Func) string {
	return code(f.Name + "()")
}
