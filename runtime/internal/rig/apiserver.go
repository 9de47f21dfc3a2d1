package rig

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// APIServer serves just enough of list and watch to feed a real cache, so that
// a test decides in which order the kinds arrive.
type APIServer struct {
	url    string
	mapper *apimeta.DefaultRESTMapper
	kinds  map[string]schema.GroupVersionKind

	mu sync.Mutex
	// log holds every write. A write's resourceVersion is its position, from one.
	log []watch.Event
	// compacted is the oldest version from which a watch can go on.
	compacted int
	stalled   string
	changed   chan struct{}
}

// NewAPIServer starts one that holds objects, until the test ends.
func NewAPIServer(t testing.TB, objects ...client.Object) *APIServer {
	s := &APIServer{mapper: apimeta.NewDefaultRESTMapper(nil), kinds: map[string]schema.GroupVersionKind{}, changed: make(chan struct{})}
	for _, obj := range []client.Object{Widget(""), ConfigMap(""), Secret(""), Deployment(""), ReplicaSet(""), Pod("")} {
		s.mapper.Add(KindOf(obj), apimeta.RESTScopeNamespace)
		s.kinds[strings.ToLower(KindOf(obj).Kind)+"s"] = KindOf(obj)
	}
	s.Send(watch.Added, objects...)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// StartCache returns a running cache that has no informer yet.
func (s *APIServer) StartCache(t testing.TB) cache.Cache {
	informers, err := cache.New(&rest.Config{Host: s.url, QPS: -1}, cache.Options{Scheme: Scheme, Mapper: s.mapper})
	Must(t, err)
	running, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- informers.Start(running) }()
	t.Cleanup(func() {
		stop()
		Must(t, <-stopped)
	})
	if !informers.WaitForCacheSync(running) {
		t.Fatal("the cache did not start")
	}
	return informers
}

func (s *APIServer) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *APIServer) append(kind watch.EventType, obj client.Object) {
	obj = CopyOf(obj)
	obj.GetObjectKind().SetGroupVersionKind(KindOf(obj))
	obj.SetResourceVersion(strconv.Itoa(len(s.log) + 1))
	s.log = append(s.log, watch.Event{Type: kind, Object: obj})
}

// Send stores some writes.
func (s *APIServer) Send(kind watch.EventType, objects ...client.Object) {
	for _, obj := range objects {
		s.update(func() { s.append(kind, obj) })
	}
}

// DeleteUnseen deletes obj so that informers learn of it only by listing again.
func (s *APIServer) DeleteUnseen(obj client.Object) {
	s.update(func() {
		s.append(watch.Deleted, obj)
		s.compacted = len(s.log)
	})
}

// Stall holds back the lists of one resource, and lets those of all others go.
func (s *APIServer) Stall(resource string) {
	s.update(func() { s.stalled = resource })
}

func (s *APIServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	resource, query := path.Base(r.URL.Path), r.URL.Query()
	if query.Get("sendInitialEvents") != "" {
		http.Error(w, "list first", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	out := json.NewEncoder(w)
	seen, _ := strconv.Atoi(query.Get("resourceVersion"))
	for {
		s.mu.Lock()
		log, compacted, stalled, changed := s.log, s.compacted, s.stalled, s.changed
		s.mu.Unlock()
		// A write fails only if the client has gone.
		switch watching := query.Get("watch") == "true"; {
		case watching && seen < compacted:
			status := apierrors.NewResourceExpired("too old").ErrStatus
			status.APIVersion, status.Kind = "v1", "Status"
			_ = out.Encode(metav1.WatchEvent{Type: string(watch.Error), Object: runtime.RawExtension{Object: &status}})
			return
		case watching:
			for ; seen < len(log); seen++ {
				if e := log[seen]; KindOf(e.Object) == s.kinds[resource] {
					_ = out.Encode(metav1.WatchEvent{Type: string(e.Type), Object: runtime.RawExtension{Object: e.Object}})
				}
			}
			w.(http.Flusher).Flush()
		case stalled != resource:
			_ = out.Encode(listOf(s.kinds[resource], log))
			return
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

func listOf(kind schema.GroupVersionKind, log []watch.Event) *metav1.List {
	current := map[string]runtime.Object{}
	for _, e := range log {
		switch key := KeyOf(e.Object.(client.Object)); {
		case KindOf(e.Object) != kind:
		case e.Type == watch.Deleted:
			delete(current, key)
		default:
			current[key] = e.Object
		}
	}
	list := &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: strconv.Itoa(len(log))}}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	for _, obj := range current {
		list.Items = append(list.Items, runtime.RawExtension{Object: obj})
	}
	return list
}
