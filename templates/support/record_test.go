package support_test

import (
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

func withRecord[T client.Object](obj T, label, annotation string) T {
	obj.SetLabels(map[string]string{recordLabel: label})
	obj.SetAnnotations(map[string]string{recordAnnotation: annotation})
	return obj
}

func generated(key, prefix string) *corev1.Secret {
	child := secret(key)
	child.GenerateName = prefix
	return child
}

// pinned returns a test that SetOwner writes exactly this record, and that it reads back.
func pinned[C client.Object](relation watches.Ownership[*testapi.Widget, C], child C, annotation string) func(*testing.T) {
	return func(t *testing.T) {
		const uid = "0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21"
		stored := copyOf(child)
		stored.SetLabels(map[string]string{"example.com/widget-owner-uid": uid})
		stored.SetAnnotations(map[string]string{"example.com/widget-owner": annotation})
		wantSame(t, owned(relation, withUID(widget("shop/web"), uid), child), stored)
		wantWoken(t, relation, nil, stored, "shop/web")
	}
}

// Records are stored in users' clusters. These values must never change.
func TestTheRecordsFormat(t *testing.T) {
	t.Run("another namespace", pinned(watches.WidgetOwnsDeployment(), deployment("edge/proxy"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"apps","kind":"Deployment","namespace":"edge","name":"proxy"}}`))
	t.Run("cluster-scoped", pinned(watches.WidgetOwnsNamespace(), named(&corev1.Namespace{}, "edge"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"","kind":"Namespace","name":"edge"}}`))
	t.Run("generateName", pinned(watches.WidgetOwnsSecret(), generated("edge/", "tls-"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"","kind":"Secret","namespace":"edge","generateName":"tls-"}}`))
}

func TestARecordWithUnknownFieldsIsRead(t *testing.T) {
	child := withRecord(secret("far/c"), "uid-a", `{"later":1, "child":{"name":"c","namespace":"far","kind":"Secret"}, "uid":"uid-a","name":"a","namespace":"ns"}`)
	wantWoken(t, watches.WidgetOwnsSecret(), nil, child, "ns/a")
}

func TestARecordFollowsAGeneratedName(t *testing.T) {
	relation, long := watches.WidgetOwnsSecret(), strings.Repeat("x", 100)
	for _, test := range []struct{ prefix, name, storedPrefix, woken string }{
		{"tls-", "tls-abcde", "tls-", "ns/a"},
		{long, long[:58] + "abcde", long, "ns/a"},
		{"tls-", "tls-abcde", "", ""},
		{"tls-", "tls-abcde-copy", "tls-", ""},
		{"tls-", "key-abcde", "tls-", ""},
	} {
		written := owned(relation, widget("ns/a"), generated("far/", test.prefix))
		wantWoken(t, relation, nil, inheriting(generated("far/"+test.name, test.storedPrefix), written), test.woken)
	}
}

func TestLongOwnerNames(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	builder := fakeCluster().WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc())
	children := map[string]*testapi.Widget{}
	for _, last := range []string{"a", "b"} {
		owner := withUID(widget("ns/"+strings.Repeat("x", 252)+last), types.UID(last))
		child := owned(relation, owner, secret("far/"+last))
		must(t, apivalidation.ValidateObjectMeta(&child.ObjectMeta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")).ToAggregate())
		wantWoken(t, relation, nil, child, keyOf(owner))
		builder.WithObjects(child)
		children[keyOf(child)] = owner
	}
	reader := builder.Build()
	for key, owner := range children {
		want(t, "children", listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(owner))), key)
	}
}

// noChild returns a test that obj wakes woken, is not listed for Widget ns/a, and is left alone when that is gone.
func noChild[C client.Object](relation watches.Ownership[*testapi.Widget, C], obj C, woken string) func(*testing.T) {
	return func(t *testing.T) {
		wantWoken(t, relation, nil, obj, woken)
		c := fakeCluster(obj).WithIndex(obj, relation.IndexName(), relation.IndexFunc()).Build()
		want(t, "listed", listed(relation.List(ctx, c, widget("ns/a"))), "")

		writes := &writeLog{Writer: c}
		done, err := relation.Cleanup(ctx, c, writes, widget("ns/a"))
		must(t, err)
		must(t, relation.Release(ctx, c, writes, widget("ns/a")))
		want(t, "done", done, true)
		want(t, "writes", writes.String(), "")
	}
}

func TestACopiedRecordClaimsNothing(t *testing.T) {
	secrets := watches.WidgetOwnsSecret()
	original, top := owned(secrets, widget("ns/a"), secret("far/c")), owned(watches.WidgetOwnsDeployment(), widget("ns/a"), deployment("far/c"))
	for name, test := range map[string]func(*testing.T){
		"inherited by a ReplicaSet":    noChild(watches.WidgetOwnsReplicaSet(), inheriting(replicaSet("far/c-1", controlledBy(top)), top), ""),
		"another kind of its name":     noChild(watches.WidgetOwnsReplicaSet(), inheriting(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "far", Name: "c"}}, top), ""),
		"replicated to a namespace":    noChild(secrets, inheriting(secret("further/c"), original), ""),
		"replicated beside the owner":  noChild(secrets, inheriting(secret("ns/c"), original), ""),
		"cloned under another name":    noChild(secrets, inheriting(secret("far/clone"), original), ""),
		"on a cluster-scoped namesake": noChild(watches.WidgetOwnsNamespace(), inheriting(named(&corev1.Namespace{}, "c"), original), ""),
	} {
		t.Run(name, test)
	}
}

const validRecord = `{"namespace":"ns","name":"a","uid":"uid-a","child":{"group":"","kind":"Secret","namespace":"far","name":"c"}}`

func TestAMalformedOrForgedRecordClaimsNothing(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	wantWoken(t, relation, nil, withRecord(secret("far/c"), "uid-a", validRecord), "ns/a")

	edited := func(old, replacement string) string { return strings.Replace(validRecord, old, replacement, 1) }
	for name, annotation := range map[string]string{
		"empty":             "",
		"not JSON":          "ns/a",
		"null":              "null",
		"a list":            "[" + validRecord + "]",
		"cut short":         validRecord[:len(validRecord)-1],
		"text after it":     validRecord + "x",
		"deeply nested":     strings.Repeat("[", 20000),
		"a number for name": edited(`"a"`, "1"),
		"no owner name":     edited(`"a"`, `""`),
		"no namespace":      edited(`"ns"`, `""`),
		"a slash":           edited(`"a"`, `"a/b"`),
		"another UID":       edited("uid-a", "uid-b"),
		"no child":          `{"namespace":"ns","name":"a","uid":"uid-a"}`,
		"no child name":     edited(`,"name":"c"`, ""),
		"another group":     edited(`"group":""`, `"group":"other"`),
		"names a bystander": edited(`"c"`, `"bystander"`),
	} {
		t.Run(name, noChild(relation, withRecord(secret("far/c"), "uid-a", annotation), ""))
	}

	labelOnly, annotationOnly := withRecord(secret("far/c"), "uid-a", ""), withRecord(secret("far/c"), "", validRecord)
	labelOnly.Annotations, annotationOnly.Labels = nil, nil
	t.Run("the label alone", noChild(relation, labelOnly, ""))
	t.Run("the annotation alone", noChild(relation, annotationOnly, ""))
	t.Run("in the owner's namespace", noChild(relation, withRecord(secret("ns/c"), "uid-a", edited(`"far"`, `"ns"`)), ""))
	t.Run("its name with a guessed UID", noChild(relation, withRecord(secret("far/c"), "guess", edited("uid-a", "guess")), "ns/a"))
	t.Run("its UID with another name", noChild(relation, withRecord(secret("far/c"), "uid-a", edited(`"a"`, `"b"`)), "ns/b"))
	t.Run("a relation without records", noChild(watches.WidgetOwnsConfigMap(), withRecord(configMap("far/c"), "uid-a", edited("Secret", "ConfigMap")), ""))
}

// Whatever a record says, it holds for one object at most.
func FuzzRecord(f *testing.F) {
	f.Add("uid-a", validRecord)
	f.Add("", `{"namespace":"ns","name":"a","child":{"kind":"Secret","namespace":"far","generateName":"c"}}`)
	f.Add("uid-a", `{"child":null}`)
	keysOf := watches.WidgetOwnsSecret().IndexFunc()
	f.Fuzz(func(t *testing.T, label, annotation string) {
		var keys []string
		for _, key := range []string{"far/c", "far/d", "further/c"} {
			child := withRecord(secret(key), label, annotation)
			before := copyOf(child)
			keys = append(keys, keysOf(child)...)
			if !reflect.DeepEqual(child, before) {
				t.Errorf("reading the record changed %s", key)
			}
		}
		if len(keys) > 1 {
			t.Errorf("one record gave the keys %q", keys)
		}
	})
}
