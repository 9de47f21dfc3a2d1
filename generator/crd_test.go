package generator_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/predicategen/predicate-gen/generator"
)

// kindNames holds kinds of well-known operators, and words that are hard to make plural.
var kindNames = strings.Fields(`
	AccessControl Address Alertmanager AlertmanagerConfig Alias Analysis AnalysisRun APIKey Application ApplicationSet AppProject
	AuthorizationPolicy AWSCluster AzureIdentity BackendTLSPolicy Backup BackupStorageLocation BareMetalHost Batch BGPPeer Box Broker
	Bucket Bus Cache CDI CephFS CephFilesystem CephNFS Certificate CertificateRequest Challenge Chaos Child CiliumIdentity ClusterClass
	ClusterIssuer ClusterPolicy ClusterQueue Composition ConfigData CoreDNS Criterion CronTab Database DataVolume DestinationRule DNS
	DNSEndpoint DNSRecord Elasticsearch Endpoints EnvoyProxy Etcd EventBus ExternalDNS ExternalSecret FelixConfiguration Fish FlowSchema
	Gateway GatewayClass GitRepository GRPCRoute Hero HelmChart HelmRelease HTTPProxy HTTPRoute Index Infrastructure IngressRoute
	IOChaos IPAddress IPAM IPPool Istio JobSet Kafka KafkaTopic Keycloak Kibana KMS KubeVirt Kustomization L2Advertisement Leaf Life
	MachineSet Matrix Medium Memcached Mesh Metadata Metrics MongoDB MySQL NATS NetworkChaos News NFS NodeFeature OAuth OpenSearch OS Person
	PipelineRun PodChaos PodMonitor Postgres PostgreSQL Probe Prometheus Proxy Quiz Quota RabbitmqCluster RayJob Redis ReferenceGrant
	Rollout S3 ScaledObject Schema SealedSecret Series ServiceEntry Settings Sidecar SQS Status StorageOS Switch Telemetry Thanos
	ThanosRuler TLS TLSOption Vertex VirtualMachine VMAlert VolumeSnapshotClass VPC Workflow`)

// resourceSpellings holds the comments above a kind, in its own version and in another.
var resourceSpellings = []struct{ own, other string }{
	{own: "+kubebuilder:resource"},
	{own: "+kubebuilder:resource:scope=Cluster"},
	{own: "+kubebuilder:resource:scope=Namespaced"},
	{own: "+kubebuilder:resource:scope= Cluster"},
	{own: "+kubebuilder:resource:scope =Cluster"},
	{own: `+kubebuilder:resource:scope="Cluster"`},
	{own: "+kubebuilder:resource:scope=`Cluster`"},
	{own: "  +kubebuilder:resource:scope=Cluster  "},
	{own: "+kubebuilder:resource:path=PATH"},
	{own: `+kubebuilder:resource:path= "PATH"`},
	{own: "+kubebuilder:resource:path=PATH,scope=Cluster"},
	{own: "+kubebuilder:resource:path=PATH, scope = Cluster"},
	{own: "+kubebuilder:resource:shortName=a;b,scope=Cluster,path=PATH"},
	{own: "+kubebuilder:resource:categories={a,b},singular=one,scope=Cluster"},
	{own: `+kubebuilder:resource:shortName="a,scope=Cluster"`},
	{own: "+kubebuilder:resource:scope=Namespaced,scope=Cluster"},
	{own: "+kubebuilder:resource:scope=Cluster\n+kubebuilder:resource:shortName=a"},
	{own: "+kubebuilder:resource:shortName=a\n+kubebuilder:resource:scope=Cluster"},
	{own: "+kubebuilder:resource:scope=Namespaced\n+kubebuilder:resource:scope=Cluster"},
	{own: "+kubebuilder:resource:path=first\n+kubebuilder:resource:path=PATH"},
	{own: "+kubebuilder:resource:path=PATH\n+kubebuilder:resource:scope=Cluster"},
	{own: "+kubebuilder:resource:scope=Cluster\n\nA comment in a block of its own."},
	{own: "+kubebuilder:resource:scope=Cluster\n\n+kubebuilder:resource:path=PATH"},
	{own: "+kubebuilder:resource:scope=Cluster\n\nOne block.\n\nAnother."},
	{own: "Not a marker: +kubebuilder:resource:scope=Cluster"},
	{own: "+kubebuilder:resources:scope=Cluster"},
	{own: "+genclient:nonNamespaced\n+kubebuilder:resource:scope=Cluster"},
	{own: "+genclient:nonNamespaced\n+resourceName=unread\n+kubebuilder:resource:shortName=a"},
	{other: "+kubebuilder:resource:scope=Cluster"},
	{other: "+kubebuilder:resource:path=PATH"},
	{own: "+kubebuilder:resource:scope=Cluster", other: "+kubebuilder:resource:scope=Cluster,path=PATH"},
}

// TestScopeAndPluralAreControllerGens holds the output for each kind against the CRD that controller-gen writes for it.
func TestScopeAndPluralAreControllerGens(t *testing.T) {
	t.Parallel()
	controllerGen := os.Getenv("CONTROLLER_GEN")
	if controllerGen == "" && os.Getenv("CI") == "" {
		t.Skip("CONTROLLER_GEN is not set; run make test")
	}
	const header = "// +groupName=example.com\npackage %s\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n\n"
	own, other := fmt.Sprintf(header, "v1"), fmt.Sprintf(header, "v2")
	comments := map[string]string{}
	for _, kind := range kindNames {
		own, comments[kind] = own+declareKind(kind, ""), ""
	}
	for i, spelling := range resourceSpellings {
		kind := fmt.Sprintf("Spelling%dKind", i)
		own, comments[kind] = own+declareKind(kind, spelling.own), fmt.Sprintf("%+q", spelling)
		if spelling.other != "" {
			other += declareKind(kind, spelling.other+"\n+kubebuilder:storageversion")
		}
	}
	for kind := range comments {
		own += fmt.Sprintf("// +kube:controller:for=%s,rbac=true\n// +kube:index:for=%[1]s,path=metadata.name\n\n", kind)
	}
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{{Name: "api/v1/types.go", Data: []byte(own)}, {Name: "api/v2/types.go", Data: []byte(other)}}})

	crds := writeCRDs(t, controllerGen, dir)
	if len(crds) != len(comments) {
		t.Fatalf("controller-gen wrote %d CRDs for %d kinds", len(crds), len(comments))
	}
	generateInto(t, dir, "./api/v1")
	output, err := os.ReadFile(filepath.Join(dir, "api/v1/watches/zz_generated.watches.go"))
	if err != nil {
		t.Fatal(err)
	}
	plurals, scopes := map[string]string{}, map[string]apiextensionsv1.ResourceScope{}
	for _, found := range regexp.MustCompile(`(?s)rbac:groups=example.com,resources=([^,]*),.*?\nfunc (\w+)Controller\(`).FindAllStringSubmatch(string(output), -1) {
		plurals[found[2]] = found[1]
	}
	for _, found := range regexp.MustCompile(`(?s)&object\.Kind\{.*?Kind: "(\w+)"(.*?)\n\}`).FindAllStringSubmatch(string(output), -1) {
		scopes[found[1]] = apiextensionsv1.ClusterScoped
		if strings.Contains(strings.Join(strings.Fields(found[2]), " "), "Namespaced: true") {
			scopes[found[1]] = apiextensionsv1.NamespaceScoped
		}
	}
	for _, crd := range crds {
		if kind := crd.Names.Kind; plurals[kind] != crd.Names.Plural || scopes[kind] != crd.Scope {
			t.Errorf("%s %s: got %s, %s; controller-gen writes %s, %s", kind, comments[kind], plurals[kind], scopes[kind], crd.Names.Plural, crd.Scope)
		}
	}
}

func declareKind(kind, comment string) (source string) {
	for line := range strings.Lines(strings.ReplaceAll(comment, "PATH", strings.ToLower(kind)+"-path")) {
		if line != "\n" {
			source += "// "
		}
		source += strings.TrimSuffix(line, "\n") + "\n"
	}
	return source + strings.NewReplacer("KIND", kind, "'", "`").Replace(`type KIND struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
}

type KINDList struct {
	metav1.TypeMeta 'json:",inline"'
	metav1.ListMeta 'json:"metadata,omitempty"'
	Items           []KIND 'json:"items"'
}

`)
}

func writeCRDs(t *testing.T, controllerGen, dir string) (specs []apiextensionsv1.CustomResourceDefinitionSpec) {
	t.Helper()
	run := exec.CommandContext(t.Context(), controllerGen, "crd", "paths=./api/...", "output:crd:dir=crds")
	run.Dir = dir
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("controller-gen: %v\n%s", err, output)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "crds", "*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(content, &crd); err != nil {
			t.Fatal(err)
		}
		specs = append(specs, crd.Spec)
	}
	return specs
}

// generateInto writes the output for a pattern of the module in dir.
func generateInto(t *testing.T, dir, pattern string) {
	t.Helper()
	result := generator.Generate(t.Context(), generator.Config{Dir: dir, Patterns: []string{pattern}})
	if result.Failed() {
		t.Fatal(result.Diagnostics)
	}
	if err := generator.Write(t.Context(), result); err != nil {
		t.Fatal(err)
	}
}
