package apitype

import (
	"go/types"
	"slices"
	"strings"
)

const corePackage = "k8s.io/api/core/v1"

// podReferences lists where a Pod names objects of each core kind, as a struct of
// core/v1 and its JSON field. An entry that the loaded types lack does nothing.
// An entry without a struct is that field of any struct, since many APIs copy it from PodSpec.
var podReferences = map[string][]string{
	"Secret": {
		".imagePullSecrets", "SecretEnvSource.name", "SecretKeySelector.name", "SecretProjection.name",
		"AzureFileVolumeSource.secretName", "SecretVolumeSource.secretName", "CSIVolumeSource.nodePublishSecretRef",
		"CephFSVolumeSource.secretRef", "CinderVolumeSource.secretRef", "FlexVolumeSource.secretRef", "ISCSIVolumeSource.secretRef",
		"RBDVolumeSource.secretRef", "ScaleIOVolumeSource.secretRef", "StorageOSVolumeSource.secretRef",
	},
	"ConfigMap": {"ConfigMapEnvSource.name", "ConfigMapKeySelector.name", "ConfigMapProjection.name", "ConfigMapVolumeSource.name"},
	"PersistentVolumeClaim": {
		"PersistentVolumeClaimVolumeSource.claimName", "PersistentVolumeClaimSpec.dataSource", "PersistentVolumeClaimSpec.dataSourceRef",
	},
	"ServiceAccount": {".serviceAccountName", "PodSpec.serviceAccount"},
}

// podCompounds lists the parts of a Pod that hold references and are none themselves. A name in or beside one is the part's own.
var podCompounds = []string{
	"PodSpec", "Container", "EphemeralContainerCommon", "EnvVar", "EnvVarSource", "EnvFromSource",
	"Volume", "VolumeSource", "VolumeProjection",
}

// PodsCanName reports whether a Pod can name objects of a kind of the core group.
func PodsCanName(kind string) bool {
	return podReferences[kind] != nil
}

// PodReferences returns the routes to the fields of t that name objects of a core kind in a Pod.
func (t *Type) PodReferences(kind string) (routes []Route) {
	for _, entry := range podReferences[kind] {
		holder, name, _ := strings.Cut(entry, ".")
		member := t.Member(name)
		// A field of an inline struct is found when that struct is asked.
		if member != nil && (holder == "" && len(member) == 1 || holder != "" && t.isCore(holder)) {
			routes = append(routes, member)
		}
	}
	return routes
}

// IsPodCompound reports whether t is a part of a Pod, such as a container or a volume, that is no reference itself.
func (t *Type) IsPodCompound() bool {
	return slices.ContainsFunc(podCompounds, t.isCore)
}

// IsOfKubernetes reports whether t is a struct of k8s.io/api, or is defined as one.
func (t *Type) IsOfKubernetes() bool {
	return len(t.Fields) > 0 && strings.HasPrefix(t.Fields[0].Var.Pkg().Path(), "k8s.io/api/")
}

// IsSecret reports whether t is core/v1's Secret, or is defined as it.
func (t *Type) IsSecret() bool {
	return t.isCore("Secret")
}

// isCore reports whether t is a struct of core/v1, or is defined as that struct.
func (t *Type) isCore(name string) bool {
	if t.Kind != Struct || len(t.Fields) == 0 {
		return false
	}
	pkg := t.Fields[0].Var.Pkg()
	if pkg.Path() != corePackage {
		return false
	}
	declared, ok := pkg.Scope().Lookup(name).(*types.TypeName)
	return ok && declared.Type().Underlying() == t.Go.Underlying()
}
