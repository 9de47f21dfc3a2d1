package events_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr/funcr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

type watchEvent struct {
	Type   string       `json:"type"`
	Object *events.Task `json:"object"`
}

// newManager returns a manager whose API server lists no Tasks, and streams feed to its watch.
func newManager(t *testing.T, feed <-chan watchEvent, log func(prefix, line string)) manager.Manager {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch query := r.URL.Query(); {
		case query.Has("sendInitialEvents"):
			w.WriteHeader(http.StatusBadRequest) // The client falls back to a list.
		case !query.Has("watch"):
			_, _ = fmt.Fprintf(w, `{"apiVersion":%q,"kind":"TaskList","metadata":{"resourceVersion":"1"}}`, groupVersion)
		default:
			for {
				w.(http.Flusher).Flush()
				select {
				case e := <-feed:
					_ = json.NewEncoder(w).Encode(e)
				case <-r.Context().Done():
					return
				}
			}
		}
	}))
	t.Cleanup(server.Close)

	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(groupVersion.WithKind("Task"), meta.RESTScopeNamespace)
	mgr, err := manager.New(&rest.Config{Host: server.URL}, manager.Options{
		Scheme:         newScheme(),
		Logger:         funcr.New(log, funcr.Options{Verbosity: 10}),
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },
		Metrics:        metricsserver.Options{BindAddress: "0"},
		Controller:     config.Controller{SkipNameValidation: ptr.To(true)},
	})
	if err != nil {
		t.Fatal(err)
	}
	return mgr
}

func TestAPasswordReachesNoCauseOrLogLine(t *testing.T) {
	const password = "hunter2"
	var mu sync.Mutex
	var logged strings.Builder
	feed, reconciled := make(chan watchEvent, 1), make(chan string, 8)
	mgr := newManager(t, feed, func(_, line string) {
		mu.Lock()
		defer mu.Unlock()
		logged.WriteString(line + "\n")
	})

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := watches.TaskController().Complete(ctx, mgr, reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		reconciled <- fmt.Sprint(watches.Causes(ctx))
		return reconcile.Result{}, nil
	})); err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- mgr.Start(ctx) }()

	for i, step := range []struct{ change, edit, want string }{
		{"ADDED", `{}`, "[create Task ns/a]"},
		{"MODIFIED", `{"metadata":{"annotations":{"` + password + `":"` + password + `"}},"spec":{"password":"` + password + `"}}`, "[update Task ns/a (metadata.annotations, spec.password)]"},
		{"DELETED", `{"spec":{"password":"` + password + `"}}`, "[delete Task ns/a]"},
	} {
		task := decode[events.Task](t, fmt.Sprintf(`{"metadata":{"namespace":"ns","name":"a","resourceVersion":"%d"}}`, i+2), step.edit)
		task.SetGroupVersionKind(groupVersion.WithKind("Task"))
		feed <- watchEvent{step.change, task}
		select {
		case causes := <-reconciled:
			expectEqual(t, step.change, causes, step.want)
		case err := <-stopped:
			t.Fatalf("no reconcile after %s: %v", step.change, err)
		}
	}
	cancel()
	expectEqual(t, "the manager's error", <-stopped, nil)

	mu.Lock()
	defer mu.Unlock()
	if log := logged.String(); strings.Contains(log, password) || !strings.Contains(log, "spec.password") {
		t.Errorf("the log must name the path and not the value:\n%s", log)
	}
}
