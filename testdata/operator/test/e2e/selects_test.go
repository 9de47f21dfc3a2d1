package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
	relations "example.com/widget-operator/test/e2e/api/relations/v1/watches"
)

// startRollouts runs a controller that notes its causes, and the Namespaces that each Rollout selects.
func startRollouts(t *testing.T, rollouts *relations.Controller[*relationsv1.Rollout], namespace string) *journal {
	mgr, seen := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(namespace)}), &journal{}
	reader := rollouts.Client(mgr.GetClient())
	must(t, rollouts.Complete(t.Context(), mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		var rollout relationsv1.Rollout
		if err := reader.Get(ctx, request.NamespacedName, &rollout); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		selected, err := relations.RolloutSelectsNamespace().List(ctx, reader, &rollout)
		seen.add(request.Name, append(asLines(relations.Causes(ctx)), fmt.Sprint("selected: ", len(selected)), fmt.Sprint("published: ", rollout.Status.Published))...)
		return reconcile.Result{}, err
	})))
	cluster.Run(t, mgr)
	return seen
}

func newRollout(namespace, name, team string) *relationsv1.Rollout {
	return &relationsv1.Rollout{ObjectMeta: named(namespace, name), Namespaces: &metav1.LabelSelector{MatchLabels: map[string]string{"team": team}}}
}

func TestSelectsWakesWhenANamespaceGainsOrLosesALabel(t *testing.T) {
	t.Parallel()
	namespace, target := kube.Namespace(t), &corev1.Namespace{ObjectMeta: named("", kube.Namespace(t))}
	seen := startRollouts(t, relations.RolloutController(), namespace)
	create(t, newRollout(namespace, "red", namespace+"-red"))
	create(t, newRollout(namespace, "blue", namespace+"-blue"))
	seen.await(t, "red", "selected: 0")
	seen.await(t, "blue", "selected: 0")
	relabelled := "update Namespace " + target.Name + " (metadata.labels)"

	patch(t, target, `{"metadata":{"labels":{"team":"`+namespace+`-red"}}}`)
	seen.await(t, "red", "selected: 1")
	seen.await(t, "red", relabelled)
	wantNoLine(t, seen, "blue", "update Namespace")
	seen.take("red")

	patch(t, target, `{"metadata":{"labels":{"team":"`+namespace+`-blue"}}}`)
	seen.await(t, "red", "selected: 0")
	seen.await(t, "red", relabelled)
	seen.await(t, "blue", "selected: 1")
	seen.await(t, "blue", relabelled)
	seen.take("blue")

	patch(t, target, `{"metadata":{"labels":{"team":null}}}`)
	seen.await(t, "blue", "selected: 0")
}

func TestANewSelectorInTheStatusPassesThePredicate(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	seen := startRollouts(t, relations.RolloutController(), namespace)
	rollout := create(t, newRollout(namespace, "rollout", namespace))
	seen.await(t, "rollout", "create Rollout")

	patchStatus(t, rollout, `{"published":{"release":"1"}}`)
	seen.await(t, "rollout", "published: map[release:1]")

	settings := &corev1.ConfigMap{ObjectMeta: named(namespace, "settings")}
	settings.Labels = map[string]string{"release": "1"}
	create(t, settings)
	seen.await(t, "rollout", "create ConfigMap "+namespace+"/settings")
}

func TestAuditAcceptsWhatSelectsAndReadsCover(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	var findings journal
	report := func(finding relations.AuditFinding) {
		findings.add(finding.Request.Name, finding.Kind+": "+finding.String())
	}
	create(t, newRollout(namespace, "rollout", namespace))
	create(t, &relationsv1.Profile{ObjectMeta: named(namespace, "profile"), Secret: "secret"})
	create(t, &relationsv1.App{ObjectMeta: named(namespace, "app"), Profile: "profile", BackendNamespace: namespace})
	secret := create(t, passwordSecret(namespace, "secret", "1"))

	// Without their relations the same reads are findings.
	startRollouts(t, relations.RolloutController().Audit(report).Without(relations.RolloutSelectsNamespace()), namespace)
	startAppsWith(t, relations.AppController().Audit(report).Without(relations.AppReadsSecret()), namespace)
	findings.await(t, "rollout", "Namespace: ")
	findings.await(t, "app", "Secret: ")
	wantNoLine(t, &findings, "app", "Grant")

	var none journal
	report = func(finding relations.AuditFinding) { none.add("findings", finding.String()) }
	rollouts := startRollouts(t, relations.RolloutController().Audit(report), namespace)
	apps, _ := startAppsWith(t, relations.AppController().Audit(report), namespace)
	for i := range 3 {
		patchStatus(t, newRollout(namespace, "rollout", ""), fmt.Sprintf(`{"published":{"release":"%d"}}`, i))
		rollouts.await(t, "rollout", fmt.Sprintf("published: map[release:%d]", i))
		setPassword(t, secret, fmt.Sprint("new", i))
		apps.await(t, "app", fmt.Sprint("password: new", i))
	}
	time.Sleep(time.Second) // Audit asks what covers a read once its request is at rest.
	wantEqual(t, "findings", none.take("findings"), nil)
}
