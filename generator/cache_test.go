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
		label  = `:label="managed-by=shop"`
		strict = label + ",strict=true"
		tiers  = "the metadata of every object, and the whole of those with the label."
		only   = "only the objects with the label. Any other is NotFound, and wakes nothing."
		pods   = "owns:type=apps/v1.Deployment owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet}"

		lastApplied = `metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`
	)
	allMetadata := []string{"{Kind: secretKind, AsMetadata: true, AllMetadata: true}"}
	tests := map[string]struct {
		arguments, markers string
		want               []string
	}{
		"bare": {
			"", pods + " ref:type=core/v1.Secret,path=metadata.name",
			[]string{"Pod: the metadata of every object.", "Secret: the metadata of every object.", "cacheplan.Rules{ Kinds:", "{Kind: widgetKind, Whole: true}, }, })"},
		},
		"via": {label, pods, []string{"Deployment: " + tiers, "Pod: " + tiers, "ReplicaSet: " + tiers, "{ owns.ChainOf(WidgetOwnsDeployment()), }"}},
		"except": {
			":except={core/v1.Secret,core/v1.Node}", "owns:type=core/v1.Secret,metadataOnly=true",
			[]string{"Secret: every object, because except names it.", "{Kind: secretKind, Whole: true, AsMetadata: true}", "{Kind: nodeKind, Whole: true}"},
		},
		"twoforms": {
			label, "owns:type=core/v1.Secret ref:type=core/v1.Secret,path=metadata.name,metadataOnly=true", []string{"Secret: " + tiers, "{Kind: secretKind, AsMetadata: true}"},
		},
		"lastapplied":   {label, "owns:type=core/v1.Secret,metadataOnly=true,fields=" + lastApplied, allMetadata},
		"annotations":   {label, "owns:type=core/v1.Secret,metadataOnly=true,fields=metadata.annotations", allMetadata},
		"prefix":        {label, `owns:type=core/v1.Secret,metadataOnly=true,fields=metadata.annotations["kubectl*"]`, allMetadata},
		"otherprefix":   {label, `owns:type=core/v1.Secret,metadataOnly=true,fields=metadata.annotations["example.com/*"]`, []string{"{Kind: secretKind, AsMetadata: true}"}},
		"typedcompares": {label, "owns:type=core/v1.Secret,fields=metadata.annotations", []string{"{Kind: secretKind}"}},
		"only": {
			label, "owns:type=core/v1.Secret,metadataOnly=true,predicate=Applied predicate:for=core/v1.Secret,name=Applied,fields=metadata.labels,only=" + lastApplied, allMetadata,
		},
		"typedwhen": {
			label, "owns:type=core/v1.Secret,predicate=Managed predicate:for=core/v1.Secret,name=Managed,fields=data,when=metadata.managedFields",
			[]string{"{Kind: secretKind, AllMetadata: true}"},
		},
		"namedby": {
			label, `namedBy:type=core/v1.Secret,metadataOnly=true,path=metadata.labels["widget"],when=` + lastApplied, allMetadata,
		},
		"indexed": {label, pods + " index:for=core/v1.Pod,path=spec.nodeName", []string{"Pod: every object, for the +kube:index of PodByNodeName."}},
		"ownpredicate": {
			label, pods + " predicate:for=core/v1.Pod,name=Phase,fields=status.phase", []string{"Pod: every object, for the +kube:predicate of PodPhasePredicate."},
		},
		"borrowedpredicate": {label, "owns:type=core/v1.Pod,predicate=Phase predicate:for=core/v1.Pod,name=Phase,fields=status.phase", []string{"Pod: " + tiers}},
		"strict": {
			strict, pods + " owns:type=core/v1.Secret ref:type=core/v1.Secret,path=metadata.name",
			[]string{"Deployment: " + only + " - ", "Pod: " + only + " Put Labels() in the template", "{Kind: podKind, Whole: true, Strict: true}", "Secret: " + tiers},
		},
		"strictunknownlink": {strict, "owns:type=core/v1.ConfigMap owns:type=core/v1.Secret,via=core/v1.ConfigMap", []string{"ConfigMap: " + only, "Secret: " + tiers}},
		"otherpeoples": {
			strict, "owns:type=core/v1.Secret owns:for=apps/v1.StatefulSet,type=core/v1.Pod owns:for=core/v1.Namespace,type=core/v1.Secret",
			[]string{"Pod: " + tiers, "{ owns.ChainOf(WidgetOwnsSecret()), }"},
		},
	}
	module := &txtar.Archive{}
	for name, test := range tests {
		source := "// +kube:cache" + test.arguments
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
	goCommand(t, dir, "build", "./bare/...", "./except/...")

	for name, test := range tests {
		source := readFile(t, dir, name, "api/v1/watches/zz_generated.watches.go")
		plan := declaration(t, source, "ManagerCache")
		words := strings.Join(strings.Fields(strings.ReplaceAll(plan, "//", "")), " ")
		for _, want := range test.want {
			if !strings.Contains(words, want) {
				t.Errorf("%s: the plan lacks %q:\n%s", name, want, plan)
			}
		}
	}
}
