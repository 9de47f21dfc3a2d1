package watches_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/cases/cached"
	"example.com/cases/cached/watches"
)

var (
	ctx  = context.Background()
	shop = &cached.Shop{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: "shop", UID: "shop-uid"}}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want an error with %q", err, text)
		}
	}
}

// listServer answers lists of ConfigMaps and Secrets in the namespace "a", with their
// selectors. Its watches stay silent, and it knows no other kind, as if their CRDs were missing.
type listServer struct {
	config *rest.Config

	mu      sync.Mutex
	objects []metav1.ObjectMeta
	lists   int
}

// newListServer serves a ConfigMap and a Secret of each name. "ours" and "old" are the Shop's, and only "ours" has the label.
func newListServer(t *testing.T) *listServer {
	s := &listServer{}
	for _, name := range []string{"foreign", "old", "ours"} {
		configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "a", Name: name}}
		if name != "foreign" {
			must(t, watches.ShopOwnsConfigMap().SetOwner(shop, configMap))
		}
		if name != "ours" {
			configMap.Labels = nil
		}
		s.objects = append(s.objects, configMap.ObjectMeta)
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.config = &rest.Config{Host: server.URL, QPS: -1}
	return s
}

func (s *listServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	byLabel, labelErr := labels.Parse(query.Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if labelErr != nil || fieldErr != nil || query.Has("sendInitialEvents") {
		http.Error(w, "this server streams no list, and takes only valid selectors", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if query.Get("watch") == "true" {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return
	}
	kind := metav1.TypeMeta{APIVersion: "v1", Kind: map[string]string{"configmaps": "ConfigMap", "secrets": "Secret"}[path.Base(r.URL.Path)]}
	if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata") {
		kind = metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "PartialObjectMetadata"}
	}
	list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: kind.APIVersion, Kind: kind.Kind + "List"}, ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lists++
	for _, meta := range s.objects {
		if byLabel.Matches(labels.Set(meta.Labels)) && byField.Matches(fields.Set{"metadata.name": meta.Name}) {
			list.Items = append(list.Items, metav1.PartialObjectMetadata{TypeMeta: kind, ObjectMeta: meta})
		}
	}
	_ = json.NewEncoder(w).Encode(list) // The client reports a broken answer.
}

func (s *listServer) remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects = slices.DeleteFunc(s.objects, func(meta metav1.ObjectMeta) bool { return meta.Name == name })
}

// listsDuring counts the lists that do causes.
func (s *listServer) listsDuring(do func()) int {
	count := func() int {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.lists
	}
	before := count()
	do()
	return count() - before
}

// newManager builds a manager from options, to which the caller has applied the plan.
func (s *listServer) newManager(options manager.Options) (manager.Manager, error) {
	options.Scheme = runtime.NewScheme()
	options.Scheme.AddKnownTypes(schema.GroupVersion{Group: "example.com", Version: "v1"}, &cached.Shop{}, &cached.ShopList{})
	if err := clientgoscheme.AddToScheme(options.Scheme); err != nil {
		return nil, err
	}
	skip := true
	options.Metrics.BindAddress, options.Controller.SkipNameValidation = "0", &skip
	options.MapperProvider = func(*rest.Config, *http.Client) (apimeta.RESTMapper, error) {
		mapper := apimeta.NewDefaultRESTMapper([]schema.GroupVersion{corev1.SchemeGroupVersion})
		for _, kind := range []string{"ConfigMap", "ConfigMapList", "Secret", "SecretList"} {
			mapper.Add(corev1.SchemeGroupVersion.WithKind(kind), apimeta.RESTScopeNamespace)
		}
		return mapper, nil
	}
	return manager.New(s.config, options)
}

// start runs a manager under the plan, with the owner indexes of ConfigMaps and Secrets.
func (s *listServer) start(t *testing.T, options manager.Options) manager.Manager {
	t.Helper()
	must(t, watches.ManagerCache().Apply(&options))
	mgr, err := s.newManager(options)
	must(t, err)
	must(t, watches.ShopOwnsConfigMap().Register(ctx, mgr.GetFieldIndexer()))
	must(t, watches.ShopOwnsSecret().Register(ctx, mgr.GetFieldIndexer()))
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(running) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	mgr.GetCache().WaitForCacheSync(ctx)
	return mgr
}
