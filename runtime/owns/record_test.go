package owns_test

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

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
)

func withRecord[T client.Object](obj T, label, annotation string) T {
	obj.SetLabels(map[string]string{RecordLabel: label})
	obj.SetAnnotations(map[string]string{RecordAnnotation: annotation})
	return obj
}

func generated(key, prefix string) *corev1.Secret {
	child := Secret(key)
	child.GenerateName = prefix
	return child
}

// pinned returns a test that SetOwner writes exactly this record, and that it reads back.
func pinned[C client.Object](relation watches.Ownership[*testapi.Widget, C], child C, annotation string) func(*testing.T) {
	return func(t *testing.T) {
		const uid = "0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21"
		stored := CopyOf(child)
		stored.SetLabels(map[string]string{"example.com/widget-owner-uid": uid})
		stored.SetAnnotations(map[string]string{"example.com/widget-owner": annotation})
		WantSame(t, Owned(relation, WithUID(Widget("shop/web"), uid), child), stored)
		wantWoken(t, relation, nil, stored, "shop/web")
	}
}

// Records are stored in users' clusters. These values must never change.
func TestTheRecordsFormat(t *testing.T) {
	t.Run("another namespace", pinned(watches.WidgetOwnsDeployment(), Deployment("edge/proxy"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"apps","kind":"Deployment","namespace":"edge","name":"proxy"}}`))
	t.Run("cluster-scoped", pinned(watches.WidgetOwnsNamespace(), Named(&corev1.Namespace{}, "edge"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"","kind":"Namespace","name":"edge"}}`))
	t.Run("generateName", pinned(watches.WidgetOwnsSecret(), generated("edge/", "tls-"),
		`{"namespace":"shop","name":"web","uid":"0b8f2f0e-6a3c-4c59-9d57-3f1e5a7c9b21","child":{"group":"","kind":"Secret","namespace":"edge","generateName":"tls-"}}`))
}

func TestARecordWithUnknownFieldsIsRead(t *testing.T) {
	child := withRecord(Secret("far/c"), "uid-a", `{"later":1, "child":{"name":"c","namespace":"far","kind":"Secret"}, "uid":"uid-a","name":"a","namespace":"ns"}`)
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
		written := Owned(relation, Widget("ns/a"), generated("far/", test.prefix))
		wantWoken(t, relation, nil, Inheriting(generated("far/"+test.name, test.storedPrefix), written), test.woken)
	}
}

func TestLongOwnerNames(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	builder := FakeCluster().WithIndex(&corev1.Secret{}, relation.IndexName(), relation.IndexFunc())
	children := map[string]*testapi.Widget{}
	for _, last := range []string{"a", "b"} {
		owner := WithUID(Widget("ns/"+strings.Repeat("x", 252)+last), types.UID(last))
		child := Owned(relation, owner, Secret("far/"+last))
		Must(t, apivalidation.ValidateObjectMeta(&child.ObjectMeta, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")).ToAggregate())
		wantWoken(t, relation, nil, child, KeyOf(owner))
		builder.WithObjects(child)
		children[KeyOf(child)] = owner
	}
	reader := builder.Build()
	for key, owner := range children {
		Want(t, "children", Listed(relation.ListByName(ctx, reader, client.ObjectKeyFromObject(owner))), key)
	}
}

// noChild returns a test that obj wakes woken, is not listed for Widget ns/a, and is left alone when that is gone.
func noChild[C client.Object](relation watches.Ownership[*testapi.Widget, C], obj C, woken string) func(*testing.T) {
	return func(t *testing.T) {
		wantWoken(t, relation, nil, obj, woken)
		c := FakeCluster(obj).WithIndex(obj, relation.IndexName(), relation.IndexFunc()).Build()
		Want(t, "listed", Listed(relation.List(ctx, c, Widget("ns/a"))), "")

		writes := &writeLog{Writer: c}
		done, err := relation.Cleanup(ctx, c, writes, Widget("ns/a"))
		Must(t, err)
		Must(t, relation.Release(ctx, c, writes, Widget("ns/a")))
		Want(t, "done", done, true)
		Want(t, "writes", writes.String(), "")
	}
}

func TestACopiedRecordClaimsNothing(t *testing.T) {
	secrets := watches.WidgetOwnsSecret()
	original, top := Owned(secrets, Widget("ns/a"), Secret("far/c")), Owned(watches.WidgetOwnsDeployment(), Widget("ns/a"), Deployment("far/c"))
	for name, test := range map[string]func(*testing.T){
		"inherited by a ReplicaSet":    noChild(watches.WidgetOwnsReplicaSet(), Inheriting(ReplicaSet("far/c-1", ControlledBy(top)), top), ""),
		"another kind of its name":     noChild(watches.WidgetOwnsReplicaSet(), Inheriting(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: "far", Name: "c"}}, top), ""),
		"replicated to a namespace":    noChild(secrets, Inheriting(Secret("further/c"), original), ""),
		"replicated beside the owner":  noChild(secrets, Inheriting(Secret("ns/c"), original), ""),
		"cloned under another name":    noChild(secrets, Inheriting(Secret("far/clone"), original), ""),
		"on a cluster-scoped namesake": noChild(watches.WidgetOwnsNamespace(), Inheriting(Named(&corev1.Namespace{}, "c"), original), ""),
	} {
		t.Run(name, test)
	}
}

const validRecord = `{"namespace":"ns","name":"a","uid":"uid-a","child":{"group":"","kind":"Secret","namespace":"far","name":"c"}}`

func TestAMalformedOrForgedRecordClaimsNothing(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	wantWoken(t, relation, nil, withRecord(Secret("far/c"), "uid-a", validRecord), "ns/a")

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
		t.Run(name, noChild(relation, withRecord(Secret("far/c"), "uid-a", annotation), ""))
	}

	labelOnly, annotationOnly := withRecord(Secret("far/c"), "uid-a", ""), withRecord(Secret("far/c"), "", validRecord)
	labelOnly.Annotations, annotationOnly.Labels = nil, nil
	t.Run("the label alone", noChild(relation, labelOnly, ""))
	t.Run("the annotation alone", noChild(relation, annotationOnly, ""))
	t.Run("in the owner's namespace", noChild(relation, withRecord(Secret("ns/c"), "uid-a", edited(`"far"`, `"ns"`)), ""))
	t.Run("its name with a guessed UID", noChild(relation, withRecord(Secret("far/c"), "guess", edited("uid-a", "guess")), "ns/a"))
	t.Run("its UID with another name", noChild(relation, withRecord(Secret("far/c"), "uid-a", edited(`"a"`, `"b"`)), "ns/b"))
	t.Run("a relation without records", noChild(watches.WidgetOwnsConfigMap(), withRecord(ConfigMap("far/c"), "uid-a", edited("Secret", "ConfigMap")), ""))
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
			child := withRecord(Secret(key), label, annotation)
			before := CopyOf(child)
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
