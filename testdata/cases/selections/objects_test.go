package selections_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/selections/api"
)

var (
	ctx          = context.Background()
	scheme       = runtime.NewScheme()
	groupVersion = schema.GroupVersion{Group: "selections.example.com", Version: "v1"}

	logged struct {
		sync.Mutex
		strings.Builder
	}
)

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	logf.SetLogger(funcr.New(func(_, line string) {
		logged.Lock()
		defer logged.Unlock()
		logged.WriteString(line + "\n")
	}, funcr.Options{}))
	scheme.AddKnownTypes(groupVersion, &api.Monitor{}, &api.MonitorList{}, &api.Policy{}, &api.PolicyList{}, &api.ClusterPolicy{}, &api.ClusterPolicyList{})
	metav1.AddToGroupVersion(scheme, groupVersion)
	if err := corev1.AddToScheme(scheme); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// labelled returns the metadata for "namespace/name", with labels as pairs.
func labelled(key string, pairs ...string) metav1.ObjectMeta {
	namespace, name, _ := strings.Cut(key, "/")
	metadata := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		metadata.Labels[pairs[i]] = pairs[i+1]
	}
	return metadata
}

func pod(key string, pairs ...string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: labelled(key, pairs...)}
}

func monitor(key string, pairs ...string) *api.Monitor {
	return &api.Monitor{ObjectMeta: labelled(key), Spec: api.MonitorSpec{Selector: &metav1.LabelSelector{MatchLabels: labelled("", pairs...).Labels}}}
}

// policy returns the Policy ns/p with the fields in some JSON.
func policy(t testing.TB, fields string) *api.Policy {
	obj := &api.Policy{ObjectMeta: labelled("ns/p")}
	must(t, json.Unmarshal([]byte(fields), obj))
	return obj
}

// keysOf spells the result of a lookup, in its order.
func keysOf[T client.Object](objects []T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var keys []string
	for _, obj := range objects {
		keys = append(keys, client.ObjectKeyFromObject(obj).String())
	}
	return strings.Join(keys, " ")
}

type recordingQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	keys []string
}

func (q *recordingQueue) Add(request reconcile.Request) { q.keys = append(q.keys, request.String()) }

func (q *recordingQueue) String() string {
	slices.Sort(q.keys)
	return strings.Join(q.keys, " ")
}

func updateOf(before, after client.Object) event.UpdateEvent {
	before.SetResourceVersion("1")
	after.SetResourceVersion("2")
	return event.UpdateEvent{ObjectOld: before, ObjectNew: after}
}

// woken returns the requests that an update enqueues, sorted.
func woken(h handler.EventHandler, before, after client.Object) string {
	queue := &recordingQueue{}
	h.Update(ctx, updateOf(before, after), queue)
	return queue.String()
}

type indexed interface {
	IndexName() string
	IndexFunc() client.IndexerFunc
	Register(context.Context, client.FieldIndexer) error
}

// fakeWith returns a fake client that holds some objects, with an index on the kind of the first.
func fakeWith[R client.Object](index indexed, objects ...R) client.WithWatch {
	builder := fake.NewClientBuilder().WithScheme(scheme).WithIndex(objects[0], index.IndexName(), index.IndexFunc())
	for _, obj := range objects {
		builder.WithObjects(obj.DeepCopyObject().(client.Object))
	}
	return builder.Build()
}

// cacheWith is fakeWith for a real cache, which a server fills with one list.
func cacheWith[R client.Object](t testing.TB, index indexed, objects []R, opts cache.Options) cache.Cache {
	kinds, _, err := scheme.ObjectKinds(objects[0])
	must(t, err)
	list := &metav1.List{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	list.SetGroupVersionKind(groupVersion.WithKind(kinds[0].Kind + "List"))
	for _, obj := range objects {
		list.Items = append(list.Items, runtime.RawExtension{Object: obj})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("sendInitialEvents"):
			w.WriteHeader(http.StatusBadRequest) // The client falls back to a list.
		case query.Has("watch"):
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		default:
			_ = json.NewEncoder(w).Encode(list)
		}
	}))
	t.Cleanup(server.Close)

	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(groupVersion.WithKind("Monitor"), meta.RESTScopeNamespace)
	mapper.Add(groupVersion.WithKind("MonitorList"), meta.RESTScopeNamespace)
	mapper.Add(groupVersion.WithKind("Policy"), meta.RESTScopeNamespace)
	mapper.Add(groupVersion.WithKind("ClusterPolicy"), meta.RESTScopeRoot)
	opts.Scheme, opts.Mapper = scheme, mapper
	informers, err := cache.New(&rest.Config{Host: server.URL}, opts)
	must(t, err)
	must(t, index.Register(ctx, informers))
	running, stop := context.WithCancel(ctx)
	stopped := make(chan error)
	go func() { stopped <- informers.Start(running) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})
	if !informers.WaitForCacheSync(running) {
		t.Fatal("the cache did not sync")
	}
	return informers
}
