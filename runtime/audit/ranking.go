package audit

import (
	"cmp"
	"slices"
)

// rankedPath is a path, and the reconciles that it had a part in.
type rankedPath struct {
	auditedPath
	auditShare
}

// rankPaths returns the paths of some outcomes, the likeliest to matter first.
func rankPaths(outcomes []*auditOutcome) (ranked []rankedPath) {
	shares := map[auditedPath]auditShare{}
	for _, outcome := range outcomes {
		for _, path := range outcome.paths {
			shares[path] = auditShare{shares[path].all + outcome.all, shares[path].effective + outcome.effective}
		}
	}
	for path, share := range shares {
		ranked = append(ranked, rankedPath{path, share})
	}
	slices.SortFunc(ranked, func(a, b rankedPath) int {
		return cmp.Or(cmp.Compare(b.weight(), a.weight()), compareAuditedPaths(a.auditedPath, b.auditedPath))
	})
	return ranked
}

// neededPaths returns paths that together cover every reconcile that had an effect.
//
// It takes the likeliest, and ranks the rest by the reconciles that are left, so
// a harmless path that changes along with a needed one is not chosen. But tests
// often change at once what a cluster changes in turn. So a path is left out only
// on evidence: it is a timestamp, or it changed at other times to no effect.
func neededPaths(outcomes []*auditOutcome) (needed []auditedPath) {
	for _, path := range rankPaths(outcomes) {
		if !path.isTime && 10*path.effective >= 9*path.all {
			needed = append(needed, path.auditedPath)
		}
	}
	for {
		outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o *auditOutcome) bool {
			return slices.ContainsFunc(o.paths, func(path auditedPath) bool { return slices.Contains(needed, path) })
		})
		ranked := slices.DeleteFunc(rankPaths(outcomes), func(path rankedPath) bool { return path.effective == 0 })
		if slices.ContainsFunc(ranked, func(path rankedPath) bool { return !path.isTime }) {
			ranked = slices.DeleteFunc(ranked, func(path rankedPath) bool { return path.isTime })
		}
		if len(ranked) == 0 {
			return needed
		}
		// Nothing tells apart paths that only ever changed together, so each is taken.
		for _, other := range ranked {
			if !slices.ContainsFunc(outcomes, func(o *auditOutcome) bool {
				return slices.Contains(o.paths, ranked[0].auditedPath) != slices.Contains(o.paths, other.auditedPath)
			}) {
				needed = append(needed, other.auditedPath)
			}
		}
	}
}
