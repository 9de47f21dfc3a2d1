package generator_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// TestHowEachKindIsCached checks the plan's verdicts in the generated comment.
func TestHowEachKindIsCached(t *testing.T) {
	t.Parallel()
	const (
		label = "those with the label"
		pods  = "owns:type=apps/v1.Deployment owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet}"
	)
	tests := map[string]struct {
		except, markers string
		want            []string
	}{
		"via":    {"", pods, []string{"Deployment: " + label + ".", "Pod: " + label + ".", "ReplicaSet: " + label + ".", `podKind, "spec.template"`}},
		"except": {"core/v1.Pod", pods, []string{"Pod: all, for the except= of ManagerCache.", `replicaSetKind, "spec.template"`}},
		"exceptmetadata": {
			"core/v1.Secret", "owns:type=core/v1.Secret,metadataOnly=true", []string{"Secret: all, for the except= of ManagerCache."},
		},
		"ownedandnamed": {
			"", "owns:type=core/v1.Secret,metadataOnly=true ref:type=core/v1.Secret,path=metadata.name,metadataOnly=true",
			[]string{"Secret: all, as metadata only, for the +kube:ref of WidgetRefsSecret."},
		},
		"twoforms": {
			"", "owns:type=core/v1.Secret,metadataOnly=true owns:type=core/v1.Secret,name=Full", []string{"Secret: " + label + "."},
		},
		"lastapplied": {
			"", `owns:type=core/v1.Secret,metadataOnly=true,fields=metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`,
			[]string{"Secret: " + label + "."},
		},
		"indexed": {"", pods + " index:for=core/v1.Pod,path=spec.nodeName", []string{"Pod: all, for the +kube:index of PodByNodeName."}},
		"ownpredicate": {
			"", pods + " predicate:for=core/v1.Pod,name=Phase,fields=status.phase", []string{"Pod: all, for the +kube:predicate of PodPhasePredicate."},
		},
		"borrowedpredicate": {
			"", "owns:type=core/v1.Pod,predicate=Phase predicate:for=core/v1.Pod,name=Phase,fields=status.phase", []string{"Pod: " + label + "."},
		},
		"unknownlink": {
			"", "owns:type=core/v1.ConfigMap owns:type=core/v1.Secret,via=core/v1.ConfigMap",
			[]string{"ConfigMap: " + label + ".", "Secret: all, for the +kube:owns of WidgetOwnsSecret: the label may not pass from ConfigMap to Secret."},
		},
		"ownlink": {
			"", "owns:type=core/v1.ConfigMap owns:type=core/v1.Secret,via=core/v1.ConfigMap owns:for=core/v1.ConfigMap,type=core/v1.Secret",
			[]string{"ConfigMap: all, for the +kube:owns of ConfigMapOwnsSecret.", "Secret: " + label + "."},
		},
		"builtinowner": {
			"", "owns:type=core/v1.Secret owns:for=apps/v1.ReplicaSet,type=core/v1.Pod",
			[]string{"Pod: all, for the +kube:owns of ReplicaSetOwnsPod: Kubernetes creates the children of each ReplicaSet"},
		},
		"ownlabels": {
			"", "owns:type=core/v1.Service owns:type=discovery/v1.EndpointSlice,via=core/v1.Service", []string{"EndpointSlice: " + label + "."},
		},
		"workloads": {
			"", "owns:type=apps/v1.StatefulSet owns:type=core/v1.Pod,via=apps/v1.StatefulSet owns:type=apps/v1.DaemonSet " +
				"owns:type=apps/v1.ControllerRevision,via=apps/v1.DaemonSet owns:type=batch/v1.Job owns:type=core/v1.Pod,name=JobPod,via=batch/v1.Job",
			[]string{"func(obj *appsv1.StatefulSet) map", "func(obj *appsv1.DaemonSet) map", "func(obj *batchv1.Job) map"},
		},
	}
	module := &txtar.Archive{}
	for name, test := range tests {
		source := `// +kube:cache:label="managed-by=shop"`
		if test.except != "" {
			source += ",except=" + test.except
		}
		for marker := range strings.FieldsSeq(test.markers) {
			if !strings.Contains(marker, "for=") {
				marker += ",for=Widget"
			}
			if !strings.Contains(marker, "fields=") && !strings.Contains(marker, "predicate") && !strings.HasPrefix(marker, "index") {
				marker += ",everyUpdate=true"
			}
			source += "\n// +kube:" + marker
		}
		source += "\n\ntype Widget struct {\n\tmetav1.TypeMeta `json:\",inline\"`\n\tmetav1.ObjectMeta `json:\"metadata\"`\n}\n"
		module.Files = append(module.Files, apiPackage(name+"/api/v1", "example.com", source, "Widget"))
	}
	dir := extractModule(t, module)
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./..."}})
	goCommand(t, dir, "build", "./workloads/...", "./exceptmetadata/...")

	for name, test := range tests {
		source := readFile(t, dir, name, "api/v1/watches/zz_generated.watches.go")
		plan := declaration(t, source, "ManagerCache") + declaration(t, source, "managerCacheLabel")
		words := strings.Join(strings.Fields(strings.ReplaceAll(plan, "//", "")), " ")
		for _, want := range test.want {
			if !strings.Contains(words, want) {
				t.Errorf("%s: the plan lacks %q:\n%s", name, want, plan)
			}
		}
	}
}
