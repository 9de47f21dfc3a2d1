package audit

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/controller"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

func TestWidenMarker(t *testing.T) {
	for _, test := range []struct{ marker, paths, want string }{
		{"+kube:predicate", "status.a", "+kube:predicate:also=status.a"},
		{"+kube:predicate:when=!spec.paused,also=status.a", "status.b", "+kube:predicate:when=!spec.paused,also={status.a,status.b}"},
		{`+kube:predicate:only={a=="x,}"},fields={spec, data["a;b"]}`, "status.a", `+kube:predicate:only={a=="x,}"},fields={spec,data["a;b"],status.a}`},
		{"+kube:predicate:name=Ready,becomes=status.ready", "status.a", "+kube:predicate:name=Ready,becomes=status.ready,fields=status.a"},
		{"+kube:predicate:ignore=spec.a;spec.ab", "spec.a status.a", "+kube:predicate:ignore=spec.ab,also=status.a"},
		{`+kube:predicate:ignore=metadata.labels["a"]`, "metadata.labels", "+kube:predicate"},
		{"+kube:owns:type=batch/v1.Job,fields=spec", "status.failed", "+kube:owns:type=batch/v1.Job,fields={spec,status.failed}"},
		{"+kube:owns:type=batch/v1.Job,ignore=status", "status.failed", "+kube:owns:type=batch/v1.Job"},
		{"+kube:owns:type=Part,ignore=status", "spec.note", "+kube:owns:type=Part,ignore=status,fields={*,spec.note}"},
		{"+kube:ref:type=core/v1.Secret,fields=data", versionPath, "+kube:ref:type=core/v1.Secret,everyUpdate=true"},
	} {
		if got := widenMarker(test.marker, strings.Fields(test.paths)); got != test.want {
			t.Errorf("%s with %s: got %s, want %s", test.marker, test.paths, got, test.want)
		}
	}
}

func spellPaths(paths []auditedPath) (text string) {
	for _, path := range paths {
		text += " " + path.path
		if path.isTime {
			text += "@"
		}
	}
	return strings.TrimSpace(text)
}

func TestChangedPathsHoldNoKeyOrValue(t *testing.T) {
	before := &batchv1.Job{}
	after := before.DeepCopy()
	after.ResourceVersion, after.Generation, after.ManagedFields = "2", 2, []metav1.ManagedFieldsEntry{{}}
	if got := spellPaths(changedPaths("", "Job", before, after)); got != versionPath {
		t.Errorf("with no visible change: got %s", got)
	}
	after.Annotations = map[string]string{"secret": "value"}
	after.Spec.Template.Labels = after.Annotations
	after.Status = batchv1.JobStatus{Failed: 1, StartTime: &metav1.Time{}, Conditions: []batchv1.JobCondition{{}}}
	const want = "metadata.annotations spec.template.metadata.labels status.conditions status.startTime@ status.failed"
	if got := spellPaths(changedPaths("", "Job", before, after)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNeededPaths(t *testing.T) {
	// Each case maps the paths of some reconciles to how many had an effect, and how many there were.
	for want, counts := range map[string]map[string][2]int{
		"restarts terminal":    {"jobs restarts": {22, 23}, "jobs terminal": {14, 29}, "jobs": {0, 41}},
		"restarts jobs":        {"jobs restarts": {22, 23}, "jobs": {2, 41}},
		"needed":               {"needed note": {3, 4}, "note": {0, 2}},
		"succeeded conditions": {"start@ conditions succeeded": {35, 35}, "start@ conditions": {33, 33}, "conditions": {0, 2}},
		"a b":                  {"a b time@": {3, 4}},
		"time@":                {"time@": {1, 1}},
		"":                     {"a": {0, 9}},
	} {
		var outcomes []*auditOutcome
		for names, count := range counts {
			outcome := &auditOutcome{auditShare: auditShare{effective: count[0], all: count[1]}}
			for _, name := range strings.Fields(names) {
				path, isTime := strings.CutSuffix(name, "@")
				outcome.paths = append(outcome.paths, auditedPath{path: path, isTime: isTime})
			}
			outcomes = append(outcomes, outcome)
		}
		if got := spellPaths(neededPaths(outcomes)); got != want {
			t.Errorf("%v: got %q, want %q", counts, got, want)
		}
	}
}

// auditRig plays a controller's part to an auditor, for one request.
type auditRig struct {
	*auditor
	object.Queue
	released chan reconcile.Request
	router   *relation.Router
	findings []Finding
}

var auditedKey = types.NamespacedName{Name: "a"}

func newAuditRig() *auditRig {
	rig := &auditRig{released: make(chan reconcile.Request, 1), router: &relation.Router{
		Kind: &object.Kind{GVK: schema.GroupVersionKind{Kind: "Widget"}},
		Find: func(context.Context, client.Object, []types.NamespacedName) ([]types.NamespacedName, error) {
			return []types.NamespacedName{auditedKey}, nil
		},
	}}
	rig.auditor = newAuditor(&observer{}, func(f Finding) { rig.findings = append(rig.findings, f) })
	setup := &controller.Setup{}
	_ = setup.Starting(rig)
	rig.observer.setup.Store(setup)
	return rig
}

func (r *auditRig) Add(request reconcile.Request) { r.released <- request }

func (r *auditRig) drop() {
	r.dropped(r.router, "+kube:predicate", &batchv1.Job{}, &batchv1.Job{Status: batchv1.JobStatus{Failed: 1}})
}

func (r *auditRig) pass(name string) {
	r.passed(r.router, &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: name}}, []types.NamespacedName{auditedKey})
}

// reconcile runs one that creates the object "child", and calls during meanwhile.
func (r *auditRig) reconcile(result reconcile.Result, succeeded bool, during func()) {
	run := r.begin(&reconcileScope{request: auditedKey})
	run.noteEffect(auditedObject{"Widget", types.NamespacedName{Name: "child"}}, "create Widget child")
	during()
	r.finish(context.Background(), run, result, !succeeded)
}

func TestOnlyAReconcileWithNoOtherCauseIsAFinding(t *testing.T) {
	nothing := func(*auditRig) {}
	after := func(result reconcile.Result, succeeded bool) func(*auditRig) {
		return func(r *auditRig) { r.reconcile(result, succeeded, func() {}) }
	}
	for name, test := range map[string]struct {
		before, during func(*auditRig)
		findings       int
	}{
		"no other cause":          {nothing, nothing, 1},
		"the event of its write":  {nothing, func(r *auditRig) { r.pass("child") }, 1},
		"a requeue far ahead":     {after(reconcile.Result{RequeueAfter: time.Hour}, true), nothing, 1},
		"a passed event":          {func(r *auditRig) { r.pass("other") }, nothing, 0},
		"an event on its way":     {nothing, func(r *auditRig) { r.pass("other") }, 0},
		"a retry":                 {after(reconcile.Result{}, false), nothing, 0},
		"a requeue that came due": {after(reconcile.Result{RequeueAfter: time.Nanosecond}, true), nothing, 0},
		"a delayed event": {func(r *auditRig) {
			r.router.Delay = time.Hour
			r.pass("other")
			r.reconcile(reconcile.Result{}, true, func() {})
		}, nothing, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newAuditRig()
			test.before(rig)
			rig.drop()
			<-rig.released
			rig.reconcile(reconcile.Result{}, true, func() { test.during(rig) })
			if len(rig.findings) != test.findings {
				t.Errorf("got the findings %v, want %d", rig.findings, test.findings)
			}
		})
	}
}

func TestAuditsMemoryIsBoundedAndFreed(t *testing.T) {
	rig := newAuditRig()
	keys := make([]types.NamespacedName, maxAuditedRequests+10)
	for i := range keys {
		keys[i].Name = fmt.Sprint(i)
		rig.tally.countDropped([]auditedPath{{path: keys[i].Name}}, false)
	}
	rig.passed(rig.router, &batchv1.Job{}, keys)
	if len(rig.requests) != maxAuditedRequests || len(rig.tally.outcomes) != maxTallyEntries || !strings.Contains(rig.summary(), "bounded memory") {
		t.Errorf("Audit holds %d requests and %d outcomes", len(rig.requests), len(rig.tally.outcomes))
	}
	for _, key := range keys {
		rig.finish(context.Background(), rig.begin(&reconcileScope{request: key}), reconcile.Result{}, false)
	}
	if len(rig.requests) > 0 {
		t.Errorf("%d requests are left after each was reconciled", len(rig.requests))
	}
}
