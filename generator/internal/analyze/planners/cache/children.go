package cache

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// This file says which objects can have the label.

// madeByKubernetes lists the children that Kubernetes' own controllers create for each kind.
var madeByKubernetes = map[string][]string{
	"apps.DaemonSet":             {"apps.ControllerRevision", "core.Pod"},
	"apps.Deployment":            {"apps.ReplicaSet"},
	"apps.ReplicaSet":            {"core.Pod"},
	"apps.StatefulSet":           {"apps.ControllerRevision", "core.Pod"},
	"batch.CronJob":              {"batch.Job"},
	"batch.Job":                  {"core.Pod"},
	"core.ReplicationController": {"core.Pod"},
	"core.Service":               {"discovery.EndpointSlice"},
}

func kubernetesMakes(owner, child *plan.Kind) bool {
	return slices.Contains(madeByKubernetes[kind.BuiltIn(owner)], kind.BuiltIn(child))
}

// labelReach returns how many kinds of a relation the label can reach, from the subject
// down: the child that SetOwner gives it to, and what Kubernetes makes from that.
func labelReach(s *plan.Subject, related plan.Related) int {
	ownership, owns := related.(*plan.Ownership)
	if !owns || kubernetesMakes(s.Kind, ownership.Chain()[0]) {
		return 0
	}
	chain, reach := ownership.Chain(), 1
	for reach < len(chain) && kubernetesMakes(chain[reach-1], chain[reach]) {
		reach++
	}
	return reach
}

// planChildren has SetOwner add the label, and Adopt too where the owners are this package's to reconcile.
func (c cachePlanner) planChildren(s *plan.Subject) {
	var adopted []*plan.Ownership
	for _, ownership := range plan.FeaturesOf[*plan.Ownership](s) {
		ownership.Labelled = true
		isOurs := s.Kind.Type.ImportPath == c.Functions.MarkerOf(&ownership.Func).Home || len(plan.FeaturesOf[*plan.Controller](s)) > 0
		isCovered := slices.ContainsFunc(adopted, func(other *plan.Ownership) bool {
			return other.Chain()[0] == ownership.Chain()[0] && other.AnyOwner == ownership.AnyOwner && other.Recorded == ownership.Recorded &&
				other.AlwaysRecord == ownership.AlwaysRecord
		})
		if isOurs && !isCovered && labelReach(s, ownership) > 0 {
			adopted = append(adopted, ownership)
		}
	}
	c.cache.Adopted = append(c.cache.Adopted, adopted...)
}
