package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	metav1apply "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"example.com/widget-operator/test/cluster"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// keepOneChild is a reconciler that knows its child only by List, so that a wrong List makes a second child.
func keepOneChild(s *narrowedSite, namespace string) func(context.Context) error {
	return func(ctx context.Context) error {
		relation := narrowed.ServiceAccountOwnsConfigMap()
		children, err := relation.List(ctx, s.client, s.owner)
		switch {
		case err != nil:
			return err
		case len(children) == 0:
			made := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "second-"}}
			must(s, relation.SetOwner(s.owner, made))
			return s.client.Create(ctx, made)
		case hasCacheLabel(children[0]):
			return nil
		}
		must(s, relation.SetOwner(s.owner, children[0]))
		return s.client.Update(ctx, children[0])
	}
}

func TestAListedChildIsLabelledAndNeverDuplicated(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"ownerReference", "record"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			s := newNarrowedSite(t)
			namespace := map[string]string{"ownerReference": s.namespace, "record": s.other}[link]
			first := oldChild(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(namespace, "first")})
			s.build().run(keepOneChild(s, namespace))
			await(t, first, hasCacheLabel)

			// Lists of our own fall between the cache's change and its event.
			ctx, stop := context.WithCancel(t.Context())
			missed := make(chan int)
			go func() {
				misses := 0
				for ctx.Err() == nil {
					if children, err := narrowed.ServiceAccountOwnsConfigMap().List(ctx, s.client, s.owner); err == nil && len(children) != 1 {
						misses++
					}
				}
				missed <- misses
			}()
			for range 20 {
				patch(t, first, dropsCacheLabel)
				await(t, first, hasCacheLabel)
			}
			stop()
			wantEqual(t, "Lists without exactly one child", <-missed, 0)

			// The cache must hold the child before the break, or it has no event to miss.
			patch(t, first, `{"data":{"settled":"yes"}}`)
			cluster.Eventually(t, func() error {
				var cached corev1.ConfigMapList
				if err := s.client.List(t.Context(), &cached, client.MatchingLabels(narrowed.ManagerCache().Labels())); err != nil || len(cached.Items) == 1 && cached.Items[0].Data != nil {
					return err
				}
				return fmt.Errorf("the cache holds %v", cached.Items)
			})
			s.breaker.Break()
			patch(t, first, dropsCacheLabel)
			s.breaker.Restore()
			await(t, first, hasCacheLabel)
			wantEqual(t, "ConfigMaps", listNames(t, kube.Client, &corev1.ConfigMapList{}, client.InNamespace(namespace)), []string{"first"})

			remove(t, first)
			cluster.Eventually(t, func() error {
				if names := listNames(t, kube.Client, &corev1.ConfigMapList{}, client.InNamespace(namespace)); len(names) == 0 {
					return fmt.Errorf("a child that is really gone is not replaced: %v", names)
				}
				return nil
			})
		})
	}
}

func TestAChildThatIsWrittenWithoutTheLabel(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build().run(nil)
	wantEqual(t, "children", childNames(s, narrowed.ServiceAccountOwnsConfigMap()), nil)

	ctx := logf.IntoContext(t.Context(), s.options.Logger)
	owned := func(child *corev1.ConfigMap) *corev1.ConfigMap {
		must(t, ctrl.SetControllerReference(s.owner, child, kube.Scheme))
		return child
	}
	free := func(name string) *corev1.ConfigMap {
		child := &corev1.ConfigMap{ObjectMeta: named(s.namespace, name)}
		must(t, s.client.Create(ctx, child))
		return child
	}
	must(t, s.client.Create(ctx, owned(&corev1.ConfigMap{ObjectMeta: named(s.namespace, "created")})))
	must(t, s.client.Update(ctx, owned(free("updated"))))
	patched := free("patched")
	before := client.MergeFrom(patched.DeepCopy())
	must(t, s.client.Patch(ctx, owned(patched), before))
	for range 2 {
		applied := corev1apply.ConfigMap("applied", s.namespace).WithOwnerReferences(metav1apply.OwnerReference().
			WithAPIVersion("v1").WithKind("ServiceAccount").WithName(s.owner.Name).WithUID(s.owner.UID).WithController(true))
		must(t, s.client.Apply(ctx, applied, client.FieldOwner("test")))
	}
	free("nobodys")

	wantEqual(t, "children", childNames(s, narrowed.ServiceAccountOwnsConfigMap()), []string{"applied", "created", "patched", "updated"})
	warnings := slices.DeleteFunc(s.logs.take(""), func(line string) bool { return !strings.Contains(line, "written without the cache's label") })
	if len(warnings) != 4 {
		t.Errorf("got %q, want one line about each child", warnings)
	}
}

func TestViaFindsAndFollowsObjectsWithoutTheLabel(t *testing.T) {
	t.Parallel()
	s, pods, labels := newNarrowedSite(t), narrowed.ServiceAccountOwnsPod(), narrowed.ManagerCache().Labels()
	below(t, oldChild(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.other, "old")), nil)
	replicaSet, pod := below(t, child(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.namespace, "new")), labels)
	below(t, create(t, labelledDeployment(s.namespace, "foreign")), nil)
	s.build().run(nil)

	found, err := pods.List(t.Context(), s.client, s.owner)
	must(t, err)
	if len(found) != 2 || found[0].UID == "" {
		t.Errorf("got %+v, want the metadata of the old Pod and of the new", found)
	}

	// The ReplicaSet's controller does not put back a label that is not in its selector.
	patch(t, replicaSet, dropsCacheLabel)
	s.seen.await(t, "owner", "delete ReplicaSet")
	patchStatus(t, pod, `{"phase":"Running"}`)
	s.seen.await(t, "owner", "update Pod "+s.namespace+"/new")
	wantEqual(t, "Pods", slices.Sorted(slices.Values(childNames(s, pods))), []string{"new", "old"})

	remove(t, replicaSet)
	wantEqual(t, "Pods below a deleted ReplicaSet", childNames(s, pods), []string{"old"})
}

func TestAForeignPodWithTheLabelCostsNoRequest(t *testing.T) {
	t.Parallel()
	s, labels := newNarrowedSite(t), narrowed.ManagerCache().Labels()
	_, ours := below(t, child(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.namespace, "ours")), labels)
	_, foreign := below(t, create(t, labelledDeployment(s.namespace, "foreign")), nil)
	s.build().run(nil)
	wantEqual(t, "Pods", childNames(s, narrowed.ServiceAccountOwnsPod()), []string{"ours"})
	s.requests.take("")

	patch(t, foreign, `{"metadata":{"labels":{"`+cacheLabelKey+`":"widget-operator"}}}`)
	patchStatus(t, ours, `{"phase":"Running"}`)
	s.seen.await(t, "owner", "update Pod")
	wantEqual(t, "requests", s.requests.take(""), nil)
}

func TestManyChildrenThatLeaveCostOneRequest(t *testing.T) {
	t.Parallel()
	s, relation := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	for i := range 20 {
		oldChild(s, relation, &corev1.ConfigMap{ObjectMeta: named(s.namespace, fmt.Sprint("old-", i))})
	}
	s.build().run(nil)
	wantEqual(t, "children", len(childNames(s, relation)), 20)
	must(t, kube.Client.DeleteAllOf(t.Context(), &corev1.ConfigMap{}, client.InNamespace(s.namespace)))

	for _, want := range []int{1, 0} {
		s.requests.take("")
		wantEqual(t, "children", childNames(s, relation), nil)
		wantEqual(t, "requests", len(s.requests.take("")), want)
	}
}

func TestAdopt(t *testing.T) {
	t.Parallel()
	s, plan := newNarrowedSite(t), narrowed.ManagerCache()
	deployment := oldChild(s, narrowed.ServiceAccountOwnsDeployment(), labelledDeployment(s.other, "old"))
	replicaSet, pod := below(t, deployment, map[string]string{"app": "old"})
	secret := oldChild(s, narrowed.ServiceAccountOwnsSecret(), &corev1.Secret{ObjectMeta: named(s.other, "old"), Data: map[string][]byte{"key": {1}}})
	child(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.other, "new")})
	_, foreign := below(t, create(t, labelledDeployment(s.other, "foreign")), nil)
	s.build().run(nil)

	_, err := plan.Adopt(t.Context(), s.client, s.client)
	wantMention(t, err, "pass mgr.GetAPIReader()")

	live := client.NewNamespacedClient(s.mgr.GetAPIReader().(client.Client), s.other)
	for _, want := range []int{4, 0} {
		labelled, err := plan.Adopt(t.Context(), live, s.client)
		must(t, err)
		wantEqual(t, "labelled", labelled, want)
	}
	wantEqual(t, "the Deployment's generation", await(t, deployment, hasCacheLabel).Generation, deployment.Generation)
	await(t, replicaSet, hasCacheLabel)
	wantEqual(t, "the Pod's own label", await(t, pod, hasCacheLabel).Labels["app"], "old")
	wantEqual(t, "the Secret's data", await(t, secret, hasCacheLabel).Data, secret.Data)
	wantEqual(t, "a foreign Pod's labels", await(t, foreign, exists).Labels, nil)

	s.seen.await(t, "owner", "create Pod")
}

func TestCleanupUnderThePlan(t *testing.T) {
	t.Parallel()
	s, configMaps, secrets := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap(), narrowed.ServiceAccountOwnsSecret()
	children := []client.Object{
		oldChild(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.other, "old")}), child(s, configMaps, &corev1.ConfigMap{ObjectMeta: named(s.other, "new")}),
		oldChild(s, secrets, &corev1.Secret{ObjectMeta: named(s.other, "old")}), child(s, secrets, &corev1.Secret{ObjectMeta: named(s.other, "new")}),
	}
	s.build().run(nil)
	wantEqual(t, "Secrets", childNames(s, secrets), []string{"new", "old"})
	remove(t, s.owner)

	for _, cleanup := range []func(context.Context, client.Reader, client.Writer, *corev1.ServiceAccount) (bool, error){configMaps.Cleanup, secrets.Cleanup} {
		for _, cached := range []client.Reader{s.client, s.mgr.GetClient(), s.mgr.GetCache()} {
			_, err := cleanup(t.Context(), cached, s.client, s.owner)
			wantMention(t, err, "pass mgr.GetAPIReader()")
		}
		done, err := cleanup(t.Context(), s.mgr.GetAPIReader(), s.client, s.owner)
		must(t, err)
		wantEqual(t, "done", done, true)
	}
	for _, obj := range children {
		awaitGone(t, obj)
	}
}
