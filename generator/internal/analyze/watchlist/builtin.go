package watchlist

import (
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// This file holds what Kubernetes does with its own kinds, and their Go types do not say.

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
func (b *Builder) warnOfBlindFields(w *List) {
	name := kind.BuiltIn(w.Kind.Kind)
	for _, watched := range w.paths {
		switch route := watched.route; {
		case !watched.named || name == "":
		case name == "core.Secret" && route[:1].String() == "stringData":
			b.log.Warnf(watched.pos, "stringData never changes, because the API server moves it into data; write data%s", strings.TrimPrefix(route.String(), "stringData"))
		case route.String() == "metadata.generation" && slices.Contains(withoutGeneration, name):
			b.log.Warnf(watched.pos, "the API server keeps no generation for a %s, so edits do not change metadata.generation; name the fields that you read, or remove fields", w.Kind.Name)
		case route.String() == "metadata.generation" && generationSince[name] != "":
			b.log.Warnf(watched.pos, "the API server keeps no generation for a %s before Kubernetes %s, so there edits do not change metadata.generation; name the fields that you read, such as spec",
				w.Kind.Name, generationSince[name])
		default:
			b.warnOfMissingTwin(w, watched)
		}
	}
}

// warnOfMissingTwin leaves alone a path to one key or item: its writer knows where to look.
func (b *Builder) warnOfMissingTwin(w *List, watched watchedPath) {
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
		b.log.Warnf(watched.pos, "%s is watched and %s is not, but %s; add %[2]s to fields", watched.route, twin, pair.why)
	}
}
