package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// maxTallyEntries bounds each map of an auditTally.
const maxTallyEntries = 1024

// auditTally is what Audit has counted.
type auditTally struct {
	reconciles, cuts int
	// incomplete says that something found no room.
	incomplete bool
	// outcomes goes by the paths that caused a reconcile, and reads by the advice for them.
	outcomes map[string]*auditOutcome
	reads    map[string]*readTally
	// stamped holds the paths that caused every round of a chain that was cut.
	stamped map[auditedPath]*bool
	logged  map[string]*bool
}

// auditOutcome counts the reconciles that one set of paths caused.
type auditOutcome struct {
	paths []auditedPath
	auditShare
}

// auditShare counts some reconciles, and those of them that had an effect.
type auditShare struct {
	all, effective int
}

// weight ranks a share. One of one is less sure than 22 of 23.
func (s auditShare) weight() float64 {
	return float64(s.effective) / float64(s.all+1)
}

type readTally struct {
	first auditedObject
	count int
}

// entryWithRoom returns a map's entry, which it adds if need be. It returns nil if the map is full.
func entryWithRoom[K comparable, V any](t *auditTally, entries *map[K]*V, key K) *V {
	switch {
	case (*entries)[key] != nil:
	case len(*entries) >= maxTallyEntries:
		t.incomplete = true
	case *entries == nil:
		*entries = map[K]*V{key: new(V)}
	default:
		(*entries)[key] = new(V)
	}
	return (*entries)[key]
}

func (t *auditTally) countDropped(paths []auditedPath, hadEffect bool) {
	if outcome := entryWithRoom(t, &t.outcomes, fmt.Sprint(paths)); outcome != nil {
		if outcome.paths, outcome.all = paths, outcome.all+1; hadEffect {
			outcome.effective++
		}
	}
}

func (t *auditTally) countCut(everyRound []auditedPath) {
	t.cuts++
	for _, path := range everyRound {
		entryWithRoom(t, &t.stamped, path)
	}
}

// countReads returns a finding for each read.
func (t *auditTally) countReads(request types.NamespacedName, reads []uncoveredRead) (findings []Finding) {
	for _, read := range reads {
		if tally := entryWithRoom(t, &t.reads, read.advice); tally != nil {
			tally.first, tally.count = cmp.Or(tally.first, read.object), tally.count+1
		}
		findings = append(findings, Finding{Request: request, Kind: read.object.kind, Key: read.object.key, advice: read.advice})
	}
	return findings
}

func (a *auditor) summary() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	t, text := &a.tally, &strings.Builder{}
	var outcomes []*auditOutcome
	var total auditShare
	for _, outcome := range t.outcomes {
		outcomes, total = append(outcomes, outcome), auditShare{total.all + outcome.all, total.effective + outcome.effective}
	}
	fmt.Fprintf(text, "Audit saw %d reconciles. Only dropped updates caused %d of them, and %d of those had an effect.\n", t.reconciles, total.all, total.effective)
	for _, gap := range a.blindSpots() {
		fmt.Fprintln(text, gap)
	}

	var paths, reads, stamped, markers []string
	for _, path := range rankPaths(outcomes) {
		paths = append(paths, fmt.Sprintf("%s of %s: %d of %d", path.path, path.kind, path.effective, path.all))
	}
	for path := range t.stamped {
		stamped = append(stamped, path.path+" of "+path.kind)
	}
	for advice, read := range t.reads {
		reads = append(reads, fmt.Sprintf("%s, such as %s: %d times", read.first.kind, cmp.Or(object.KeyText(read.first.key), "a List"), read.count))
		if strings.HasPrefix(advice, "+") {
			advice = "// " + advice
		}
		markers = append(markers, advice)
	}
	for _, lines := range [][]string{reads, stamped, markers} {
		slices.Sort(lines)
	}
	writeSection(text, "Paths, by the share of their reconciles that had an effect:", paths)
	writeSection(text, "Reads that no watch covers:", reads)
	if t.cuts > 0 {
		fmt.Fprintf(text, "\nAudit cut %d chains of reconciles, each after %d rounds in which one's write caused the next.\n", t.cuts, maxAuditRounds)
		writeSection(text, "These paths changed in every round. If Reconcile writes one on each pass, as with the time, watching\n"+
			"it would make the controller spin, and it hides what else is needed. If its changes come to an end, watch it:", stamped)
	}

	outcomes = slices.DeleteFunc(outcomes, func(o *auditOutcome) bool {
		return slices.ContainsFunc(o.paths, func(path auditedPath) bool { return t.stamped[path] != nil })
	})
	changes := widenMarkers(neededPaths(outcomes))
	for _, change := range changes {
		writeSection(text, "In place of "+change.written+", write:", []string{"// " + change.widened})
	}
	writeSection(text, "For the reads, write:", markers)
	switch {
	case len(changes)+len(markers) > 0:
	case t.cuts > 0:
		text.WriteString("\nAudit has no other advice. It cannot say that the markers are complete while it cuts chains.\n")
	default:
		text.WriteString("\nThere is no marker to write.\n")
	}
	return text.String()
}

// blindSpots returns a sentence for each reason why Audit may have missed something.
func (a *auditor) blindSpots() (sentences []string) {
	if !a.observer.hasClient.Load() {
		sentences = append(sentences, "It saw no read and no write: give Reconcile a client from the controller's Client.")
	}
	setup := a.observer.setup.Load()
	if setup == nil || !setup.SeesReconciles() {
		sentences = append(sentences, "It can see no reconcile: wrap the reconciler in the controller's WithCauses.")
	}
	if setup != nil && (setup.Own == nil || setup.Own.Gate.IsPlain) {
		sentences = append(sentences, "It did not see the dropped updates of "+setup.Kind.GVK.Kind+" itself, whose watch or predicate is not a generated one.")
	}
	if a.tally.incomplete {
		sentences = append(sentences, "It left out what its bounded memory could not hold.")
	}
	return sentences
}

func writeSection(text *strings.Builder, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(text, "\n%s\n\t%s\n", title, strings.Join(lines, "\n\t"))
	}
}
