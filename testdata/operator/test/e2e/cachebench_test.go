package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	goruntime "runtime"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/internal/controller"
)

// BenchmarkCache starts the operator, with and without its cache plan, for one Widget beside
// 5,000 foreign objects: 1,000 each of Deployments, ReplicaSets, Pods, ConfigMaps and Secrets.
// For ten times as many, each list from the API server is multiplied on its way to the manager.
//
// The heap is what the running manager keeps alive. It has synced when the first
// reconcile begins, and that reconcile includes the plan's search for unlabelled children.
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
	createForeignApplications(b, first.namespace, applications)

	for _, factor := range []int{1, 10} {
		b.Run(fmt.Sprint(5*applications*factor, "Objects"), func(b *testing.B) {
			user := rest.CopyConfig(first.user)
			if factor > 1 {
				user.Wrap(multiplyForeignObjects(b, factor))
			}
			var untuned, planned startCost
			for range b.N {
				planned.add(&operator{TB: b, namespace: first.namespace, dashboards: first.dashboards, user: user}, widget, true)
				untuned.add(&operator{TB: b, namespace: first.namespace, dashboards: first.dashboards, user: user}, widget, false)
			}
			b.ReportMetric(0, "ns/op")
			for name, cost := range map[string]startCost{"untuned": untuned, "planned": planned} {
				b.ReportMetric(cost.heap/(1<<20)/float64(b.N), "MiB-"+name)
				b.ReportMetric(cost.synced.Seconds()/float64(b.N), "s-to-sync-"+name)
				b.ReportMetric(cost.reconciled.Seconds()/float64(b.N), "s-to-reconcile-"+name)
			}
			b.ReportMetric(untuned.heap/planned.heap, "x-less-heap")
			b.ReportMetric(untuned.synced.Seconds()/planned.synced.Seconds(), "x-faster-sync")
			if planned.heap > untuned.heap/20 {
				b.Errorf("the heap is %.0f bytes with the plan, which is more than a twentieth of %.0f", planned.heap, untuned.heap)
			}
		})
	}
}

// startCost sums what some starts of the operator took.
type startCost struct {
	heap               float64
	synced, reconciled time.Duration
}

func (c *startCost) add(o *operator, widget *widgetv1.Widget, narrowCache bool) {
	patchStatus(o, widget, `{"runningPods":0}`)
	before, start := liveHeap(), time.Now()
	o.start((*controller.WidgetReconciler).SetupWithManager, narrowCache)
	defer o.stop()
	o.causes.await(o, widget.Name, "")
	c.synced += time.Since(start)
	await(o, widget, func(w *widgetv1.Widget) bool { return w.Status.RunningPods == 1 })
	c.reconciled += time.Since(start)
	c.heap += liveHeap() - before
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
func multiplyForeignObjects(t testing.TB, factor int) func(http.RoundTripper) http.RoundTripper {
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), metav1.AddMetaToScheme(scheme)))
	codec := protobuf.NewSerializer(scheme, scheme)
	return func(next http.RoundTripper) http.RoundTripper {
		return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
			if request.URL.Query().Has("sendInitialEvents") {
				// As a server that streams no lists. The informer asks for a plain one.
				return &http.Response{Request: request, StatusCode: http.StatusBadRequest, Body: http.NoBody}, nil
			}
			response, err := next.RoundTrip(request)
			if err != nil || response.Header.Get("Content-Type") != runtime.ContentTypeProtobuf {
				return response, err
			}
			body, err := io.ReadAll(response.Body)
			if err = errors.Join(err, response.Body.Close()); err == nil {
				body, err = multiplyList(codec, body, factor)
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
