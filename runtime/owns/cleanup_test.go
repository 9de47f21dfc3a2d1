package owns_test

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

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi"
	"github.com/predicategen/predicate-gen/runtime/internal/testapi/watches"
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
	w.entries = append(w.entries, verb+" "+KeyOf(obj))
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
	fresh, err := Scheme.New(KindOf(obj))
	Must(t, err)
	current := fresh.(T)
	Must(t, c.Get(ctx, client.ObjectKeyFromObject(obj), current))
	current.SetResourceVersion("")
	current.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
	return current
}

// secretsOf returns a child of owner in its namespace, and one beyond.
func secretsOf(owner *testapi.Widget) []client.Object {
	return []client.Object{Owned(watches.WidgetOwnsSecret(), owner, Secret("ns/near")), Owned(watches.WidgetOwnsSecret(), owner, Secret("far/far"))}
}

func TestCleanupAsksTheLiveOwner(t *testing.T) {
	const deleted, released = "Background far/far, Background ns/near", "Release far/far, Release ns/near"
	const refused, noUID = "error: refusing to clean up after Widget ns/a: ", "the object passed has no UID"
	a := func() *testapi.Widget { return Widget("ns/a") }
	for name, test := range map[string]struct {
		passed, live    *testapi.Widget
		outcome, writes string
	}{
		"terminating":                   {Terminating(a()), Terminating(a()), "done", deleted},
		"terminating since it was read": {a(), Terminating(a()), "done", deleted},
		"gone":                          {a(), nil, "done", deleted},
		"succeeded by a namesake":       {a(), WithUID(a(), "later"), "done", deleted},
		"a predecessor of the parent":   {WithUID(a(), "earlier"), a(), "done", ""},
		"alive":                         {a(), a(), refused + "it is not being deleted", ""},
		"terminating only in the copy":  {Terminating(a()), a(), refused + "it is not being deleted", ""},
		"alive, passed without a UID":   {WithUID(a(), ""), a(), refused + noUID, ""},
		"gone, passed without a UID":    {WithUID(a(), ""), nil, "error: cannot tell the children of Widget ns/a: " + noUID, ""},
		"passed without a namespace":    {Widget("a"), a(), "error: the Widget needs its name and namespace", ""},
		"orphaning":                     {a(), Terminating(a(), "orphan"), "done", released},
		"orphaning when it was read":    {Terminating(a(), "orphan"), Terminating(a()), "done", released},
	} {
		t.Run(name, func(t *testing.T) {
			objects := secretsOf(a())
			if test.live != nil {
				objects = append(objects, test.live)
			}
			c := FakeCluster(objects...).Build()
			writes := &writeLog{Writer: c}
			Want(t, "outcome", outcome(watches.WidgetOwnsSecret().Cleanup(ctx, c, writes, test.passed)), test.outcome)
			Want(t, "writes", writes.String(), test.writes)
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
			c := FakeCluster(secretsOf(Widget("ns/a"))...).WithInterceptorFuncs(interceptor.Funcs{
				Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
					return failure
				},
			}).Build()
			writes := &writeLog{Writer: c}
			Want(t, "outcome", outcome(watches.WidgetOwnsSecret().Cleanup(ctx, c, writes, Widget("ns/a"))), "error: reading Widget ns/a: "+failure.Error())
			Want(t, "writes", writes.String(), "")
		})
	}
}

// sweep returns a test of one Cleanup after owner is gone. left is nil unless the child should be released.
func sweep[O, C client.Object](relation watches.Ownership[O, C], owner O, child C, result, write string, left client.Object) func(*testing.T) {
	return func(t *testing.T) {
		c := FakeCluster(child).Build()
		writes := &writeLog{Writer: c}
		Want(t, "outcome", outcome(relation.Cleanup(ctx, c, writes, owner)), result)
		Want(t, "writes", writes.String(), write)
		if left != nil {
			WantSame(t, stored(t, c, child), left)
		}
	}
}

func TestCleanupOfOneChild(t *testing.T) {
	secrets, shared, namespaces := watches.WidgetOwnsSecret(), watches.WidgetOwnsSharedConfigMap(), watches.WidgetOwnsNamespace()
	a, b, fleet := Widget("ns/a"), Widget("ns/b"), Named(&testapi.Fleet{}, "fleet")
	space := func(name string) *corev1.Namespace { return Named(&corev1.Namespace{}, name) }
	recorded := Owned(secrets, Widget("far/b"), Secret("ns/c"))
	recordedAndOwned := Inheriting(Secret("ns/c", ControlledBy(a)), recorded)
	for name, test := range map[string]func(*testing.T){
		"cluster-scoped":         sweep(namespaces, a, Owned(namespaces, a, space("team")), "done", "Background team", nil),
		"of a cluster's owner":   sweep(watches.FleetOwnsPod(), fleet, Pod("any/p", ControlledBy(fleet)), "done", "Background any/p", nil),
		"its last owner":         sweep(shared, a, ConfigMap("ns/c", SharedBy(a)), "done", "Background ns/c", nil),
		"held by a finalizer":    sweep(secrets, a, WithFinalizers(Secret("ns/c", ControlledBy(a)), "example.com/hold"), "not done", "Background ns/c", nil),
		"terminating already":    sweep(secrets, a, Terminating(Secret("ns/c", ControlledBy(a))), "not done", "", nil),
		"orphans its own":        sweep(secrets, a, WithFinalizers(Secret("ns/c", ControlledBy(a)), "orphan"), "not done", "Orphan ns/c", nil),
		"another's":              sweep(secrets, a, Secret("ns/c", ControlledBy(b)), "done", "", nil),
		"a namesake's":           sweep(secrets, a, Secret("far/c", ControlledBy(a)), "done", "", nil),
		"not controlled":         sweep(secrets, a, Secret("ns/c", SharedBy(a)), "done", "", nil),
		"has another owner":      sweep(secrets, a, Secret("ns/c", ControlledBy(a), SharedBy(b)), "done", "Release ns/c", Secret("ns/c", SharedBy(b))),
		"has a controller":       sweep(shared, a, ConfigMap("ns/c", SharedBy(a), ControlledBy(fleet)), "done", "Release ns/c", ConfigMap("ns/c", ControlledBy(fleet))),
		"recorded, and shared":   sweep(secrets, a, Owned(secrets, a, Secret("far/c", SharedBy(fleet))), "done", "Release far/c", Secret("far/c", SharedBy(fleet))),
		"has a recorded owner":   sweep(secrets, a, recordedAndOwned, "done", "Release ns/c", recorded),
		"the owner's namespace":  sweep(namespaces, a, Owned(namespaces, a, space("ns")), "done", "Release ns", space("ns")),
		"a chain is turned away": sweep(watches.WidgetOwnsPod(), a, Pod("ns/p"), "error: Cleanup: a Widget owns a Pod only through a Deployment; use the +kube:owns relation that has type Deployment and no via", "", nil),
	} {
		t.Run(name, test)
	}
	itself := Terminating(Widget("ns/a", ControlledBy(a)))
	t.Run("the owner itself", sweep(watches.WidgetOwnsWidget(), itself, itself, "done", "Release ns/a", Terminating(Widget("ns/a"))))
}

func TestAChildThatIsReparentedMeanwhileSurvives(t *testing.T) {
	relation := watches.WidgetOwnsSecret()
	for _, key := range []string{"ns/c", "far/c"} {
		c := FakeCluster(Owned(relation, Widget("ns/a"), Secret(key))).Build()
		adopted := Owned(relation, Widget("ns/b"), Secret(key))
		writes := &writeLog{Writer: c, before: func(client.Object) error { return c.Update(ctx, CopyOf(adopted)) }}
		Want(t, "first call", outcome(relation.Cleanup(ctx, c, writes, Widget("ns/a"))), "not done")
		Want(t, "second call", outcome(relation.Cleanup(ctx, c, writes, Widget("ns/a"))), "done")
		Want(t, "writes", writes.String(), "")
		WantSame(t, stored(t, c, adopted), adopted)
	}
}

func TestCleanupGoesOnAfterTrouble(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Widget("ns/a")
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
				return c.Create(ctx, Secret("ns/late", ControlledBy(owner)))
			},
			"not done", "Background far/far, Background ns/near",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := FakeCluster(secretsOf(owner)...).Build()
			first, cancel := context.WithCancel(ctx)
			defer cancel()
			writes := &writeLog{Writer: c}
			writes.before = func(child client.Object) error {
				writes.before = nil
				return test.trouble(c, child, cancel)
			}
			Want(t, "first call", outcome(relation.Cleanup(first, c, writes, owner)), test.outcome)
			Want(t, "writes", writes.String(), test.writes)
			Want(t, "second call", outcome(relation.Cleanup(ctx, c, writes, owner)), "done")
			var left corev1.SecretList
			Must(t, c.List(ctx, &left))
			Want(t, "Secrets left", len(left.Items), 0)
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
	slices.SortFunc(page.Items, func(a, b metav1.PartialObjectMetadata) int { return strings.Compare(KeyOf(&a), KeyOf(&b)) })
	page.Items = slices.DeleteFunc(page.Items, func(s metav1.PartialObjectMetadata) bool {
		return KeyOf(&s) <= options.Continue || options.FieldSelector != nil && !options.FieldSelector.Matches(fields.Set{"metadata.name": s.Name})
	})
	if limit := int(options.Limit); limit > 0 && len(page.Items) > limit {
		page.Items = page.Items[:limit]
		page.Continue = KeyOf(&page.Items[limit-1])
	}
	if r.token != nil {
		page.Continue = r.token(page.Continue)
	}
	r.largest = max(r.largest, len(page.Items))
	return nil
}

func TestLongListsArePaged(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Widget("ns/a")
	// The children come last, behind a full page of strangers and one of copies.
	original := Owned(relation, owner, Secret("far/z"))
	objects := []client.Object{original, Owned(relation, owner, Secret("ns/z"))}
	for i := range 501 {
		objects = append(objects, Secret(fmt.Sprint("ns/other-", i)), Inheriting(Secret(fmt.Sprint("far/copy-", i)), original))
	}
	start := func(live *pagedReader) (*pagedReader, *writeLog) {
		c := FakeCluster(objects...).Build()
		live.Reader = c
		return live, &writeLog{Writer: c}
	}

	t.Run("Cleanup", func(t *testing.T) {
		live, writes := start(&pagedReader{expired: true})
		Want(t, "with an expired token", outcome(relation.Cleanup(ctx, live, writes, owner)), "error: listing Secret: the token is too old")
		live.expired = false
		Want(t, "outcome", outcome(relation.Cleanup(ctx, live, writes, owner)), "done")
		Want(t, "writes", writes.String(), "Background far/z, Background ns/z")
		Want(t, "largest page", live.largest, 500)
	})
	t.Run("Release", func(t *testing.T) {
		live, writes := start(&pagedReader{})
		Must(t, relation.Release(ctx, live, writes, owner))
		Want(t, "writes", writes.String(), "Release far/z, Release ns/z")
		Want(t, "largest page", live.largest, 500)
	})
	t.Run("a reader that stops at the limit without a token", func(t *testing.T) {
		live, writes := start(&pagedReader{token: func(string) string { return "" }})
		Must(t, relation.Release(ctx, live, writes, owner))
		Want(t, "writes", writes.String(), "Release far/z, Release ns/z")
	})
}

func TestACacheIsNoLiveReader(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Widget("ns/a")
	c := FakeCluster(secretsOf(owner)...).Build()
	cachedClient := &pagedReader{Reader: c, token: func(string) string { return "continue-not-supported" }}
	for _, live := range []client.Reader{NewAPIServer(t, secretsOf(owner)...).StartCache(t), cachedClient} {
		writes := &writeLog{Writer: c}
		_, err := relation.Cleanup(ctx, live, writes, owner)
		WantError(t, err, "mgr.GetAPIReader()")
		WantError(t, relation.Release(ctx, live, writes, owner), "mgr.GetAPIReader()")
		Want(t, "writes", writes.String(), "")
	}
}

func TestReleaseTakesOffOnlyTheOwner(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Widget("ns/a")
	plain := func(key string, refs ...metav1.OwnerReference) *corev1.Secret {
		child := Secret(key, refs...)
		child.Labels, child.Annotations, child.Data = map[string]string{"app": "web"}, map[string]string{"note": "x"}, map[string][]byte{"k": {1}}
		return child
	}
	near, far := plain("ns/near", SharedBy(Widget("ns/b"))), plain("far/far")
	stranger := Owned(relation, WithUID(Widget("ns/a"), "earlier"), plain("far/stranger"))
	c := FakeCluster(owner, stranger, Owned(relation, owner, CopyOf(near)), Owned(relation, owner, CopyOf(far))).Build()
	writes := &writeLog{Writer: c}
	for range 2 {
		Must(t, relation.Release(ctx, c, writes, owner))
	}
	Want(t, "writes", writes.String(), "Release far/far, Release ns/near")
	for _, child := range []*corev1.Secret{near, far, stranger} {
		WantSame(t, stored(t, c, child), child)
	}
}

func TestReleaseRetriesAConflict(t *testing.T) {
	relation, owner := watches.WidgetOwnsSecret(), Widget("ns/a")
	c := FakeCluster(Secret("ns/c", ControlledBy(owner))).Build()
	edited := Secret("ns/c", ControlledBy(owner), SharedBy(Widget("ns/b")))
	edits := 1000
	writes := &writeLog{Writer: c, before: func(client.Object) error {
		if edits--; edits < 0 {
			return nil
		}
		return c.Update(ctx, CopyOf(edited))
	}}
	WantError(t, relation.Release(ctx, c, writes, owner), "call Release again")
	edits = 1
	Must(t, relation.Release(ctx, c, writes, owner))
	WantSame(t, stored(t, c, edited), Secret("ns/c", SharedBy(Widget("ns/b"))))
}

func TestReleaseRefuses(t *testing.T) {
	c := FakeCluster(secretsOf(Widget("ns/a"))[1]).Build()
	WantError(t, watches.WidgetOwnsPod().Release(ctx, c, c, Widget("ns/a")), "type Deployment and no via")
	WantError(t, watches.WidgetOwnsSecret().Release(ctx, c, c, WithUID(Widget("ns/a"), "")), "has no UID")
}
