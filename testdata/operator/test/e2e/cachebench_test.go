package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/internal/controller"
	strict "example.com/widget-operator/test/narrowed/strict/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// BenchmarkCache starts the operator under four caches, for one Widget beside 5,000 foreign
// objects: 1,000 each of Deployments, ReplicaSets, Pods, ConfigMaps and Secrets. For ten
// times as many, each list from the API server is multiplied on its way to the manager.
//
// The heap is what the running manager keeps alive, and the peak is the most that was in use
// until its first reconcile, with GOGC=10. A foreign object's bytes are the heap above that
// of a start beside none.
func BenchmarkCache(b *testing.B) {
	const applications = 1000
	first := newOperator(b)
	first.dashboards = first.namespace // So each kind has one informer, as in cmd/main.go.
	first.start((*controller.WidgetReconciler).SetupWithManager, true)
	widget := newWidget(first.namespace, "subject")
	f := first.add(widget)
	_, pod := first.addPod(f)
	patchStatus(b, pod, `{"phase":"Running"}`)
	await(b, widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	first.stop()

	plans := map[string]func(*ctrl.Options) error{
		"none": func(*ctrl.Options) error { return nil }, "hand": tuneByHand, "plan": watches.ManagerCache().Apply, "strict": strict.ManagerCache().Apply,
	}
	start := func(b *testing.B, name string, user *rest.Config) startCost {
		return measureStart(&operator{TB: b, namespace: first.namespace, dashboards: first.dashboards, user: user, plan: plans[name], unaudited: true}, widget)
	}
	alone := map[string]float64{}
	for name := range plans {
		alone[name] = start(b, name, first.user).heap
	}
	createForeignApplications(b, first.namespace, applications)

	for _, factor := range []int{1, 10} {
		objects := 5 * applications * factor
		b.Run(fmt.Sprint(objects, "Objects"), func(b *testing.B) {
			user, costs := rest.CopyConfig(first.user), map[string]startCost{}
			if factor > 1 {
				user.Wrap(multiplyForeignObjects(b, factor))
			}
			for name := range plans {
				start(b, name, user) // This one multiplies the lists.
				costs[name] = start(b, name, user)
				b.ReportMetric(costs[name].heap/(1<<20), "MiB-heap-"+name)
				b.ReportMetric(costs[name].peak/(1<<20), "MiB-peak-"+name)
				b.ReportMetric(max(0, costs[name].heap-alone[name])/float64(objects), "B/object-"+name)
			}
			b.ReportMetric(0, "ns/op")
			for name, target := range map[string]float64{"hand": 0, "plan": 8, "strict": 20} {
				ratio := costs["none"].heap / costs[name].heap
				if b.ReportMetric(ratio, "x-less-heap-"+name); ratio < target {
					b.Errorf("%s: the heap is %.1f times smaller than with no plan, want %.0f; the costs are %v", name, ratio, target, costs)
				}
			}
		})
	}
}

// tuneByHand caches the children by their label, and strips the metadata of Secrets.
func tuneByHand(options *ctrl.Options) error { //nolint:unparam // It stands in for Apply.
	ours := cache.ByObject{Label: labels.SelectorFromSet(watches.ManagerCache().Labels())}
	options.Cache.ByObject = map[client.Object]cache.ByObject{
		&appsv1.Deployment{}: ours, &appsv1.ReplicaSet{}: ours, &corev1.Pod{}: ours, &corev1.ConfigMap{}: ours, &policyv1.PodDisruptionBudget{}: ours,
		&corev1.Secret{}: {Transform: func(in any) (any, error) {
			in.(client.Object).SetAnnotations(nil)
			return cache.TransformStripManagedFields()(in)
		}},
	}
	return nil
}

type startCost struct{ heap, peak float64 }

func measureStart(o *operator, widget *widgetv1.Widget) (cost startCost) {
	patchStatus(o, widget, `{"runningPods":0}`)
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	before := liveHeap()
	sampling, stop := context.WithCancel(o.Context())
	defer stop()
	var sampler wait.Group
	sampler.Start(func() {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		wait.Until(func() {
			metrics.Read(sample)
			cost.peak = max(cost.peak, float64(sample[0].Value.Uint64())-before)
		}, time.Millisecond, sampling.Done())
	})
	o.start((*controller.WidgetReconciler).SetupWithManager, false)
	await(o, widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	stop()
	sampler.Wait()
	cost.heap = liveHeap() - before
	o.stop()
	o.mgr, o.stop = nil, nil
	return cost
}

// BenchmarkCacheOwners counts the reads, the informers' first lists among them, with which many owners start.
func BenchmarkCacheOwners(b *testing.B) {
	for _, owners := range []int{1000, 10000} {
		b.Run(fmt.Sprint(owners, "Owners"), func(b *testing.B) {
			s := newOwnersSite(b, owners)
			b.ReportMetric(0, "ns/op")
			for name, plan := range map[string]func(*ctrl.Options) error{
				"none": func(*ctrl.Options) error { return nil }, "hand": tuneByHand, "plan": narrowed.ManagerCache().Apply, "strict": strict.ManagerCache().Apply,
			} {
				reads := startOwners(s, owners, plan, false)
				if b.ReportMetric(float64(reads), "reads-"+name); reads > 50 {
					b.Errorf("%s: %d reads, want at most 50", name, reads)
				}
			}
		})
	}
}

// BenchmarkCacheStore reads 10,000 Secrets of 16 KiB, which are five times the store's limit.
func BenchmarkCacheStore(b *testing.B) {
	const count, size, limit = 10000, 16 << 10, 32 << 20
	s := newSecretsSite(b, count, size)
	s.config = kube.Config
	s.build().follow()
	must(b, s.readSecret(0))
	before := liveHeap()
	workqueue.ParallelizeUntil(b.Context(), 16, count, func(i int) {
		if err := s.readSecret(i); err != nil {
			b.Error(err)
		}
	})
	kept := liveHeap() - before
	b.ReportMetric(0, "ns/op")
	if b.ReportMetric(kept/(1<<20), "MiB-kept"); kept > limit {
		b.Errorf("the reads keep %.0f bytes alive, and the limit is %d", kept, limit)
	}
}

func liveHeap() float64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.GC() // A sync.Pool takes two.
	goruntime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// createForeignApplications creates five objects for each, as kubectl apply and the controllers would
// leave them. Each Deployment has one container, and each ConfigMap and Secret 1 KiB of data.
func createForeignApplications(t testing.TB, namespace string, count int) {
	const workers = 8
	var group sync.WaitGroup
	errs := make([]error, workers)
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < count && errs[worker] == nil; i += workers {
				errs[worker] = createForeignApplication(t, namespace, fmt.Sprint("foreign-", i))
			}
		})
	}
	group.Wait()
	must(t, errors.Join(errs...))
}

func createForeignApplication(t testing.TB, namespace, name string) error {
	meta := func() metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"app": name}}
	}
	server := corev1.Container{
		Name: "server", Image: "example.com/server:1", Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("64Mi")}},
	}
	for i := range 8 {
		server.Env = append(server.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: name})
	}
	selector := &metav1.LabelSelector{MatchLabels: meta().Labels}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: meta().Labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{server}}}
	data := strings.Repeat("x", 1024)

	deployment := &appsv1.Deployment{ObjectMeta: meta(), Spec: appsv1.DeploymentSpec{Selector: selector, Template: *template.DeepCopy()}}
	replicaSet := &appsv1.ReplicaSet{ObjectMeta: meta(), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: *template.DeepCopy()}}
	replicaSet.Annotations = map[string]string{
		"deployment.kubernetes.io/revision": "1", "deployment.kubernetes.io/desired-replicas": "1", "deployment.kubernetes.io/max-replicas": "2",
	}
	pod := &corev1.Pod{ObjectMeta: meta(), Spec: template.Spec}
	mountServiceAccount(&pod.Spec)

	apply := func(obj client.Object) error {
		text, err := json.Marshal(obj)
		obj.SetAnnotations(map[string]string{corev1.LastAppliedConfigAnnotation: string(text)})
		return errors.Join(err, kube.Client.Create(t.Context(), obj))
	}
	createBelow := func(owner, obj client.Object) error {
		return errors.Join(ctrl.SetControllerReference(owner, obj, kube.Scheme), kube.Client.Create(t.Context(), obj))
	}
	setStatus := func(obj client.Object, status string) error {
		return kube.Client.Status().Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte(`{"status":`+status+`}`)))
	}
	return errors.Join(
		apply(&corev1.ConfigMap{ObjectMeta: meta(), Data: map[string]string{"settings": data}}),
		apply(&corev1.Secret{ObjectMeta: meta(), Data: map[string][]byte{"key": []byte(data)}}),
		apply(deployment), createBelow(deployment, replicaSet), createBelow(replicaSet, pod),
		setStatus(deployment, availableStatus), setStatus(replicaSet, readyStatus), setStatus(pod, runningStatus),
	)
}

// mountServiceAccount does the work of an admission plugin that the tests' API server runs without.
func mountServiceAccount(pod *corev1.PodSpec) {
	pod.ServiceAccountName = "default"
	pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "kube-api-access", MountPath: "/var/run/secrets/kubernetes.io/serviceaccount"}}
	pod.Volumes = []corev1.Volume{{Name: "kube-api-access", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{
			{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}},
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}, Items: []corev1.KeyToPath{{Key: "ca.crt", Path: "ca.crt"}},
			}},
			{DownwardAPI: &corev1.DownwardAPIProjection{
				Items: []corev1.DownwardAPIVolumeFile{{Path: "namespace", FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.namespace"}}},
			}},
		},
	}}}}
}

// These are what the controllers and the kubelet write for a healthy application.
const (
	readyStatus     = `{"observedGeneration": 1, "replicas": 1, "fullyLabeledReplicas": 1, "readyReplicas": 1, "availableReplicas": 1}`
	availableStatus = `{"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": [
			{"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable", "message": "Deployment has minimum availability.",
				"lastUpdateTime": "2025-01-01T00:00:00Z", "lastTransitionTime": "2025-01-01T00:00:00Z"},
			{"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable", "message": "ReplicaSet has successfully progressed.",
				"lastUpdateTime": "2025-01-01T00:00:00Z", "lastTransitionTime": "2025-01-01T00:00:00Z"}]}`
	runningStatus = `{"phase": "Running", "hostIP": "192.0.2.1", "podIP": "192.0.2.2", "startTime": "2025-01-01T00:00:00Z",
		"conditions": [
			{"type": "PodReadyToStartContainers", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"},
			{"type": "Initialized", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"},
			{"type": "Ready", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"},
			{"type": "ContainersReady", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"},
			{"type": "PodScheduled", "status": "True", "lastTransitionTime": "2025-01-01T00:00:00Z"}],
		"containerStatuses": [{"name": "server", "ready": true, "started": true, "restartCount": 0, "image": "example.com/server:1",
			"imageID": "example.com/server:1", "state": {"running": {"startedAt": "2025-01-01T00:00:00Z"}}}]}`
)

// multiplyForeignObjects stands in for an API server that has more objects than a small etcd
// takes in good time. The real one still applies the selectors, and cuts objects down to metadata.
// A list with foreign objects is multiplied once and kept in a file, so that the next start has none of that on its heap.
func multiplyForeignObjects(t testing.TB, factor int) func(http.RoundTripper) http.RoundTripper {
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), metav1.AddMetaToScheme(scheme)))
	codec, dir := protobuf.NewSerializer(scheme, scheme), t.TempDir()
	return func(next http.RoundTripper) http.RoundTripper {
		return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if request.URL.Query().Has("sendInitialEvents") {
				// As a server that streams no lists. The informer asks for a plain one.
				return &http.Response{Request: request, StatusCode: http.StatusBadRequest, Body: http.NoBody}, nil
			}
			path := filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(request.URL.String()+request.Header.Get("Accept")))))
			if file, err := os.Open(path); err == nil {
				return &http.Response{Request: request, StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeProtobuf}}, Body: file}, nil
			}
			response, err := next.RoundTrip(request)
			if err != nil || response.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
				return response, err
			}
			body, err := io.ReadAll(response.Body)
			if err = errors.Join(err, response.Body.Close()); err == nil && bytes.Contains(body, []byte("foreign-")) {
				body, err = multiplyList(codec, body, factor)
				err = errors.Join(err, os.WriteFile(path, body, 0o600))
			}
			response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
			return response, err
		})
	}
}

func multiplyList(codec runtime.Serializer, body []byte, factor int) ([]byte, error) {
	list, kind, err := codec.Decode(body, nil, nil)
	if err != nil || !apimeta.IsListType(list) {
		return body, err
	}
	items, err := apimeta.ExtractList(list)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		for i := 1; i < factor && strings.HasPrefix(item.(client.Object).GetName(), "foreign-"); i++ {
			twin := item.DeepCopyObject().(client.Object)
			twin.SetName(fmt.Sprint(twin.GetName(), "-", i))
			items = append(items, twin)
		}
	}
	if err := apimeta.SetList(list, items); err != nil {
		return nil, err
	}
	list.GetObjectKind().SetGroupVersionKind(*kind)
	return runtime.Encode(codec, list)
}
