package audit

import (
	"cmp"
	"slices"
	"strings"
)

// A chain is a loop when its rounds weigh this much. A forced round weighs more, since Audit itself keeps it going.
const (
	// maxEchoes is for rounds that only the reconciler's own writes, or timestamps, caused.
	maxEchoes    = 60
	maxRounds    = 240
	forcedWeight = 6
)

// chain is a request's latest reconciles, of which each wrote and was at once followed by a change that caused the next.
type chain struct {
	echoes, rounds int
	// causes counts the rounds that each path had a part in.
	causes map[kindPath]int
	// unheard holds the changes for which the latest round was forced.
	unheard []*change
	// held waits for the chain to end, since what a loop does is no lost event.
	held []loss
}

type kindPath struct {
	kind, path string
}

// pathSet holds paths of several kinds.
type pathSet map[kindPath]bool

func (s pathSet) add(kind string, paths []string) {
	for _, path := range paths {
		s[kindPath{kind, path}] = true
	}
}

// holdsAll reports whether a difference has nothing but paths of the set.
func (s pathSet) holdsAll(kind string, d difference) bool {
	return len(d.paths) > 0 && !d.changesExistence() && !slices.ContainsFunc(d.paths, func(path string) bool { return !s[kindPath{kind, path}] })
}

// of returns the paths of one kind, sorted.
func (s pathSet) of(kind string) (paths []string) {
	for entry := range s {
		if entry.kind == kind {
			paths = append(paths, entry.path)
		}
	}
	return union(paths, nil)
}

func (s pathSet) String() string {
	var entries []string
	for entry := range s {
		entries = append(entries, entry.path+" of "+entry.kind)
	}
	return strings.Join(union(entries, nil), ", ")
}

// noteRound adds a reconcile to its request's chain, or ends that. fresh holds the changes that caused it.
func (a *Auditor) noteRound(ended *run, fresh []*change) {
	r, weight, wrote := ended.request, 1, ended.wrote
	if ended.forced {
		weight, wrote = forcedWeight, slices.ContainsFunc(ended.effects, func(e effect) bool { return e.id != objectID{} })
	}
	isEcho := !slices.ContainsFunc(fresh, func(c *change) bool { return c.by == nil && !c.isStamp() })
	window := skew
	if isEcho { // The other controller may be under Audit too.
		window = 2 * a.patience
	}
	next := ended.start
	if len(fresh) > 0 {
		next = fresh[0].at
	}
	if next.Sub(ended.previousEnd) > window || ended.requeued && !ended.retried || ended.forced && !wrote {
		a.release(r)
		r.chain = chain{}
	}
	if !wrote || len(fresh) == 0 {
		return
	}

	current := &r.chain
	if current.causes == nil {
		current.causes = map[kindPath]int{}
	}
	if current.rounds, current.echoes, current.unheard = current.rounds+weight, current.echoes+weight, ended.forcedFor; !isEcho {
		current.echoes = 0
	}
	paths := pathSet{}
	for _, c := range fresh {
		paths.add(c.reading.object.id.kind.Kind, c.paths)
	}
	for path := range paths {
		current.causes[path] += weight
	}
	if current.echoes >= maxEchoes || current.rounds >= maxRounds {
		a.cut(r)
	}
}

// cut notes the paths that keep a chain going. Audit forces no more reconciles for those.
func (a *Auditor) cut(r *request) {
	found := pathSet{}
	for path, weight := range r.chain.causes {
		if 4*weight >= cmp.Or(r.chain.echoes, r.chain.rounds) && !a.ledger.loops[path] {
			found[path], a.ledger.loops[path] = true, true
		}
	}
	if len(found) > 0 {
		a.ledger.notices = append(a.ledger.notices, loopText(found))
	}
	a.release(r)
	r.chain = chain{}
}

func loopText(paths pathSet) string {
	return "Reconciles do not come to rest: each write leads to a change of " + paths.String() +
		", and that to another write. Write only when something else has changed."
}
