package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Finding is something that the markers would lose. It never holds a field's value.
type Finding struct {
	Request types.NamespacedName
	// Kind and Key name the object whose update was dropped, or that was read.
	// For a List, Key holds only the namespace.
	Kind string
	Key  types.NamespacedName
	// Paths lists what the dropped update changed, sorted. It is empty for a read.
	Paths []string
	// Effects lists what the reconcile did, such as "delete Job shop/a" or "requeue after 30s". It is empty for a read.
	Effects []string

	// advice is the marker that would cover it.
	advice string
}

// String returns one sentence, and the marker that would cover the finding.
func (f Finding) String() string {
	subject, request := f.Kind+" "+object.KeyText(f.Key), object.KeyText(f.Request)
	var text string
	switch {
	case len(f.Effects) > 0:
		text = fmt.Sprintf("A dropped update of %s (%s) led the reconcile of %s to %s.", subject, strings.Join(f.Paths, ", "), request, strings.Join(f.Effects, ", "))
	case f.Key.Name == "":
		text = fmt.Sprintf("The reconcile of %s listed %s, and a change to that list would not wake it.", request, f.Kind)
	default:
		text = fmt.Sprintf("The reconcile of %s read %s, and a change to it would not wake it.", request, subject)
	}
	if f.advice == "" {
		return text
	}
	return text + " To cover it, write " + f.advice
}

func logFinding(ctx context.Context, finding Finding) {
	object.Log(ctx).Info("Audit: " + finding.String())
}

// droppedFindings returns a finding for each update that caused a reconcile, if that had effects.
func droppedFindings(request types.NamespacedName, updates []droppedUpdate, effects []string) (findings []Finding) {
	if len(effects) == 0 {
		return nil
	}
	for _, update := range updates {
		finding := Finding{Request: request, Kind: update.object.kind, Key: update.object.key, Effects: slices.Clone(effects)}
		for _, path := range update.paths {
			finding.Paths = append(finding.Paths, path.path)
		}
		slices.Sort(finding.Paths)
		finding.Paths = slices.Compact(finding.Paths)
		var markers []string
		for _, change := range widenMarkers(update.paths) {
			markers = append(markers, change.widened)
		}
		finding.advice = strings.Join(markers, " and ")
		findings = append(findings, finding)
	}
	return findings
}

// toReport returns the findings, or with distinct only those unlike any before, whatever their objects' names.
func (t *auditTally) toReport(findings []Finding, distinct bool) []Finding {
	if !distinct {
		return findings
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		likeness := fmt.Sprint(f.Kind, f.Paths, f.Key.Name == "")
		for _, effect := range f.Effects {
			words := strings.Fields(effect) // A verb and a kind come first.
			likeness += fmt.Sprint(words[:min(2, len(words))])
		}
		entry := entryWithRoom(t, &t.logged, likeness)
		if entry == nil || *entry {
			return true
		}
		*entry = true
		return false
	})
}
