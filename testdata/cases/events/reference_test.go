package events_test

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

func spell(keys []types.NamespacedName) (words []string) {
	for _, key := range keys {
		words = append(words, key.String())
	}
	return words
}

func TestTargets(t *testing.T) {
	const backends = `{"rules":[{},{"backendRefs":[{"name":"a"},{"name":"b","namespace":"far","kind":"Service","group":""}]},{"backendRefs":[
		{"name":"a"},{"name":"c","group":"other"},{"name":"d","kind":"Task"},{"name":"e","kind":"Task","group":"events.example.com"},{"name":"f","kind":""}]}]}`
	const parents = `{"parentRefs":[{"name":"a"},{"name":"b","kind":"Service"},{"name":"c","kind":"Service","group":""},{"name":"d","group":""},{"name":"e","namespace":""}]}`
	secret, object, coreObject := watches.RouteRefsSecret().Targets, watches.RouteRefsObject().Targets, watches.RouteRefsCoreObject().Targets
	typed, defaulted := watches.RouteRefsTyped().Targets, watches.RouteRefsDefaulted().Targets
	for _, test := range []struct {
		targets    func(*events.Route) []types.NamespacedName
		spec, want string
	}{
		{secret, `{"tlsSecret":"a"}`, "ns/a"},
		{secret, `{"pullSecrets":[{"name":"b"},{},{"name":"a"}]}`, "ns/a ns/b"},
		{secret, `{"password":{"name":"a","key":"k"}}`, "ns/a"},
		{secret, `{"shared":{"x":null,"y":{"name":"a","namespace":"far"},"z":{"namespace":"far"}}}`, "far/a"},
		{secret, `{"tlsSecret":"a","password":{"name":"b"},"shared":{"x":{"name":"a"}}}`, "ns/a ns/b"},
		{watches.RouteRefsConfigMap().Targets, `{"settings":"a"}`, "ns/a"},
		{watches.RouteRefsLayer().Targets, `{"layers":{"x":["b",""],"y":["a"],"z":null}}`, "ns/a ns/b"},
		{watches.RouteRefsUntagged().Targets, `{"untagged":{"Namespace":"far","Name":"a"}}`, "far/a"},
		{watches.RouteRefsUntagged().Targets, `{"untagged":{"Name":"a"}}`, "system/a"},

		{typed, `{"typed":{"name":"a"}}`, "ns/a"},
		{typed, `{"typed":{"name":"a","kind":"Task","apiGroup":"events.example.com"}}`, "ns/a"},
		{typed, `{"typed":{"name":"a","kind":"Task","apiGroup":""}}`, "ns/a"},
		{typed, `{"typed":{"name":"a","kind":"Route"}}`, ""},
		{typed, `{"typed":{"name":"a","kind":"Task","apiGroup":"other"}}`, ""},
		{object, `{"object":{"name":"a","namespace":"far"}}`, "far/a"},
		{object, `{"object":{"name":"a","apiVersion":"events.example.com/v9"}}`, "ns/a"},
		{object, `{"object":{"name":"a","apiVersion":"v1"}}`, ""},
		{coreObject, `{"object":{"name":"a","apiVersion":"v1","kind":"Secret"}}`, "ns/a"},
		{coreObject, `{"object":{"name":"a","apiVersion":"other/v1","kind":"Secret"}}`, ""},
		{watches.RouteRefsIssuer().Targets, `{"object":{"name":"a","namespace":"far","kind":"Issuer"}}`, "/a"},

		{defaulted, `{"defaulted":{"name":"a"}}`, ""},
		{defaulted, `{"defaulted":{"name":"a","kind":"Task"}}`, "ns/a"},
		{defaulted, `{"defaulted":{"name":"a","kind":"Task","group":"other"}}`, ""},
		{watches.RouteRefsService().Targets, backends, "far/b ns/a ns/f"},
		{watches.RouteRefsBackend().Targets, backends, "ns/e"},
		// A group that is set to "" means the default, and also the core group, as in Gateway API.
		{watches.RouteRefsParent().Targets, parents, "ns/a ns/d ns/e"},
		{watches.RouteRefsParentService().Targets, parents, "ns/c"},
	} {
		route := decode[events.Route](t, `{"metadata":{"namespace":"ns"},"spec":`+test.spec+`}`)
		expectWords(t, test.spec, spell(test.targets(route)), test.want)
		expectWords(t, "no references", spell(append(test.targets(&events.Route{}), test.targets(nil)...)), "")
	}
}

func TestClusterScopedReferrer(t *testing.T) {
	issuer := &events.Issuer{ObjectMeta: named("", "leaf"), Key: corev1.SecretReference{Name: "a"}, Parent: "root"}
	secret := watches.IssuerRefsSecret()
	expectWords(t, "no namespace", spell(secret.Targets(issuer)), "")
	expectWords(t, "a cluster-scoped target", spell(watches.IssuerRefsIssuer().Targets(issuer)), "/root")

	issuer.Key.Namespace = "ns"
	reader := newFake(issuer).WithIndex(issuer, secret.IndexName(), secret.IndexFunc()).Build()
	expectWords(t, "woken", deliverUntyped(secret.Handler(reader), watches.EventCreate, nil, &corev1.Secret{ObjectMeta: named("ns", "a")}), "/leaf")
}

func TestTargetWakesExactlyItsReferrers(t *testing.T) {
	ref, issuers := watches.RouteRefsSecret(), watches.RouteRefsIssuer()
	reader := newFake(
		&events.Route{ObjectMeta: named("ns", "near"), Spec: events.RouteSpec{TLSSecret: "tls", PullSecrets: []corev1.LocalObjectReference{{Name: "tls"}}}},
		&events.Route{ObjectMeta: named("far", "across"), Spec: events.RouteSpec{Shared: map[string]*corev1.SecretReference{"": {Namespace: "ns", Name: "tls"}}}},
		&events.Route{ObjectMeta: named("far", "namesake"), Spec: events.RouteSpec{TLSSecret: "tls"}},
		&events.Route{ObjectMeta: named("ns", "other"), Spec: events.RouteSpec{TLSSecret: "other", Object: corev1.ObjectReference{Name: "root"}}},
	).WithIndex(&events.Route{}, ref.IndexName(), ref.IndexFunc()).WithIndex(&events.Route{}, issuers.IndexName(), issuers.IndexFunc()).Build()

	const want = "far/across ns/near"
	secret := &corev1.Secret{ObjectMeta: named("ns", "tls")}
	partial := &metav1.PartialObjectMetadata{ObjectMeta: secret.ObjectMeta}
	loose := decode[unstructured.Unstructured](t, `{"apiVersion":"v1","kind":"Secret","metadata":{"namespace":"ns","name":"tls"}}`)
	for _, kind := range allKinds {
		expectWords(t, "untyped", deliverUntyped(ref.Handler(reader), kind, secret.DeepCopy(), secret), want)
		expectWords(t, "typed", deliver(ref.TypedHandler(reader), kind, secret.DeepCopy(), secret), want)
		expectWords(t, "metadata only", deliverUntyped(ref.Handler(reader), kind, partial, partial), want)
		expectWords(t, "nil", deliverUntyped(ref.Handler(reader), kind, nil, nil), "")
		expectWords(t, "unstructured", deliverUntyped(ref.Handler(reader), kind, nil, loose), want)
	}

	routes, err := ref.Referrers(context.Background(), reader, types.NamespacedName{Namespace: "ns", Name: "tls"})
	expectEqual(t, "error", err, nil)
	expectWords(t, "referrers", keysOf(routes), want)
	routes, err = issuers.Referrers(context.Background(), reader, types.NamespacedName{Namespace: "ignored", Name: "root"})
	expectEqual(t, "error", err, nil)
	expectWords(t, "referrers of a cluster-scoped target", keysOf(routes), "ns/other")

	if _, err := ref.Referrers(context.Background(), newFake().Build(), types.NamespacedName{Name: "a"}); err == nil || !strings.Contains(err.Error(), "Register") {
		t.Errorf("without the index: got %v, want advice to register it", err)
	}
}

func TestReferrerWakesOldAndNewTargets(t *testing.T) {
	ref := watches.PodRefsTask()
	pod := func(task string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Labels: map[string]string{"example.com/task": task}}}
	}
	for _, test := range []struct {
		kind          watches.EventKind
		before, after *corev1.Pod
		want          string
	}{
		{watches.EventCreate, nil, pod("a"), "ns/a"},
		{watches.EventDelete, nil, pod("a"), "ns/a"},
		{watches.EventUpdate, pod("a"), pod("a"), "ns/a"},
		{watches.EventUpdate, pod("b"), pod("a"), "ns/a ns/b"},
		{watches.EventUpdate, pod("a"), &corev1.Pod{}, "ns/a"},
		{watches.EventUpdate, nil, pod(""), ""},
	} {
		expectWords(t, "untyped", deliverUntyped(ref.TargetHandler(), test.kind, test.before, test.after), test.want)
		expectWords(t, "typed", deliver(ref.TypedTargetHandler(), test.kind, test.before, test.after), test.want)
	}
	expectWords(t, "metadata only", deliverUntyped(ref.TargetHandler(), watches.EventCreate, nil, &metav1.PartialObjectMetadata{ObjectMeta: pod("a").ObjectMeta}), "ns/a")
	expectWords(t, "another type", deliverUntyped(ref.TargetHandler(), watches.EventCreate, nil, &corev1.Secret{ObjectMeta: pod("a").ObjectMeta}), "")
}

func TestTargetPredicates(t *testing.T) {
	secret := decode[corev1.Secret](t, `{"metadata":{"labels":{"a":""}},"type":"a","data":{"a":""}}`)
	expectWords(t, "what any marker watches", watches.RouteRefsSecret().Predicate().Changes(&corev1.Secret{}, secret), "data type")
	expectWords(t, "the default", watches.IssuerRefsSecret().Predicate().Changes(&corev1.Secret{}, secret), "data metadata.labels type")

	configMap := decode[corev1.ConfigMap](t, `{"metadata":{"annotations":{"a":""}},"data":{"a":""}}`)
	expectWords(t, "ignore", watches.RouteRefsLayer().Predicate().Changes(&corev1.ConfigMap{}, configMap), "data")

	before, after := &metav1.PartialObjectMetadata{}, &metav1.PartialObjectMetadata{}
	before.ResourceVersion, after.ResourceVersion = "1", "2"
	expectEqual(t, "an unseen write", askUntyped(watches.RouteRefsConfigMap().Predicate(), watches.EventUpdate, before, after), true)
}
