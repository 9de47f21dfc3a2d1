package watches_test

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/cached/operator"
	"example.com/cases/cached/watches"
	"github.com/predicategen/predicate-gen/runtime/cacheplan"
)

const labelKey = "app.kubernetes.io/managed-by"

func selector(t *testing.T, text string) labels.Selector {
	parsed, err := labels.Parse(text)
	must(t, err)
	return parsed
}

func TestSetOwnerSetsTheLabelInANewMap(t *testing.T) {
	shared := map[string]string{"app": "web", labelKey: "Helm"}
	// Service is cached whole. With the label, it can be narrowed later.
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "web", Labels: shared}}
	must(t, watches.ShopOwnsService().SetOwner(shop, service))
	if want := map[string]string{"app": "web", labelKey: "shop"}; !maps.Equal(service.Labels, want) || shared[labelKey] != "Helm" {
		t.Errorf("the labels are %v, and the map that was shared is %v", service.Labels, shared)
	}

	elsewhere := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "b", Name: "web"}}
	if err := watches.ShopOwnsService().SetOwner(shop, elsewhere); err == nil || elsewhere.Labels != nil {
		t.Errorf("a child that is refused: got %v and the labels %v", err, elsewhere.Labels)
	}
}

func TestSetOwnerRefusesATemplateWithoutTheLabel(t *testing.T) {
	cronJob := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "nightly"}}
	for _, lacking := range []struct {
		path, except string
		template     *metav1.ObjectMeta
	}{
		{"spec.jobTemplate.metadata.labels", "except=batch/v1.Job", &cronJob.Spec.JobTemplate.ObjectMeta},
		{"spec.jobTemplate.spec.template.metadata.labels", "except=core/v1.Pod", &cronJob.Spec.JobTemplate.Spec.Template.ObjectMeta},
	} {
		before := cronJob.DeepCopy()
		wantError(t, watches.ShopOwnsCronJob().SetOwner(shop, cronJob), lacking.path, labelKey+"=shop", "ManagerCache().Labels()", lacking.except)
		if !reflect.DeepEqual(cronJob, before) {
			t.Errorf("SetOwner failed and left %+v", cronJob.ObjectMeta)
		}
		lacking.template.Labels = watches.ManagerCache().Labels()
	}
	must(t, watches.ShopOwnsCronJob().SetOwner(shop, cronJob))
}

func TestMetadataOnlyChildrenAndAdoptWithAFakeClient(t *testing.T) {
	secrets := watches.ShopOwnsSecret()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "tls"}, Data: map[string][]byte{"key": {1}}}
	must(t, secrets.SetOwner(shop, secret))
	secret.Labels = nil
	c := fake.NewClientBuilder().WithObjects(secret).WithIndex(&corev1.Secret{}, secrets.IndexName(), secrets.IndexFunc()).Build()

	if labelled, err := watches.ManagerCache().Adopt(ctx, c, c); err != nil || labelled != 1 {
		t.Errorf("Adopt gives %d and %v", labelled, err)
	}
	children, err := secrets.List(ctx, c, shop)
	if err != nil || len(children) != 1 || children[0].Labels[labelKey] != "shop" {
		t.Errorf("got %v and %v, want the metadata of one labelled Secret", children, err)
	}
}

func TestApplyRefusesWhatItCannotCombine(t *testing.T) {
	other := selector(t, labelKey+"=other")
	for name, options := range map[string]cache.Options{
		"the default selector":     {DefaultLabelSelector: selector(t, "!"+labelKey)},
		"a default namespace":      {DefaultNamespaces: map[string]cache.Config{"a": {}, "b": {LabelSelector: other}}},
		"ByObject":                 {ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Label: other}}},
		"a namespace of ByObject":  {ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{"a": {LabelSelector: labels.Nothing()}}}}},
		"two entries for one kind": {ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {}, &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}}: {}}},
	} {
		t.Run(name, func(t *testing.T) {
			early := manager.Options{Cache: options}
			wantError(t, watches.ManagerCache().Apply(&early), "cannot narrow the cache of ConfigMap")
			if early.NewCache != nil || early.NewClient != nil {
				t.Error("Apply failed and changed the options")
			}

			var late manager.Options
			must(t, watches.ManagerCache().Apply(&late))
			late.Cache = options
			_, err := newListServer(t).newManager(late)
			wantError(t, err, "cannot narrow the cache of ConfigMap")
		})
	}
	wantError(t, watches.ManagerCache().Apply(nil), "the options are nil")
	wantError(t, watches.CachePlan{}.Apply(&manager.Options{}), "ManagerCache()")
}

func TestReadsAndTheirCost(t *testing.T) {
	twice := manager.Options{}
	must(t, watches.ManagerCache().Apply(&twice))
	for name, options := range map[string]manager.Options{
		"no options":             {},
		"a namespace":            {Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{"a": {}}}},
		"the same label by hand": {Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {Label: selector(t, labelKey+"=shop")}}}},
		"another plan":           twice,
	} {
		t.Run(name, func(t *testing.T) {
			server := newListServer(t)
			reader := server.start(t, options).GetClient()
			// Where two plans narrow one kind, each asks the API server.
			exact := name != "another plan"
			want := func(what string, requests int, names string, read func() []string) {
				t.Helper()
				var got []string
				if cost := server.listsDuring(func() { got = read() }); strings.Join(got, " ") != names || cost != requests && (exact || requests == 0) {
					t.Errorf("%s: got %v in %d requests, want %s in %d", what, got, cost, names, requests)
				}
			}
			get := func(name string, obj client.Object) func() []string {
				return func() []string {
					if err := reader.Get(ctx, client.ObjectKey{Namespace: "a", Name: name}, obj); !apierrors.IsNotFound(err) {
						must(t, err)
					}
					return []string{obj.GetName()}
				}
			}
			want("a labelled object", 0, "ours", get("ours", &corev1.ConfigMap{}))
			want("a foreign object", 1, "foreign", get("foreign", &corev1.ConfigMap{}))
			want("a missing object", 1, "", get("missing", &corev1.ConfigMap{}))
			want("all of a metadata-only object", 1, "ours", get("ours", &corev1.Secret{}))
			want("a plain List", 1, "foreign old ours", func() []string {
				var all corev1.ConfigMapList
				must(t, reader.List(ctx, &all))
				return namesOfItems(all.Items)
			})
			want("a List by the label", 0, "ours", func() []string {
				ours, err := operator.OurConfigMaps(ctx, reader)
				must(t, err)
				return namesOfItems(ours)
			})

			children := func() (names []string) {
				secrets, err := watches.ShopOwnsSecret().List(ctx, reader, shop)
				must(t, err)
				for _, secret := range secrets {
					names = append(names, secret.Name)
				}
				return names
			}
			want("the first List of children", 2, "old ours", children)
			want("children, of which one has no label", 1, "old ours", children)
			server.remove("old")
			want("children, of which one has gone", 1, "ours", children)
			want("children", 0, "ours", children)
		})
	}
}

func namesOfItems(items []corev1.ConfigMap) (names []string) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	slices.Sort(names)
	return names
}

func TestAMissingKindStaysMissing(t *testing.T) {
	reader := newListServer(t).start(t, manager.Options{}).GetClient()
	if err := reader.List(ctx, &batchv1.JobList{}); !apimeta.IsNoMatchError(err) {
		t.Errorf("List: got %v, want no match", err)
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: "a", Name: "job"}, &batchv1.Job{}); !apimeta.IsNoMatchError(err) {
		t.Errorf("Get: got %v, want no match", err)
	}
}

func TestTheRosterReportsUnlabelledChildrenAndForgetsDeletedOnes(t *testing.T) {
	server := newListServer(t)
	mgr := server.start(t, manager.Options{})
	for _, name := range []string{"old", "foreign"} {
		must(t, mgr.GetClient().Get(ctx, client.ObjectKey{Namespace: "a", Name: name}, &corev1.ConfigMap{}))
	}
	var lines []string
	logged := logf.IntoContext(ctx, funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{}))
	// The labelled ConfigMap and Secret are the other two.
	if held := cacheplan.CheckRosters(logged, mgr.GetCache()); held != 3 || len(lines) != 1 || !strings.Contains(lines[0], "old") {
		t.Errorf("the rosters hold %d objects, and the log is %q", held, lines)
	}
	server.remove("old")
	if held := cacheplan.CheckRosters(logged, mgr.GetCache()); held != 2 || len(lines) != 1 {
		t.Errorf("after a deletion the rosters hold %d objects, and the log is %q", held, lines)
	}
}

func TestAStockWatchMustAskForTheLabel(t *testing.T) {
	start := func(watch func(*builder.Builder) *builder.Builder) error {
		var options manager.Options
		must(t, watches.ManagerCache().Apply(&options))
		mgr, err := newListServer(t).newManager(options)
		must(t, err)
		running, stop := context.WithTimeout(ctx, time.Minute)
		defer stop()
		secrets := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Labels: watches.ManagerCache().Labels()}}
		must(t, watch(builder.ControllerManagedBy(mgr).For(secrets)).Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
			stop()
			return reconcile.Result{}, nil
		})))
		if err := mgr.Start(running); err != nil || errors.Is(running.Err(), context.Canceled) {
			return err
		}
		return errors.New("nothing was reconciled")
	}
	wantError(t, start(func(b *builder.Builder) *builder.Builder { return b.Owns(&corev1.ConfigMap{}) }), "except=core/v1.ConfigMap")
	must(t, start(operator.OwnConfigMaps))
}
