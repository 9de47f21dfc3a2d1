package analyze

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// This file holds what Kubernetes does with its own kinds, and their Go types do not say.

// builtIn returns a name such as apps.Deployment for a kind of k8s.io/api, in any version, or "".
func (k *kind) builtIn() string {
	if dir, ok := strings.CutPrefix(k.name.Pkg().Path(), "k8s.io/api/"); ok {
		return path.Dir(dir) + "." + k.Name
	}
	return ""
}

// withoutGeneration holds the kinds whose metadata.generation the API server never raises.
// It follows the strategies in pkg/registry of Kubernetes 1.37.
var withoutGeneration = []string{
	"apiserverinternal.StorageVersion", "apps.ControllerRevision",
	"certificates.CertificateSigningRequest", "certificates.ClusterTrustBundle", "certificates.PodCertificateRequest",
	"coordination.Lease", "coordination.LeaseCandidate",
	"core.ComponentStatus", "core.ConfigMap", "core.Endpoints", "core.Event", "core.LimitRange", "core.Namespace", "core.Node",
	"core.PersistentVolume", "core.PersistentVolumeClaim", "core.ResourceQuota", "core.Secret", "core.Service", "core.ServiceAccount",
	"events.Event", "networking.IPAddress", "networking.ServiceCIDR", "node.RuntimeClass",
	"rbac.ClusterRole", "rbac.ClusterRoleBinding", "rbac.Role", "rbac.RoleBinding",
	"resource.ResourceClaim", "resource.ResourceClaimTemplate", "resource.ResourcePoolStatusRequest",
	"scheduling.CompositePodGroup", "scheduling.PodGroup", "scheduling.PriorityClass", "scheduling.Workload",
	"storage.CSINode", "storage.CSIStorageCapacity", "storage.StorageClass", "storage.VolumeAttachment", "storage.VolumeAttributesClass",
	"storagemigration.StorageVersionMigration",
}

// generationSince holds the kinds that gained a generation lately, and the release of Kubernetes that first raises it.
var generationSince = map[string]string{"autoscaling.HorizontalPodAutoscaler": "1.37", "core.Pod": "1.33"}

// twins holds the pairs of fields that share one job, by the name of their struct.
var twins = map[string]struct{ one, other, why string }{
	"ConfigMap":                  {"data", "binaryData", "a ConfigMap keeps its keys in both"},
	"Container":                  {"env", "envFrom", "a container gets its variables from both"},
	"IngressLoadBalancerIngress": {"ip", "hostname", "a load balancer may report either"},
	"LabelSelector":              {"matchLabels", "matchExpressions", "a selector is made of both"},
	"LoadBalancerIngress":        {"ip", "hostname", "a load balancer may report either"},
}

// warnOfBlindFields warns of paths into a built-in kind that never change, or that miss half of a change.
func (a *analyzer) warnOfBlindFields(w *watchList) {
	builtIn := w.kind.builtIn()
	for _, watched := range w.paths {
		switch route := watched.route; {
		case !watched.named || builtIn == "":
		case builtIn == "core.Secret" && route[:1].String() == "stringData":
			a.warnf(watched.pos, "stringData never changes, because the API server moves it into data; write data%s", strings.TrimPrefix(route.String(), "stringData"))
		case route.String() == "metadata.generation" && slices.Contains(withoutGeneration, builtIn):
			a.warnf(watched.pos, "the API server keeps no generation for a %s, so edits do not change metadata.generation; name the fields that you read, or remove fields", w.kind.Name)
		case route.String() == "metadata.generation" && generationSince[builtIn] != "":
			a.warnf(watched.pos, "the API server keeps no generation for a %s before Kubernetes %s, so there edits do not change metadata.generation; name the fields that you read, such as spec",
				w.kind.Name, generationSince[builtIn])
		default:
			a.warnOfMissingTwin(w, watched)
		}
	}
}

// warnOfMissingTwin leaves alone a path to one key or item: its writer knows where to look.
func (a *analyzer) warnOfMissingTwin(w *watchList, watched watchedPath) {
	holder, rest := watched.route.CutAtField(watched.route.LastField())
	if slices.ContainsFunc(rest[1:], func(hop apitype.Hop) bool { return hop.Kind != plan.StepEach }) {
		return
	}
	pair, name := twins[rest[0].From.Name()], rest[0].Field.JSONName
	twinName, hasTwin := map[string]string{pair.one: pair.other, pair.other: pair.one}[name]
	if !hasTwin {
		return
	}
	twin := holder.Then(rest[0].From.Member(twinName)...)
	if !slices.ContainsFunc(w.paths, func(other watchedPath) bool { return other.route.Overlaps(twin) }) {
		a.warnf(watched.pos, "%s is watched and %s is not, but %s; add %[2]s to fields", watched.route, twin, pair.why)
	}
}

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
func (a *analyzer) warnOfUnlikelyChain(chain []*kind, positions []token.Pos) {
	for i := 2; i < len(chain); i++ {
		owner, child := chain[i-1], chain[i]
		if owner == nil || child == nil || owner.builtIn() == "" {
			continue
		}
		why := missingLinks[[2]string{owner.builtIn(), child.builtIn()}]
		if owners := madeBy[child.builtIn()]; why == "" && owners != nil && !slices.Contains(owners, owner.builtIn()) {
			why = "Kubernetes gives it one of these owners: " + strings.ReplaceAll(strings.Join(owners, ", "), ".", "/v1.") + "; end via with one of them"
		}
		if why != "" {
			a.warnf(positions[i], "by default no %s is owned by a %s, so this watch would enqueue nothing: %s", child.Name, owner.Name, why)
		}
	}
}
