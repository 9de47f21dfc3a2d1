package e2e

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	widgetv1 "example.com/widget-operator/api/v1"
	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/test/cluster"
)

// watchedKind is a kind of object, with the predicate that was generated for it.
type watchedKind struct {
	newObject func() client.Object
	generated predicate.Predicate
}

// sideBySide watches one kind with a controller for each predicate, and with three event handlers.
type sideBySide struct {
	*testing.T
	kind      watchedKind
	namespace string
	breaker   cluster.Breaker

	generated, stock, forced  journal
	sent, normalized, handled journal
}

func startSideBySide(t *testing.T, kind watchedKind) *sideBySide {
	s := &sideBySide{T: t, kind: kind, namespace: kube.Namespace(t)}
	cacheOptions := within(s.namespace)
	cacheOptions.DefaultLabelSelector = labels.SelectorFromSet(labels.Set{"watched": "true"})
	mgr := kube.NewManager(t, s.breaker.Wrap(kube.Config), ctrl.Options{Cache: cacheOptions})

	forced := watches.WidgetNormalizer().Force(predicate.GenerationChangedPredicate{})
	for reconciler, filter := range map[*journal]predicate.Predicate{
		&s.generated: kind.generated,
		&s.stock:     predicate.GenerationChangedPredicate{},
		&s.forced:    forced,
	} {
		must(t, ctrl.NewControllerManagedBy(mgr).For(kind.newObject(), builder.WithPredicates(filter)).Complete(reconciler))
	}
	informer, err := mgr.GetCache().GetInformer(t.Context(), kind.newObject())
	must(t, err)
	_, err = informer.AddEventHandler(noteEvents(&s.sent))
	must(t, err)
	informerHandler := watches.WidgetNormalizer().Informer(noteEvents(&s.normalized))
	_, err = informer.AddEventHandler(informerHandler)
	must(t, err)
	controllerHandler := watches.WidgetNormalizer().Handler(forwardTo(noteEvents(&s.handled)))
	must(t, ctrl.NewControllerManagedBy(mgr).Named("handled").Watches(kind.newObject(), controllerHandler).Complete(&journal{}))

	cluster.Run(t, mgr)
	s.flush()
	return s
}

// create makes an object that the watch selects. Without a name it gets a new one.
func (s *sideBySide) create(name string, finalizers ...string) client.Object {
	obj := s.kind.newObject()
	obj.SetNamespace(s.namespace)
	obj.SetName(name)
	obj.SetGenerateName("flush-")
	obj.SetLabels(map[string]string{"watched": "true"})
	obj.SetFinalizers(finalizers)
	return create(s, obj)
}

// flush returns once every journal has all earlier events.
func (s *sideBySide) flush() {
	name := s.create("").GetName()
	for _, j := range s.journals() {
		j.await(s, name, "")
	}
}

func (s *sideBySide) journals() []*journal {
	return []*journal{&s.generated, &s.stock, &s.forced, &s.sent, &s.normalized, &s.handled}
}

func noteEvents(j *journal) toolscache.ResourceEventHandler {
	note := func(what string, obj client.Object) {
		line := fmt.Sprintf("%s, generation %d", what, obj.GetGeneration())
		if obj.GetDeletionTimestamp() != nil {
			line += ", terminating"
		}
		j.add(obj.GetName(), line)
	}
	return toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(obj any) { note("create", obj.(client.Object)) },
		UpdateFunc: func(before, after any) {
			if before.(client.Object).GetUID() != after.(client.Object).GetUID() {
				note("update to a new UID", after.(client.Object))
			} else {
				note("update", after.(client.Object))
			}
		},
		DeleteFunc: func(obj any) {
			if tombstone, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
				note("tombstone", tombstone.Obj.(client.Object))
			} else {
				note("delete", obj.(client.Object))
			}
		},
	}
}

func forwardTo(next toolscache.ResourceEventHandler) handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, _ requestQueue) { next.OnAdd(e.Object, false) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ requestQueue) { next.OnUpdate(e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, _ requestQueue) { next.OnDelete(e.Object) },
	}
}

// TestWhatAWatchSees pins the table in docs/deletion.md.
func TestWhatAWatchSees(t *testing.T) {
	t.Parallel()
	widgets := watchedKind{func() client.Object { return newWidget("", "") }, watches.WidgetPredicate()}
	configMaps := watchedKind{func() client.Object { return &corev1.ConfigMap{} }, watches.WidgetOwnsConfigMap().Predicate()}
	budgets := watchedKind{func() client.Object { return &policyv1.PodDisruptionBudget{} }, watches.WidgetOwnsPodDisruptionBudget().Predicate()}
	deleteIt := func(s *sideBySide, obj client.Object) { remove(s, obj) }

	for _, tc := range []struct {
		name         string
		kind         watchedKind
		finalizers   []string
		prepare, act func(*sideBySide, client.Object)
		sent         string
		// normalized is what Widget's normalizer makes of it, if that differs.
		normalized              []string
		stockDrops, forcedDrops bool
	}{{
		name: "delete a custom resource", kind: widgets, act: deleteIt,
		sent: "delete, generation 1", normalized: []string{"delete, generation 2, terminating"},
	}, {
		name: "delete a PodDisruptionBudget", kind: budgets, act: deleteIt,
		sent: "delete, generation 1",
	}, {
		name: "delete a custom resource with a finalizer", kind: widgets, finalizers: []string{"example.com/a"}, act: deleteIt,
		sent: "update, generation 2, terminating",
	}, {
		name: "another party removes its finalizer", kind: widgets, finalizers: []string{"example.com/a", "example.com/b"}, prepare: deleteIt,
		act:  func(s *sideBySide, obj client.Object) { patch(s, obj, `{"metadata":{"finalizers":["example.com/a"]}}`) },
		sent: "update, generation 2, terminating", stockDrops: true,
	}, {
		name: "edit a ConfigMap", kind: configMaps,
		act:  func(s *sideBySide, obj client.Object) { patch(s, obj, `{"data":{"mode":"slow"}}`) },
		sent: "update, generation 0", stockDrops: true, forcedDrops: true,
	}, {
		name: "delete a ConfigMap with a finalizer", kind: configMaps, finalizers: []string{"example.com/a"}, act: deleteIt,
		sent: "update, generation 0, terminating", stockDrops: true,
	}, {
		name: "delete and recreate while the watch is down", kind: widgets,
		act: func(s *sideBySide, obj client.Object) {
			s.breaker.Break()
			defer s.breaker.Restore()
			remove(s, obj)
			s.create(obj.GetName())
		},
		sent: "update to a new UID, generation 1", stockDrops: true,
		normalized: []string{"delete, generation 2, terminating", "create, generation 1"},
	}, {
		name: "edit and delete while the watch is down", kind: widgets,
		act: func(s *sideBySide, obj client.Object) {
			s.breaker.Break()
			defer s.breaker.Restore()
			patch(s, obj, `{"spec":{"image":"server:2"}}`)
			patch(s, obj, `{"spec":{"image":"server:3"}}`)
			remove(s, obj)
		},
		sent: "tombstone, generation 1", normalized: []string{"delete, generation 2, terminating"},
	}, {
		name: "remove the label that the watch selects on", kind: widgets,
		act: func(s *sideBySide, obj client.Object) {
			patch(s, obj, `{"metadata":{"labels":null}}`)
			await(s, obj.(*widgetv1.Widget), func(w *widgetv1.Widget) bool { return w.DeletionTimestamp == nil })
		},
		sent: "delete, generation 1", normalized: []string{"delete, generation 2, terminating"},
	}} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			s := startSideBySide(t, tc.kind)
			obj := s.create("subject", tc.finalizers...)
			if tc.prepare != nil {
				tc.prepare(s, obj)
			}
			s.flush()
			for _, j := range s.journals() {
				j.take("subject")
			}

			tc.act(s, obj)
			s.sent.await(t, "subject", "")
			s.flush()

			if tc.normalized == nil {
				tc.normalized = []string{tc.sent}
			}
			wantEqual(t, "events sent", s.sent.take("subject"), []string{tc.sent})
			wantEqual(t, "events after Informer", s.normalized.take("subject"), tc.normalized)
			wantEqual(t, "events after Handler", s.handled.take("subject"), tc.normalized)
			wantEqual(t, "reconciles with the generated predicate", s.generated.take("subject"), []string{"reconciled"})
			wantEqual(t, "GenerationChangedPredicate drops it", s.stock.take("subject") == nil, tc.stockDrops)
			wantEqual(t, "Force(GenerationChangedPredicate) drops it", s.forced.take("subject") == nil, tc.forcedDrops)
		})
	}
}

func TestAFinalizerThatWaitsForAnother(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		filter predicate.Predicate
		hangs  bool
	}{
		"completes with the generated predicate": {watches.WidgetPredicate(), false},
		"hangs with GenerationChangedPredicate":  {predicate.GenerationChangedPredicate{}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const ours, theirs = "example.com/last", "example.com/first"
			namespace := kube.Namespace(t)
			widget := newWidget(namespace, "subject")
			widget.Finalizers = []string{ours, theirs}
			remove(t, create(t, widget))

			var seen journal
			mgr := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(namespace)})
			must(t, watches.WidgetController().WithPredicate(tc.filter).Complete(t.Context(), mgr,
				reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
					defer seen.add(request.Name, "reconciled")
					current := &widgetv1.Widget{}
					err := mgr.GetClient().Get(ctx, request.NamespacedName, current)
					if err == nil && slices.Equal(current.Finalizers, []string{ours}) {
						current.Finalizers = nil
						err = mgr.GetClient().Update(ctx, current)
					}
					return reconcile.Result{}, client.IgnoreNotFound(err)
				})))
			cluster.Run(t, mgr)
			seen.await(t, "subject", "reconciled")

			patch(t, widget, `{"metadata":{"finalizers":["`+ours+`"]}}`)
			create(t, newWidget(namespace, "flush"))
			seen.await(t, "flush", "reconciled")

			left := kube.Client.Get(t.Context(), client.ObjectKeyFromObject(widget), widget)
			must(t, client.IgnoreNotFound(left))
			wantEqual(t, "the Widget is left", left == nil, tc.hangs)
		})
	}
}
