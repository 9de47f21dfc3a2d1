package generator_test

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

const portingTest = `package watches

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "example.com/op/api/v1"
	other "example.com/op/other/v1"
)

func TestPorting(t *testing.T) {
	widget := func(edit func(*v1.Widget)) event.UpdateEvent {
		after := &v1.Widget{}
		edit(after)
		return event.UpdateEvent{ObjectOld: &v1.Widget{}, ObjectNew: after}
	}
	cluster := func(edit func(*other.Cluster)) event.UpdateEvent {
		after := &other.Cluster{}
		edit(after)
		return event.UpdateEvent{ObjectOld: &other.Cluster{}, ObjectNew: after}
	}
	owner := []metav1.OwnerReference{{APIVersion: "example.com/v1", Kind: "Widget", Name: "w", Controller: new(true)}}
	also, all, ready := WidgetPredicate(), WidgetAllPredicate(), WidgetOwnsCluster().Predicate()
	for name, passedAndWanted := range map[string][2]bool{
		"also: its path":           {also.Update(widget(func(w *v1.Widget) { w.Status.Restarts++ })), true},
		"also: the desired state":  {also.Update(widget(func(w *v1.Widget) { w.Spec.Cluster = "a" })), true},
		"also: another path":       {also.Update(widget(func(w *v1.Widget) { w.Status.Note = "a" })), false},
		"everyUpdate: no change":   {all.Update(widget(func(*v1.Widget) {})), true},
		"everyUpdate: when":        {all.Create(event.CreateEvent{Object: &v1.Widget{Spec: v1.Spec{Paused: true}}}), false},
		"everyUpdate: Changes":     {fmt.Sprint(all.Changes(&v1.Widget{}, &v1.Widget{})) == "[*]", true},
		"predicate: becomes":       {ready.Update(cluster(func(c *other.Cluster) { c.Class, c.Ready = "ours", true })), true},
		"predicate: only":          {ready.Update(cluster(func(c *other.Cluster) { c.Ready = true })), false},
		"predicate: skip":          {ready.Create(event.CreateEvent{Object: &other.Cluster{Class: "ours", Ready: true}}), false},
		"predicate: a deletion":    {ready.Delete(event.DeleteEvent{Object: &other.Cluster{Class: "ours"}}), true},
		"predicate: another owner": {ready.Update(cluster(func(c *other.Cluster) { c.OwnerReferences = owner })), true},
		"predicate: of for=":       {WidgetRefsCluster().Predicate().Update(cluster(func(c *other.Cluster) { c.Class = "a" })), true},
		"predicate: not of for=":   {WidgetRefsCluster().Predicate().Update(cluster(func(c *other.Cluster) { c.Ready = true })), false},
	} {
		if passedAndWanted[0] != passedAndWanted[1] {
			t.Errorf("%s: got %t", name, passedAndWanted[0])
		}
	}
}
`

// TestPortingArguments runs also=, everyUpdate= and predicate=. One of the predicates is in a package that is no input.
func TestPortingArguments(t *testing.T) {
	t.Parallel()
	widget := objectType("Widget", `// +kube:predicate:for=example.com/op/other/v1.Cluster,name=Class,fields=class

// +kube:predicate:also=status.restarts
// +kube:predicate:name=All,everyUpdate=true,when=!spec.paused
// +kube:owns:type=core/v1.Pod,everyUpdate=true
// +kube:owns:type=example.com/op/other/v1.Cluster,predicate=Ready
// +kube:ref:type=example.com/op/other/v1.Cluster,path=spec.cluster,predicate=Class`,
		"Spec Spec `json:\"spec\"`\nStatus struct {\nRestarts int `json:\"restarts\"`\nNote string `json:\"note\"`\n} `json:\"status\"`") +
		"type Spec struct {\nCluster string `json:\"cluster\"`\nPaused bool `json:\"paused\"`\n}\n"
	cluster := objectType("Cluster", "// +kube:predicate:name=Ready,becomes=ready,only=class==ours,skip=create,dropDeletes=true,ignore=metadata.ownerReferences",
		"Class string `json:\"class\"`\nReady bool `json:\"ready\"`")
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{
		apiPackage("api/v1", "example.com", widget, "Widget"),
		apiPackage("other/v1", "other.example.com", cluster, "Cluster"),
		{Name: "api/v1/watches/porting_test.go", Data: []byte(portingTest)},
	}})
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./api/v1"}})
	goCommand(t, dir, "test", "./api/v1/watches")

	// The output must keep compiling whatever becomes of a Pod's fields.
	for _, name := range []string{"watches", "equal"} {
		if code := readFile(t, dir, "api/v1/watches/zz_generated."+name+".go"); strings.Contains(code, "PodSpec") || strings.Contains(code, "Containers") {
			t.Errorf("everyUpdate=true names a Pod's fields:\n%s", code)
		}
	}
}
