package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"example.com/widget-operator/test/cluster"
	unlabelled "example.com/widget-operator/test/narrowed/unlabelled/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

func TestAStockWatchOnANarrowedKindMissesNothing(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]builder.OwnsOption{"typed": nil, "metadata": {builder.OnlyMetadata}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newNarrowedSite(t)
			var bodies journal
			s.config.Wrap(spy(func(request *http.Request, _ *http.Response) {
				if strings.HasSuffix(request.URL.Path, "/configmaps") && !wantsMetadata(request) {
					bodies.add("", request.URL.String())
				}
			}))
			must(t, ctrl.NewControllerManagedBy(s.build().mgr).For(&corev1.ServiceAccount{}).Owns(&corev1.ConfigMap{}, options...).Complete(&s.seen))
			cluster.Run(t, s.mgr)
			configMap := &corev1.ConfigMap{ObjectMeta: named(s.namespace, "stock")}
			must(t, ctrl.SetControllerReference(s.owner, configMap, kube.Scheme))
			for _, write := range []func(){func() { create(t, configMap) }, func() { patch(t, configMap, `{"data":{"a":"b"}}`) }, func() { remove(t, configMap) }, func() {}} {
				s.seen.await(t, "owner", "reconciled")
				s.seen.take("owner")
				write()
			}
			wantEqual(t, "whole ConfigMaps were asked for", bodies.take("") != nil, name == "typed")
		})
	}
}

func TestAFilterGetsWholeObjects(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t)
	configMap := oldChild(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "old")})
	woken := s.build().follow(narrowed.ServiceAccountOwnsConfigMap().Filter(predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectNew.(*corev1.ConfigMap).Data["ready"] == "yes" },
	}))
	patch(t, configMap, `{"data":{"ready":"yes"}}`)
	woken.await(t, "owner", "")
}

func TestAFieldIndexKeepsItsKindWholeAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	s := newNarrowedSite(t).build()
	create(t, &corev1.ConfigMap{ObjectMeta: named(s.namespace, "foreign"), Data: map[string]string{"value": "7"}})
	ctx := logr.NewContext(t.Context(), s.options.Logger)
	for _, field := range []string{"value", "again"} {
		must(t, s.mgr.GetFieldIndexer().IndexField(ctx, &corev1.ConfigMap{}, field, valueOf))
	}
	s.run(nil)
	s.requests.take("")
	wantEqual(t, "found", listNames(t, s.client, &corev1.ConfigMapList{}, client.MatchingFields{"value": "7"}), []string{"foreign"})
	wantEqual(t, "requests", s.requests.take(""), nil)
	lines := slices.DeleteFunc(s.logs.take(""), func(line string) bool { return !strings.Contains(line, "cached whole") })
	wantEqual(t, "lines in the log", len(lines), 1)
	wantMention(t, fmt.Errorf("%s", lines), "Every ConfigMap", "+kube:owns", "except=core/v1.ConfigMap")
}

// The metadata watch is behind, so the informer that takes over has no event for these writes.
func TestWideningLosesNoEventThatWasUnderWay(t *testing.T) {
	t.Parallel()
	s, configMaps := newNarrowedSite(t), narrowed.ServiceAccountOwnsConfigMap()
	children := map[string]*corev1.ConfigMap{}
	for _, name := range []string{"changed", "deleted", "created", "later"} {
		children[name] = &corev1.ConfigMap{ObjectMeta: named(s.namespace, name)}
		must(t, configMaps.SetOwner(create(t, &corev1.ServiceAccount{ObjectMeta: named(s.namespace, name)}), children[name]))
		if name != "created" {
			create(t, children[name])
		}
	}
	metadata := s.breakOnly(wantsMetadata)
	woken := s.build().follow(configMaps)
	for _, name := range []string{"changed", "deleted", "later"} {
		woken.await(t, name, "")
		woken.take(name)
	}

	metadata.Break()
	patch(t, children["changed"], `{"data":{"a":"b"}}`)
	remove(t, children["deleted"])
	create(t, children["created"])
	_, err := s.mgr.GetCache().GetInformer(t.Context(), &corev1.ConfigMap{})
	must(t, err)
	patch(t, children["later"], `{"data":{"a":"b"}}`)
	woken.await(t, "later", "")
	metadata.Restore()
	for name := range children {
		woken.await(t, name, "")
	}
}

// newWideningSite has a child, and notes its data at each event.
func newWideningSite(t *testing.T) (*narrowedSite, *corev1.ConfigMap) {
	s := newNarrowedSite(t)
	configMap := oldChild(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "child"), Data: map[string]string{"value": "old"}})
	s.options.Cache, s.plan = within(s.namespace), unlabelled.ManagerCache().Apply
	s.onWake = func() string {
		got := &corev1.ConfigMap{}
		return fmt.Sprint(s.client.Get(t.Context(), client.ObjectKey{Namespace: s.namespace, Name: "child"}, got), " ", got.Data["value"])
	}
	return s, configMap
}

// faultTime is how long a test gives a fault to show. Code without the fault passes with any value.
const faultTime = 300 * time.Millisecond

// informerSpy calls a function before it returns each informer of whole ConfigMaps.
type informerSpy struct {
	cache.Cache
	before func(cache.Informer)
}

func (c informerSpy) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	informer, err := c.Cache.GetInformer(ctx, obj, opts...)
	if _, isWhole := obj.(*corev1.ConfigMap); isWhole && err == nil {
		c.before(informer)
	}
	return informer, err
}

func TestNoReadIsOlderThanAnEventOfTheInformerThatTakesOver(t *testing.T) {
	t.Parallel()
	s, configMap := newWideningSite(t)
	metadata, calls := s.breakOnly(wantsMetadata), 0
	s.options.NewCache = func(config *rest.Config, options cache.Options) (cache.Cache, error) {
		inner, err := cache.New(config, options)
		return informerSpy{inner, func(informer cache.Informer) {
			if calls++; calls == 2 { // One of the two watches has moved to that informer.
				toolscache.WaitForCacheSync(t.Context().Done(), informer.HasSynced)
				patch(t, configMap, `{"data":{"value":"new"}}`)
				time.Sleep(faultTime)
			}
		}}, err
	}
	woken := s.build().follow(narrowed.ServiceAccountOwnsConfigMap(), unlabelled.ServiceAccountOwnsConfigMap())
	woken.await(t, "owner", "<nil> old")
	metadata.Break()
	_, err := s.mgr.GetCache().GetInformer(t.Context(), &corev1.ConfigMap{})
	must(t, err)
	woken.await(t, "owner", "<nil> new")
}

func TestNoEventIsAheadOfTheInformerThatTakesOver(t *testing.T) {
	t.Parallel()
	s, configMap := newWideningSite(t)
	// The informer gets its list after the first close, and its watch after the second.
	isListed, getsList, getsWatch := make(chan bool), make(chan bool), make(chan bool)
	s.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
			switch query := request.URL.Query(); {
			case wantsMetadata(request) || !strings.HasSuffix(request.URL.Path, "/configmaps") || query.Has("fieldSelector"):
			case query.Has("sendInitialEvents"):
				return &http.Response{Request: request, StatusCode: http.StatusBadRequest, Body: http.NoBody}, nil
			case query.Has("watch"):
				<-getsWatch
			default:
				defer func() {
					close(isListed)
					<-getsList
				}()
			}
			return next.RoundTrip(request)
		})
	})
	woken := s.build().follow(narrowed.ServiceAccountOwnsConfigMap())
	woken.await(t, "owner", "<nil> old")
	woken.take("owner")
	_, err := s.mgr.GetCache().GetInformer(t.Context(), &corev1.ConfigMap{}, cache.BlockUntilSynced(false))
	must(t, err)

	<-isListed
	patch(t, configMap, `{"data":{"value":"new"}}`)
	later := oldChild(s, narrowed.ServiceAccountOwnsConfigMap(), &corev1.ConfigMap{ObjectMeta: named(s.namespace, "later")})
	patch(t, later, `{"data":{"a":"b"}}`)
	for _, step := range []chan bool{getsList, getsWatch} {
		time.Sleep(faultTime)
		close(step)
	}
	woken.await(t, "owner", "<nil> new")
	wantNoLine(t, woken, "owner", "old")
}
