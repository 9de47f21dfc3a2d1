package owns

import (
	"go/token"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
)

// madeBy holds, for the kinds that Kubernetes' controllers create, the kinds that they set as owner.
var madeBy = map[string][]string{
	"apps.ControllerRevision": {"apps.DaemonSet", "apps.StatefulSet"},
	"apps.ReplicaSet":         {"apps.Deployment"},
	"core.Pod":                {"apps.DaemonSet", "apps.ReplicaSet", "apps.StatefulSet", "batch.Job", "core.Node", "core.ReplicationController"},
	"discovery.EndpointSlice": {"core.Service", "core.Endpoints"},
}

// missingLinks explains the links from an owner to a child that look as if Kubernetes made them.
var missingLinks = map[[2]string]string{
	{"apps.Deployment", "core.Pod"}:                    "a Deployment owns ReplicaSets, which own the Pods; add apps/v1.ReplicaSet to via, after the Deployment",
	{"batch.CronJob", "core.Pod"}:                      "a CronJob owns Jobs, which own the Pods; add batch/v1.Job to via, after the CronJob",
	{"apps.StatefulSet", "core.PersistentVolumeClaim"}: "a StatefulSet owns its claims only if its persistentVolumeClaimRetentionPolicy has whenDeleted: Delete; set that, or find the claims by their labels",
	{"core.Service", "core.Endpoints"}:                 "Endpoints have no ownerReference to their Service; watch discovery/v1.EndpointSlice",
	{"core.Service", "core.Pod"}:                       "a Service selects its Pods, and does not own them; go via the workload, or use +kube:selects",
	{"apps.ReplicaSet", "apps.Deployment"}:             "a Deployment owns ReplicaSets, and via runs from the owner to the child; swap the two",
	{"batch.Job", "batch.CronJob"}:                     "a CronJob owns Jobs, and via runs from the owner to the child; swap the two",
}

// warnOfUnlikelyChain warns of each link between built-in kinds that Kubernetes
// does not make. The chain runs from the owner to the child, and its first link is the operator's to make.
func (p Planner) warnOfUnlikelyChain(chain []*kind.Kind, positions []token.Pos) {
	for i := 2; i < len(chain); i++ {
		owner, child := chain[i-1], chain[i]
		if owner == nil || child == nil || kind.BuiltIn(owner.Kind) == "" {
			continue
		}
		why := missingLinks[[2]string{kind.BuiltIn(owner.Kind), kind.BuiltIn(child.Kind)}]
		if owners := madeBy[kind.BuiltIn(child.Kind)]; why == "" && owners != nil && !slices.Contains(owners, kind.BuiltIn(owner.Kind)) {
			why = "Kubernetes gives it one of these owners: " + strings.ReplaceAll(strings.Join(owners, ", "), ".", "/v1.") + "; end via with one of them"
		}
		if why != "" {
			p.Log.Warnf(positions[i], "by default no %s is owned by a %s, so this watch would enqueue nothing: %s", child.Name, owner.Name, why)
		}
	}
}
