package generator_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

const groupsTest = `package op

import (
	"context"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/op/watches"
	IMPORTS
)

// idleCache takes indexes. The manager is never started, so nothing else is asked of it.
type idleCache struct{ cache.Cache }

func (*idleCache) IndexField(context.Context, client.Object, string, client.IndexerFunc) error { return nil }

func TestGroups(t *testing.T) {
	scheme, mapper := runtime.NewScheme(), meta.NewDefaultRESTMapper(nil)
	if err := appsv1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	mapper.Add(appsv1.SchemeGroupVersion.WithKind("Deployment"), meta.RESTScopeNamespace)
	mgr, err := manager.New(&rest.Config{Host: "cluster.invalid"}, manager.Options{
		Scheme:         scheme,
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
		NewCache:       func(*rest.Config, cache.Options) (cache.Cache, error) { return &idleCache{}, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	CHECKS
}

func check[T client.Object](t *testing.T, mgr manager.Manager, group string, list runtime.Object, edit func(T), before, after T,
	controller *watches.Controller[T], predicate watches.Predicate[T], owns watches.Ownership[T, *appsv1.Deployment]) {
	version := schema.GroupVersion{Group: group, Version: "v1"}
	mgr.GetScheme().AddKnownTypes(version, before, list)
	mgr.GetRESTMapper().(*meta.DefaultRESTMapper).Add(version.WithKind("Widget"), meta.RESTScopeNamespace)
	idle := reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) { return reconcile.Result{}, nil })
	if err := controller.Complete(t.Context(), mgr, idle); err != nil {
		t.Errorf("%s: %v", group, err)
	}

	before.SetResourceVersion("1")
	update := event.UpdateEvent{ObjectOld: before, ObjectNew: after}
	if predicate.Update(update) {
		t.Errorf("%s: an update that changes nothing passed", group)
	}
	if edit(after); !predicate.Update(update) {
		t.Errorf("%s: a new image was dropped", group)
	}
	if paths := owns.Predicate().Changes(&appsv1.Deployment{}, &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Paused: true}}); len(paths) != 1 || paths[0] != "spec.paused" {
		t.Errorf("%s: pausing the Deployment changed %q", group, paths)
	}
}
`

func TestTenGroupsInOnePackage(t *testing.T) {
	t.Parallel()
	const maxLines = 2000
	widget := objectType("Widget", `// +kubebuilder:subresource:status
// +kube:predicate:when=!spec.paused
// +kube:predicate:name=Ready,becomes=status.conditions[type=Ready].status==True
// +kube:owns:type=apps/v1.Deployment,fields=spec
// +kube:controller:rbac=true`, "Spec WidgetSpec `json:\"spec\"`\nStatus WidgetStatus `json:\"status\"`") + strings.ReplaceAll(`
type WidgetSpec struct {
	Image    string                 'json:"image"'
	Paused   bool                   'json:"paused"'
	Replicas *int32                 'json:"replicas"'
	Template corev1.PodTemplateSpec 'json:"template"'
}

type WidgetStatus struct {
	Conditions []metav1.Condition 'json:"conditions"'
}
`, "'", "`")
	module := &txtar.Archive{}
	var imports, checks string
	names := strings.Fields("Ship Crew Dock Cargo Fleet Port Sea Sail Mast Tide")
	for _, name := range names {
		group := strings.ToLower(name)
		module.Files = append(module.Files, apiPackage("apis/"+group+"/v1", group+".example.com", widget, "Widget"))
		imports += fmt.Sprintf("%s \"example.com/op/apis/%[1]s/v1\"\n", group)
		checks += fmt.Sprintf(`check(t, mgr, "%s.example.com", &%[1]s.WidgetList{}, func(w *%[1]s.Widget) { w.Spec.Image = "new" }, &%[1]s.Widget{}, &%[1]s.Widget{},
			watches.%[2]sWidgetController(), watches.%[2]sWidgetPredicate(), watches.%[2]sWidgetOwnsDeployment())`+"\n", group, name)
	}
	module.Files = append(module.Files, txtar.File{Name: "groups_test.go", Data: []byte(strings.NewReplacer("IMPORTS", imports, "CHECKS", checks).Replace(groupsTest))})
	dir := extractModule(t, module)
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./apis/..."}, OutputDir: "watches", Report: "watches.md"})
	goCommand(t, dir, "test", "-vet=off", ".")

	var source string
	paths, _ := filepath.Glob(filepath.Join(dir, "watches", "*.go"))
	for _, path := range paths {
		source += readFile(t, path)
	}
	lines := strings.Count(source, "\n")
	if t.Logf("%d lines", lines); lines >= maxLines {
		t.Errorf("the package has %d lines, and the limit is %d", lines, maxLines)
	}
	for _, shared := range []string{`changes.Check("spec.minReadySeconds"`, "\ntype Controller["} {
		if count := strings.Count(source, shared); count != 1 {
			t.Errorf("%q stands %d times", shared, count)
		}
	}
	report := readFile(t, dir, "watches.md")
	for _, name := range names {
		if !strings.Contains(report, "## Widget ("+strings.ToLower(name)+".example.com/v1)") || !strings.Contains(report, name+"WidgetController()") {
			t.Errorf("the report does not tell %sWidget from the others", name)
		}
	}
}

func TestNamesOfKindsThatClash(t *testing.T) {
	t.Parallel()
	kind := func(dir, name, markers string) txtar.File {
		return apiPackage(dir, filepath.Dir(dir)+".example.com", objectType(name, markers, "Peer string `json:\"peer\"`"), name)
	}
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{
		kind("ship/v1", "Widget", "// +kube:controller\n// +kube:resource:as=Widget"),
		kind("ship/v2", "Widget", "// +kube:controller"),
		kind("crew/v1", "Widget", "// +kube:controller\n// +kube:resource:as=Sailor"),
		// None of this one's functions clashes.
		kind("dock/v1", "Widget", "// +kube:index:path=peer"),
		kind("fleet/v1", "Deployment", `// +kube:owns:type=Deployment
// +kube:owns:type=apps/v1.Deployment
// +kube:owns:type=example.com/op/crew/v1.Widget
// +kube:ref:type=core/v1.Event,path=peer
// +kube:ref:type=events/v1.Event,path=peer
// +kube:ref:type=Deployment,path=peer,name=Deployment
// +kube:ref:type=apps/v1.Deployment,path=peer`),
	}})
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./..."}, OutputDir: "watches"})
	goCommand(t, dir, "build", "./...")
	source := readFile(t, dir, "watches/zz_generated.watches.go")
	for _, want := range []string{
		"func WidgetController() *Controller[*shipv1.Widget]", "func ShipWidgetController() *Controller[*shipv2.Widget]",
		"func SailorController() *Controller[*crewv1.Widget]", "func WidgetByPeer() Index[*dockv1.Widget]",
		"func DeploymentOwnsFleetDeployment()", "func DeploymentOwnsAppsDeployment()", "func DeploymentOwnsSailor()",
		"func DeploymentRefsCoreEvent()", "func DeploymentRefsEventsEvent()", `"predicate-gen/ref/Event/`,
		"func DeploymentRefsDeployment() Reference[*fleetv1.Deployment, *fleetv1.Deployment]", "func DeploymentRefsAppsDeployment()",
		` "shipwidget",`, ` "sailor",`,
	} {
		if !strings.Contains(source, want) {
			t.Errorf("the output lacks %s", want)
		}
	}
}

// BenchmarkFieldRefs shows how the time grows with the number of references to one kind.
func BenchmarkFieldRefs(b *testing.B) {
	for _, count := range []int{1, 200, 800} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var fields strings.Builder
			for i := range count {
				fmt.Fprintf(&fields, "// +kube:ref:type=core/v1.Secret\nF%d string `json:\"f%[1]d\"`\n", i)
			}
			widget := objectType("Widget", "// +kube:controller", "Spec Spec `json:\"spec\"`") + "type Spec struct {\n" + fields.String() + "}\n"
			dir := extractModule(b, &txtar.Archive{Files: []txtar.File{apiPackage("api/v1", "example.com", widget, "Widget")}})
			for b.Loop() {
				if result := generator.Generate(b.Context(), generator.Config{Dir: dir, Patterns: []string{"./..."}}); result.Failed() {
					b.Fatal(result.Diagnostics)
				}
			}
		})
	}
}
