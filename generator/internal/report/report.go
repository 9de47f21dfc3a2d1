// Package report writes the Markdown page that tells a reviewer what wakes each subject.
package report

import (
	"fmt"
	"slices"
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
		for _, subject := range pkg.Subjects {
			blocks = append(blocks, section(subject)...)
		}
	}
	return []byte(strings.Join(blocks, "\n\n") + "\n")
}

func section(subject *plan.Subject) []string {
	blocks := []string{
		"## " + prose(kindName(subject.Kind)),
		"Go type: " + code(subject.Kind.Type.ImportPath+"."+subject.Kind.Type.Name) + ".",
	}
	if watches := watchesOf(subject); len(watches) > 0 {
		blocks = append(blocks, wiring(subject), table(watches), graph(subject, watches))
	}
	if subject.Normalizer != nil {
		blocks = append(blocks, call(*subject.Normalizer)+" makes every deletion look like a graceful one, and wakes nothing.")
	}
	for _, index := range subject.Indexes {
		var parts []string
		for _, part := range index.Parts {
			text := code(part.Path)
			if len(part.When) > 0 {
				text += " when " + tests(part.When)
			}
			parts = append(parts, text)
		}
		blocks = append(blocks, fmt.Sprintf("%s looks objects up by %s, and wakes nothing.", call(index.Func), strings.Join(parts, ", and by ")))
	}
	return blocks
}

func wiring(subject *plan.Subject) string {
	if subject.Controller == nil {
		return "Each row takes effect where your code passes it to a controller."
	}
	if slices.ContainsFunc(subject.Predicates, func(p *plan.Predicate) bool { return p != subject.Controller.Primary }) {
		return call(subject.Controller.Func) + " sets up every row but the named predicates, which take effect where your code passes them to a controller."
	}
	return call(subject.Controller.Func) + " sets up every row."
}

func table(watches []watch) string {
	rows := []string{"| Function | Watches | Wakes on | Conditions |", "|---|---|---|---|"}
	for _, w := range watches {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |", call(w.Func), w.objects, events(w.rules), conditions(w.rules)))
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
