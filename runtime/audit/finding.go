package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Finding is a lost event: a change that was followed by no reconcile, and for which a forced one had an effect.
// A generated controller also reports a read that no marker covers, without Effects. A Finding never holds a field's value.
type Finding struct {
	Request types.NamespacedName
	// Key and Kind name the object that changed, or that was read. For a List that no marker covers, Key has no name.
	Key  types.NamespacedName
	Kind string
	// Paths lists what changed, sorted. It is empty if the object came or went.
	Paths []string
	// Effects lists what the forced reconcile did, such as "delete Job shop/a" or "requeue after 30s".
	Effects []string

	// event says what happened to the object, list what was listed, and advice what to do.
	event, list, advice string
}

// String says what was lost, and what is missing.
func (f Finding) String() string {
	subject, request := f.Kind+" "+object.KeyText(f.Key), object.KeyText(f.Request)
	event := f.event
	if event == "" {
		event = "changed"
	}
	if len(f.Paths) > 0 {
		event += " (" + strings.Join(f.Paths, ", ") + ")"
	}
	var text string
	switch effects := strings.Join(f.Effects, ", "); {
	case effects != "" && f.list != "":
		text = fmt.Sprintf("%s %s, and %s, which lists %s, was not reconciled. A forced reconcile went on to %s.", subject, event, request, f.list, effects)
	case effects != "":
		text = fmt.Sprintf("%s %s, and %s was not reconciled. A forced reconcile went on to %s.", subject, event, request, effects)
	case f.list != "":
		text = fmt.Sprintf("The reconcile of %s listed %s, and no marker covers that.", request, f.list)
	default:
		text = fmt.Sprintf("The reconcile of %s read %s, and no marker covers that.", request, subject)
	}
	return strings.TrimSpace(text + " " + f.advice)
}

// loss is a forced reconcile's effects, and the changes to blame.
type loss struct {
	changes []*change
	effects []effect
}

// release turns a request's losses into findings, one for each object.
func (a *Auditor) release(r *request) {
	for _, held := range r.chain.held {
		const maxEffects = 16
		var effects []string
		for _, e := range a.realEffects(held.effects) {
			effects = append(effects, e.text)
		}
		if effects = object.Distinct(effects); len(effects) > maxEffects {
			effects = append(effects[:maxEffects], "more")
		}
		var readings []*reading
		differences := map[*reading]difference{}
		for _, c := range held.changes {
			if len(effects) > 0 && a.mayMatter(c) {
				readings, differences[c.reading] = append(readings, c.reading), differences[c.reading].merged(c.difference)
				c.reading.lose(c)
			}
		}
		for _, read := range object.Distinct(readings) {
			a.ledger.findings = append(a.ledger.findings, a.findingOf(read, differences[read], slices.Clone(effects)))
		}
	}
	r.chain.held = nil
}

// lose notes a lost change. A timestamp is seldom what a reconciler waits for, so it counts only if nothing else changed.
func (r *reading) lose(c *change) {
	c.prove(Lost)
	paths := without(c.paths, union(c.times, c.stamps))
	if len(paths) == 0 {
		paths = c.paths
	}
	if r.lostPaths = union(r.lostPaths, paths); !c.isDropped() {
		r.lostUndropped = true
	}
}

func (a *Auditor) findingOf(read *reading, d difference, effects []string) Finding {
	id := read.object.id
	f := Finding{Request: read.request.key, Key: id.key, Kind: id.kind.Kind, Effects: effects, advice: a.adviceFor(read)}
	if read.list != nil {
		f.list = read.list.String()
	}
	switch {
	case d.deleted:
		f.event = "was deleted"
	case d.created:
		f.event = "appeared"
	default:
		f.Paths = slices.Clone(d.paths)
	}
	return f
}

// publish hands over what the last sweep found.
func (a *Auditor) publish(ctx context.Context) {
	a.mu.Lock()
	findings, lines, report := a.ledger.findings, a.ledger.notices, a.report
	a.ledger.findings, a.ledger.notices = nil, nil
	for _, f := range findings {
		if likeness := f.likeness(); report == nil && !a.ledger.logged[likeness] {
			a.ledger.logged[likeness], lines = true, append(lines, f.String())
		}
	}
	a.mu.Unlock()

	for _, line := range lines {
		object.Log(ctx).Info("Audit: " + line)
	}
	for _, f := range findings {
		if report != nil && ctx.Err() == nil {
			report(f)
		}
	}
}

// likeness is the same for findings that differ only in their objects' names.
func (f Finding) likeness() string {
	var effects []string
	for _, e := range f.Effects {
		words := strings.Fields(e) // A verb and a kind come first.
		effects = append(effects, strings.Join(words[:min(2, len(words))], " "))
	}
	return fmt.Sprint(f.Kind, f.Paths, f.event, f.list == "", union(effects, nil))
}
