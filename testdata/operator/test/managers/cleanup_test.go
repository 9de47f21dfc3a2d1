package managers

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
)

func (s *site) childOf(owner *widgetv1.Widget) *corev1.ConfigMap {
	child := &corev1.ConfigMap{ObjectMeta: s.meta("child")}
	must(s, watches.WidgetOwnsConfigMap().SetOwner(owner, child))
	return create(s, child)
}

func TestCleanupRefusesTheManagersClient(t *testing.T) {
	t.Parallel()
	must(t, installWidgets())
	for name, uncached := range map[string][]client.Object{"the owner has left the selector": {&corev1.ConfigMap{}}, "the children are cached": {&widgetv1.Widget{}}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, kube.Config, func(_ *site, opts *manager.Options) {
				opts.Client.Cache = &client.CacheOptions{DisableFor: uncached}
				opts.Cache.ByObject = map[client.Object]cache.ByObject{&widgetv1.Widget{}: {Label: labels.SelectorFromSet(labels.Set{"shard": "blue"})}}
			})
			s.run()
			s.GetCache().WaitForCacheSync(t.Context())
			owner := create(t, s.newWidget())
			child := s.childOf(owner)
			_, err := watches.WidgetOwnsConfigMap().Cleanup(t.Context(), s.GetClient(), s.GetClient(), owner)
			wantError(t, err, "pass mgr.GetAPIReader()")
			must(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(child), child))
		})
	}
}

// meter counts the lists that a client makes, and the bytes of their answers.
type meter struct {
	next         http.RoundTripper
	lists, bytes atomic.Int64
}

func (m *meter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(request)
	if err != nil || request.Method != http.MethodGet || !strings.HasSuffix(request.URL.Path, "/configmaps") {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	m.lists.Add(1)
	m.bytes.Add(int64(len(body)))
	_ = response.Body.Close() // It has been read to its end.
	response.Body = io.NopCloser(strings.NewReader(string(body)))
	return response, err
}

// crowded returns a site with other ConfigMaps of 1 KiB each, and a client with a meter.
func crowded(t testing.TB, others int) (*site, client.Client, *meter) {
	must(t, installWidgets())
	s, m := newSite(t, kube.Config), &meter{}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range others {
		group.Go(func() error {
			return kube.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: s.meta(fmt.Sprint("other-", i)), Data: map[string]string{"text": strings.Repeat("x", 1024)}})
		})
	}
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { m.next = next; return m })
	live, err := client.New(config, client.Options{Scheme: kube.Scheme})
	must(t, group.Wait(), err)
	return s, live, m
}

// cleanUpOneChild runs Cleanup for an owner that is gone.
func (s *site) cleanUpOneChild(live client.Client) {
	owner := s.newWidget()
	owner.UID = "gone"
	child := s.childOf(owner)
	done, err := watches.WidgetOwnsConfigMap().Cleanup(s.Context(), live, live, owner)
	if left := kube.Client.Get(s.Context(), client.ObjectKeyFromObject(child), child); !done || err != nil || !apierrors.IsNotFound(left) {
		s.Fatalf("done is %t, the error %v, and reading the child gives %v", done, err, left)
	}
}

func TestCleanupListsOnlyMetadataAndOnlyOnce(t *testing.T) {
	t.Parallel()
	const others = 600
	s, live, m := crowded(t, others)
	s.cleanUpOneChild(live)
	// Two pages of the namespace, the records in other namespaces, and the child by name.
	if lists, bytes := m.lists.Load(), m.bytes.Load(); lists != 4 || bytes > others*1024/2 {
		t.Errorf("Cleanup made %d lists of %d bytes", lists, bytes)
	}
}

// BenchmarkCleanup deletes one child beside 5,000 other ConfigMaps. The peer
// lists whole objects, and does so again to see that the child has gone.
func BenchmarkCleanup(b *testing.B) {
	s, live, m := crowded(b, 5000)
	s.cleanUpOneChild(live)
	lists, bytes := m.lists.Swap(0), m.bytes.Swap(0)
	for range 2 {
		for _, scope := range []client.ListOption{client.InNamespace(s.namespace), client.MatchingLabels{"example.com/widget-owner-uid": "gone"}} {
			for token, more := "", true; more; more = token != "" {
				var page corev1.ConfigMapList
				must(b, live.List(b.Context(), &page, scope, client.Limit(500), client.Continue(token)))
				token = page.Continue
			}
		}
	}
	peerLists, peerBytes := m.lists.Load(), m.bytes.Load()
	for b.Loop() {
		s.cleanUpOneChild(live)
	}
	b.ReportMetric(float64(lists), "lists")
	b.ReportMetric(float64(bytes)/1e6, "MB")
	b.ReportMetric(float64(peerLists), "whole-object-lists")
	b.ReportMetric(float64(peerBytes)/1e6, "whole-object-MB")
}
