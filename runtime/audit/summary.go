package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Summary lists every kind that was read with its state, says what to change, and ends with whether the run was clean.
func (a *Auditor) Summary() string {
	if !a.on.Load() {
		return "Audit is off.\n"
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	groups, text := a.currentGroups(), &strings.Builder{}
	fmt.Fprintf(text, "Audit saw %d reconciles, of which it forced %d.\n\n", a.ledger.reconciles, a.ledger.forced)
	doubts := a.writeTable(text, groups)

	advice, gaps := a.advise(groups), a.gaps(groups)
	if len(a.ledger.loops) > 0 {
		gaps = append(gaps, loopText(a.ledger.loops))
	}
	for _, paragraph := range [][]string{a.remarks(groups), gaps, advice} {
		if len(paragraph) > 0 {
			fmt.Fprintf(text, "\n%s\n", strings.Join(paragraph, "\n"))
		}
	}
	switch {
	case len(doubts) > 0:
		fmt.Fprintf(text, "\nThe run is not clean. Look at:\n\t%s\n", strings.Join(doubts, "\n\t"))
	case len(advice)+len(gaps) > 0:
		text.WriteString("\nThe run is not clean.\n")
	default:
		text.WriteString("\nThe run is clean: every kind that was read woke the controller, or is accepted.\n")
	}
	return text.String()
}

// writeTable writes a line for each kind, role and state, and returns the groups that are not known to wake the controller.
func (a *Auditor) writeTable(text *strings.Builder, groups map[groupKey]*group) (doubts []string) {
	states := statesOf(groups)
	var keys []groupKey
	for key := range groups {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(x, y groupKey) int {
		return cmp.Or(cmp.Compare(x.kind.Kind, y.kind.Kind), cmp.Compare(y.role.relation, x.role.relation), cmp.Compare(x.role.path, y.role.path), cmp.Compare(x.kind.String(), y.kind.String()))
	})
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	for i, key := range keys {
		g, heading := groups[key], "\t"
		if i == 0 || keys[i-1].kind.Kind != key.kind.Kind {
			heading = key.kind.Kind + "\t" + string(states[key.kind.Kind])
		}
		var counts []string
		for _, state := range kindOrder {
			if t := g.states[state]; t.probed > 0 {
				counts = append(counts, fmt.Sprintf("%d %s (%s; %d by Probe)", t.count, state, object.KeyText(t.example), t.probed))
			} else if t.count > 0 {
				counts = append(counts, fmt.Sprintf("%d %s (%s)", t.count, state, object.KeyText(t.example)))
			}
		}
		_, _ = fmt.Fprintf(table, "%s\t%s: %s\n", heading, key.role, cmp.Or(strings.Join(counts, ", "), "always empty"))

		// Objects that have only their kind in common do not answer for each other.
		switch state := g.states.state(); {
		case state != Woken:
			doubts = append(doubts, fmt.Sprintf("%s, %s: %s", key.kind.Kind, key.role, state))
		case key.role.relation == isOther && g.states[NotExercised].count > 0:
			doubts = append(doubts, fmt.Sprintf("%s, %s: some are %s", key.kind.Kind, key.role, NotExercised))
		case g.updates.state() != Woken:
			doubts = append(doubts, fmt.Sprintf("%s, %s: Woken by a creation or a deletion, but updates are %s", key.kind.Kind, key.role, g.updates.state()))
		case key.role.relation == isOther && g.updates[NotExercised].count > 0:
			doubts = append(doubts, fmt.Sprintf("%s, %s: updates of some are %s", key.kind.Kind, key.role, NotExercised))
		}
	}
	var accepted []string
	for kind := range a.ledger.accepted {
		accepted = append(accepted, kind+"\tAccepted\n")
	}
	_, _ = fmt.Fprint(table, strings.Join(union(accepted, nil), ""))
	_ = table.Flush() // A Builder takes every write.
	return doubts
}

// remarks explains the table.
func (a *Auditor) remarks(groups map[groupKey]*group) (sentences []string) {
	for _, g := range groups {
		if g.updates[Silent].probed > 0 {
			sentences = append(sentences, "Silent by Probe is only a lead: a right predicate may drop an annotation too.")
		}
	}
	if a.markers != nil && a.markers.elsewhere.skipped.Load() {
		sentences = append(sentences, "Calls through other clients than the manager's count only once each cache of In has shown an object of the manager's cluster.")
	}
	if len(a.ledger.stamps) > 0 {
		sentences = append(sentences, "Reconcile writes the time at "+a.ledger.stamps.String()+". A watch that passes such a change may loop.")
	}
	return union(sentences, nil)
}

// gaps returns a sentence for each reason why Audit may have missed something.
func (a *Auditor) gaps(groups map[groupKey]*group) (sentences []string) {
	wrapper := "Reconciler"
	if a.markers != nil {
		wrapper = "WithCauses"
	}
	switch {
	case a.queue == nil:
		return []string{"Audit's Source has not started: give it to the controller's builder, and start the manager."}
	case !a.hasReconciler.Load() || a.ledger.reconciles == 0:
		return []string{"Audit saw no reconcile. If there were some, wrap the reconciler in " + wrapper + "."}
	case !a.hasClient.Load() || len(groups)+len(a.ledger.accepted) == 0:
		return []string{"Audit saw no read and no write: give Reconcile a client from Client."}
	case a.cluster.Load() == nil:
		return []string{"Audit followed no object, since Sources knows no manager: call AuditIn in place of Audit."}
	}
	for unwatched, err := range a.ledger.failures {
		if kind := unwatched.kind.Kind; apierrors.IsForbidden(err) {
			sentences = append(sentences, "Audit has no permission to list and watch "+kind+".")
		} else {
			sentences = append(sentences, fmt.Sprintf("Audit cannot watch %s: %v.", kind, err))
		}
	}
	for kind := range a.ledger.undecided {
		if statesOf(groups)[kind] != Lost {
			sentences = append(sentences, "An event of "+kind+" may be lost: the forced reconcile had an effect, but an accepted object or a later change may explain that.")
		}
	}
	for key, g := range groups {
		if g.hidden {
			sentences = append(sentences, "Reconcile does not get the "+key.kind.Kind+" that the API server has: a selector on the cache hides it, or it is read from another cluster.")
		}
	}
	if sentences = append(sentences, a.markers.gapsElsewhere(groups)...); a.ledger.strayCalls {
		sentences = append(sentences, "Audit missed calls that had another context than their reconcile's.")
	}
	for _, r := range a.requests {
		for _, list := range r.listings {
			if list.full {
				sentences = append(sentences, "Audit follows only some of the objects that Reconcile's List of "+list.kind.Kind+list.selection()+" does not return.")
			}
		}
	}
	for r := range a.busy {
		if a.isWaiting(r) {
			sentences = append(sentences, "Some changes are still waiting for their reconcile.")
		}
	}
	return union(sentences, nil)
}

// hasUnreportedWrite reports whether Audit's watch has yet to report one of the request's writes.
func (r *request) hasUnreportedWrite() bool {
	for _, read := range r.readings {
		if o := read.object; o.known && slices.ContainsFunc(read.writes, func(w *write) bool { return object.IsOlder(o.version, w.version) }) {
			return true
		}
	}
	return false
}

// isWaiting reports whether a request has a change whose verdict is open.
func (a *Auditor) isWaiting(r *request) bool {
	return len(r.chain.held) > 0 || r.hasUnreportedWrite() || slices.ContainsFunc(r.changes, func(c *change) bool { return a.needsReconcile(c) && !r.isAnswered(c) })
}

// isAnswered reports whether a reconcile that is yet to be judged came for a change by itself.
func (r *request) isAnswered(c *change) bool {
	return slices.ContainsFunc(r.unjudged, func(ended *run) bool { return !ended.forced && ended.saw(c) })
}
