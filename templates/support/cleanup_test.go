package support_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	watches "github.com/predicategen/predicate-gen/templates/support"
	"github.com/predicategen/predicate-gen/templates/support/internal/testapi"
)

// writeLog notes each write that succeeds, and refuses one that lacks its preconditions.
type writeLog struct {
	client.Writer
	// before runs ahead of each write, and may fail it.
	before  func(client.Object) error
	entries []string
}

func (w *writeLog) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	options := (&client.DeleteOptions{}).ApplyOptions(opts)
	if p := options.Preconditions; p == nil || p.UID == nil || *p.UID != obj.GetUID() ||
		p.ResourceVersion == nil || *p.ResourceVersion != obj.GetResourceVersion() || options.PropagationPolicy == nil {
		return errors.New("a delete without preconditions or a propagation policy")
	}
	return w.write(string(*options.PropagationPolicy), obj, func() error { return w.Writer.Delete(ctx, obj, opts...) })
}

func (w *writeLog) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	if data, err := patch.Data(obj); err != nil || !strings.Contains(string(data), `"resourceVersion"`) {
		return errors.New("a patch without a precondition")
	}
	return w.write("Release", obj, func() error { return w.Writer.Patch(ctx, obj, patch, opts...) })
}

func (w *writeLog) write(verb string, obj client.Object, do func() error) error {
	if w.before != nil {
		if err := w.before(obj); err != nil {
			return err
		}
	}
	if err := do(); err != nil {
		return err
	}
	w.entries = append(w.entries, verb+" "+keyOf(obj))
	return nil
}

func (w *writeLog) String() string {
	slices.Sort(w.entries)
	return strings.Join(w.entries, ", ")
}

// outcome spells the result of a Cleanup.
func outcome(done bool, err error) string {
	switch {
	case err != nil && done:
		return "done in spite of an error"
	case err != nil:
		return "error: " + err.Error()
	case done:
		return "done"
	default:
		return "not done"
	}
}

// stored returns the object that c holds under obj's name, without the fields that a fake client sets.
func stored[T client.Object](t *testing.T, c client.Reader, obj T) T {
	t.Helper()
	fresh, err := scheme.New(kindOf(obj))
	must(t, err)
	current := fresh.(T)
	must(t, c.Get(ctx, client.ObjectKeyFromObject(obj), current))
	current.SetResourceVersion("")
	current.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return current
}

// secretsOf returns a child of owner in its namespace, and one beyond.
func secretsOf(owner *testapi.Widget) []client.Object {
	return []client.Object{owned(watches.WidgetOwnsSecret(), owner, secret("ns/near")), owned(watches.WidgetOwnsSecret(), owner, secret("far/far"))}
}

func TestCleanupAsksTheLiveOwner(t *testing.T) {
	const deleted, released = "Background far/far, Background ns/near", "Release far/far, Release ns/near"
	const refused, noUID = "error: refusing to clean up after Widget ns/a: ", "the object passed has no UID"
	a := func() *testapi.Widget { return widget("ns/a") }
	for name, test := range map[string]struct {
		passed, live    *testapi.Widget
		outcome, writes string
	}{
		"terminating":                   {terminating(a()), terminating(a()), "done", deleted},
		"terminating since it was read": {a(), terminating(a()), "done", deleted},
		"gone":                          {a(), nil, "done", deleted},
		"succeeded by a namesake":       {a(), withUID(a(), "later"), "done", deleted},
		"a predecessor of the parent":   {withUID(a(), "earlier"), a(), "done", ""},
		"alive":                         {a(), a(), refused + "it is not being deleted", ""},
		"terminating only in the copy":  {terminating(a()), a(), refused + "it is not being deleted", ""},
		"alive, passed without a UID":   {withUID(a(), ""), a(), refused + noUID, ""},
		"gone, passed without a UID":    {withUID(a(), ""), nil, "error: cannot tell the children of Widget ns/a: " + noUID, ""},
		"passed without a namespace":    {widget("a"), a(), "error: the Widget needs its name and namespace", ""},
		"orphaning":                     {a(), terminating(a(), "orphan"), "done", released},
		"orphaning when it was read":    {terminating(a(), "orphan"), terminating(a()), "done", released},
	} {
		t.Run(name, func(t *testing.T) {
			objects := secretsOf(a())
			if test.live != nil {
				objects = append(objects, test.live)
			}
			c := fakeCluster(objects...).Build()
			writes := &writeLog{Writer: c}
			want(t, "outcome", outcome(watches.WidgetOwnsSecret().Cleanup(ctx, c, writes, test.passed)), test.outcome)
			want(t, "writes", writes.String(), test.writes)
		})
	}
}

func TestCleanupNeedsProofThatTheOwnerIsGone(t *testing.T) {
	widgets := schema.GroupResource{Group: "example.com", Resource: "widgets"}
	for name, failure := range map[string]error{
		"forbidden":             apierrors.NewForbidden(widgets, "a", errors.New("no role")),
		"a timeout":             context.DeadlineExceeded,
		"a 404 page":            apierrors.NewGenericServerResponse(http.StatusNotFound, "GET", widgets, "a", "404 page not found", 0, true),
		"an unserved resource":  apierrors.NewGenericServerResponse(http.StatusNotFound, "GET", schema.GroupResource{}, "", "", 0, false),
		"something else is not": apierrors.NewNotFound(schema.GroupResource{Resource: "services"}, "conversion-webhook"),
	} {
		t.Run(name, func(t *testing.T) {
			c := fakeCluster(secretsOf(widget("ns/a"))...).WithInterceptorFuncs(interceptor.Funcs{
				Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
					return failure
				},
			}).Build()
			writes := &writeLog{Writer: c}
			want(t, "outcome", outcome(watches.WidgetOwnsSecret().Cleanup(ctx, c, writes, widget("ns/a"))), "error: reading Widget ns/a: "+failure.Error())
			want(t, "writes", writes.String(), "")
		})
	}
}

// sweep returns a test of one Cleanup after owner is gone. left is nil unless the child should be released.
func sweep[O, C client.Object](relation watches.Ownership[O, C], owner O, child C, result, write string, left client.Object) func(*testing.T) {
	return func(t *testing.T) {
		c := fakeCluster(child).Build()
		writes := &writeLog{Writer: c}
		want(t, "outcome", outcome(relation.Cleanup(ctx, c, writes, owner)), result)
		want(t, "writes", writes.String(), write)
		if left != nil {
			wantSame(t, stored(t, c, child), left)
		}
	}
}

func TestCleanupOfOneChild(t *testing.T) {
	secrets, shared, namespaces := watches.WidgetOwnsSecret(), watches.WidgetOwnsSharedConfigMap(), watches.WidgetOwnsNamespace()
	a, b, fleet := widget("ns/a"), widget("ns/b"), named(&testapi.Fleet{}, "fleet")
	space := func(name string) *corev1.Namespace { return named(&corev1.Namespace{}, name) }
	recorded := owned(secrets, widget("far/b"), secret("ns/c"))
	recordedAndOwned := inheriting(secret("ns/c", controlledBy(a)), recorded)
	for name, test := range map[string]func(*testing.T){
		"cluster-scoped":         sweep(namespaces, a, owned(namespaces, a, space("team")), "done", "Background team", nil),
		"of a cluster's owner":   sweep(watches.FleetOwnsPod(), fleet, pod("any/p", controlledBy(fleet)), "done", "Background any/p", nil),
		"its last owner":         sweep(shared, a, configMap("ns/c", sharedBy(a)), "done", "Background ns/c", nil),
		"held by a finalizer":    sweep(secrets, a, withFinalizers(secret("ns/c", controlledBy(a)), "example.com/hold"), "not done", "Background ns/c", nil),
		"terminating already":    sweep(secrets, a, terminating(secret("ns/c", controlledBy(a))), "not done", "", nil),
		"orphans its own":        sweep(secrets, a, withFinalizers(secret("ns/c", controlledBy(a)), "orphan"), "not done", "Orphan ns/c", nil),
		"another's":              sweep(secrets, a, secret("ns/c", controlledBy(b)), "done", "", nil),
		"a namesake's":           sweep(secrets, a, secret("far/c", controlledBy(a)), "done", "", nil),
		"not controlled":         sweep(secrets, a, secret("ns/c", sharedBy(a)), "done", "", nil),
		"has another owner":      sweep(secrets, a, secret("ns/c", controlledBy(a), sharedBy(b)), "done", "Release ns/c", secret("ns/c", sharedBy(b))),
		"has a controller":       sweep(shared, a, configMap("ns/c", sharedBy(a), controlledBy(fleet)), "done", "Release ns/c", configMap("ns/c", controlledBy(fleet))),
		"recorded, and shared":   sweep(secrets, a, owned(secrets, a, secret("far/c", sharedBy(fleet))), "done", "Release far/c", secret("far/c", sharedBy(fleet))),
		"has a recorded owner":   sweep(secrets, a, recordedAndOwned, "done", "Release ns/c", recorded),
		"the owner's namespace":  sweep(namespaces, a, owned(namespaces, a, space("ns")), "done", "Release ns", space("ns")),
		"a chain is turned away": sweep(watches.WidgetOwnsPod(), a, pod("ns/p"), "error: Cleanup: a Widget owns a Pod only through a Deployment; use the +kube:owns relation that has type Deployment and no via", "", nil),
	} {
		t.Run(name, test)
	}
	itself := terminating(widget("ns/a", controlledBy(a)))
	t.Run("the owner itself", sweep(watches.WidgetOwnsWidget(), itself, itself, "done", "Release ns/a", terminating(widget("ns/a"))))
}

func TestAChildThatIsReparentedMeanwhileSurvives(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	for _, key := range []string{"ns/c", "far/c"} {
		c := fakeCluster(owned(relation, widget("ns/a"), secret(key))).Build()
		adopted := owned(relation, widget("ns/b"), secret(key))
		writes := &writeLog{Writer: c, before: func(client.Object) error { return c.Update(ctx, copyOf(adopted)) }}
		want(t, "first call", outcome(relation.Cleanup(ctx, c, writes, widget("ns/a"))), "not done")
		want(t, "second call", outcome(relation.Cleanup(ctx, c, writes, widget("ns/a"))), "done")
		want(t, "writes", writes.String(), "")
		wantSame(t, stored(t, c, adopted), adopted)
	}
}

func TestCleanupGoesOnAfterTrouble(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), widget("ns/a")
	for name, test := range map[string]struct {
		trouble         func(c client.Client, child client.Object, cancel func()) error
		outcome, writes string
	}{
		"a refused delete": {
			func(client.Client, client.Object, func()) error { return errors.New("denied") },
			"error: Secret ns/near: denied", "Background far/far",
		},
		"a cancelled context": {
			func(_ client.Client, _ client.Object, cancel func()) error { cancel(); return nil },
			"error: context canceled", "Background ns/near",
		},
		"a child that went meanwhile": {
			func(c client.Client, child client.Object, _ func()) error { return c.Delete(ctx, child) },
			"done", "Background far/far",
		},
		"a child that came meanwhile": {
			func(c client.Client, _ client.Object, _ func()) error {
				return c.Create(ctx, secret("ns/late", controlledBy(owner)))
			},
			"not done", "Background far/far, Background ns/near",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := fakeCluster(secretsOf(owner)...).Build()
			first, cancel := context.WithCancel(ctx)
			defer cancel()
			writes := &writeLog{Writer: c}
			writes.before = func(child client.Object) error {
				writes.before = nil
				return test.trouble(c, child, cancel)
			}
			want(t, "first call", outcome(relation.Cleanup(first, c, writes, owner)), test.outcome)
			want(t, "writes", writes.String(), test.writes)
			want(t, "second call", outcome(relation.Cleanup(ctx, c, writes, owner)), "done")
			var left corev1.SecretList
			must(t, c.List(ctx, &left))
			want(t, "Secrets left", len(left.Items), 0)
		})
	}
}

// pagedReader lists as the API server does: at most Limit objects, and a token for the rest.
type pagedReader struct {
	client.Reader
	// token replaces the token of each page, if it is set.
	token func(next string) string
	// expired fails every page but the first.
	expired bool
	largest int
}

func (r *pagedReader) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	if r.expired && options.Continue != "" {
		return apierrors.NewResourceExpired("the token is too old")
	}
	if err := r.Reader.List(ctx, list, &client.ListOptions{Namespace: options.Namespace, LabelSelector: options.LabelSelector}); err != nil {
		return err
	}
	page := list.(*metav1.PartialObjectMetadataList)
	slices.SortFunc(page.Items, func(a, b metav1.PartialObjectMetadata) int { return strings.Compare(keyOf(&a), keyOf(&b)) })
	page.Items = slices.DeleteFunc(page.Items, func(s metav1.PartialObjectMetadata) bool {
		return keyOf(&s) <= options.Continue || options.FieldSelector != nil && !options.FieldSelector.Matches(fields.Set{"metadata.name": s.Name})
	})
	if limit := int(options.Limit); limit > 0 && len(page.Items) > limit {
		page.Items = page.Items[:limit]
		page.Continue = keyOf(&page.Items[limit-1])
	}
	if r.token != nil {
		page.Continue = r.token(page.Continue)
	}
	r.largest = max(r.largest, len(page.Items))
	return nil
}

func TestLongListsArePaged(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), widget("ns/a")
	// The children come last, behind a full page of strangers and one of copies.
	original := owned(relation, owner, secret("far/z"))
	objects := []client.Object{original, owned(relation, owner, secret("ns/z"))}
	for i := range 501 {
		objects = append(objects, secret(fmt.Sprint("ns/other-", i)), inheriting(secret(fmt.Sprint("far/copy-", i)), original))
	}
	start := func(live *pagedReader) (*pagedReader, *writeLog) {
		c := fakeCluster(objects...).Build()
		live.Reader = c
		return live, &writeLog{Writer: c}
	}

	t.Run("Cleanup", func(t *testing.T) {
		live, writes := start(&pagedReader{expired: true})
		want(t, "with an expired token", outcome(relation.Cleanup(ctx, live, writes, owner)), "error: listing Secret: the token is too old")
		live.expired = false
		want(t, "outcome", outcome(relation.Cleanup(ctx, live, writes, owner)), "done")
		want(t, "writes", writes.String(), "Background far/z, Background ns/z")
		want(t, "largest page", live.largest, 500)
	})
	t.Run("Release", func(t *testing.T) {
		live, writes := start(&pagedReader{})
		must(t, relation.Release(ctx, live, writes, owner))
		want(t, "writes", writes.String(), "Release far/z, Release ns/z")
		want(t, "largest page", live.largest, 500)
	})
	t.Run("a reader that stops at the limit without a token", func(t *testing.T) {
		live, writes := start(&pagedReader{token: func(string) string { return "" }})
		must(t, relation.Release(ctx, live, writes, owner))
		want(t, "writes", writes.String(), "Release far/z, Release ns/z")
	})
}

func TestACacheIsNoLiveReader(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), widget("ns/a")
	c := fakeCluster(secretsOf(owner)...).Build()
	cachedClient := &pagedReader{Reader: c, token: func(string) string { return "continue-not-supported" }}
	for _, live := range []client.Reader{newAPIServer(t, secretsOf(owner)...).startCache(t), cachedClient} {
		writes := &writeLog{Writer: c}
		_, err := relation.Cleanup(ctx, live, writes, owner)
		wantError(t, err, "mgr.GetAPIReader()")
		wantError(t, relation.Release(ctx, live, writes, owner), "mgr.GetAPIReader()")
		want(t, "writes", writes.String(), "")
	}
}

func TestReleaseTakesOffOnlyTheOwner(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), widget("ns/a")
	plain := func(key string, refs ...metav1.OwnerReference) *corev1.Secret {
		child := secret(key, refs...)
		child.Labels, child.Annotations, child.Data = map[string]string{"app": "web"}, map[string]string{"note": "x"}, map[string][]byte{"k": {1}}
		return child
	}
	near, far := plain("ns/near", sharedBy(widget("ns/b"))), plain("far/far")
	stranger := owned(relation, withUID(widget("ns/a"), "earlier"), plain("far/stranger"))
	c := fakeCluster(owner, stranger, owned(relation, owner, copyOf(near)), owned(relation, owner, copyOf(far))).Build()
	writes := &writeLog{Writer: c}
	for range 2 {
		must(t, relation.Release(ctx, c, writes, owner))
	}
	want(t, "writes", writes.String(), "Release far/far, Release ns/near")
	for _, child := range []*corev1.Secret{near, far, stranger} {
		wantSame(t, stored(t, c, child), child)
	}
}

func TestReleaseRetriesAConflict(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), widget("ns/a")
	c := fakeCluster(secret("ns/c", controlledBy(owner))).Build()
	edited := secret("ns/c", controlledBy(owner), sharedBy(widget("ns/b")))
	edits := 1000
	writes := &writeLog{Writer: c, before: func(client.Object) error {
		if edits--; edits < 0 {
			return nil
		}
		return c.Update(ctx, copyOf(edited))
	}}
	wantError(t, relation.Release(ctx, c, writes, owner), "call Release again")
	edits = 1
	must(t, relation.Release(ctx, c, writes, owner))
	wantSame(t, stored(t, c, edited), secret("ns/c", sharedBy(widget("ns/b"))))
}

func TestReleaseRefuses(t *testing.T) {
	c := fakeCluster(secretsOf(widget("ns/a"))[1]).Build()
	wantError(t, watches.WidgetOwnsPod().Release(ctx, c, c, widget("ns/a")), "type Deployment and no via")
	wantError(t, watches.WidgetOwnsSecret().Release(ctx, c, c, withUID(widget("ns/a"), "")), "has no UID")
}
