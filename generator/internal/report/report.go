// Package report writes the Markdown page that tells a reviewer what wakes each subject.
package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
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
			blocks = append(append(blocks, "## Package "+prose(pkg.Name)), packageNotes(pkg.Features)...)
		}
		for _, subject := range pkg.Subjects {
			blocks = append(blocks, subjectBlocks(pkg, subject)...)
		}
	}
	return []byte(strings.Join(blocks, "\n\n") + "\n")
}

func subjectBlocks(pkg *plan.Package, subject *plan.Subject) []string {
	blocks := []string{
		"## " + prose(kindName(subject.Kind)),
		"Go type: " + code(subject.Kind.Type.ImportPath+"."+subject.Kind.Type.Name) + ".",
	}
	var flows []arrow
	for _, feature := range subject.Features {
		d := describe.Feature(describe.Style{Code: code, Prose: prose}, pkg, subject, feature)
		blocks = slices.Concat(blocks, []string{"### " + prose(feature.Function().Name), call(*feature.Function()) + " " + d.Summary},
			list("It passes:", d.Passes), list("It drops:", d.Drops), d.Notes)
		if d.Flow != nil {
			flows = append(flows, arrowsOf(subject, feature, d.Flow)...)
		}
	}
	if flows != nil {
		blocks = append(blocks, "### From event to reconcile", graph(flows))
	}
	return blocks
}

// list gives each item and each field a line of its own, so that a diff shows only what changed.
func list(title string, items []describe.Item) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+item.Text)
		for _, field := range item.Fields {
			lines = append(lines, "  - "+field)
		}
	}
	if lines == nil {
		return nil
	}
	return []string{title, strings.Join(lines, "\n")}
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
