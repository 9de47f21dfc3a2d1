//go:build !oldruntime

package managers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"github.com/predicategen/predicate-gen/runtime/audit"
)

// notingWrites returns a configuration that notes each request but a GET.
func notingWrites(writes *lines, before func(*http.Request)) *rest.Config {
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodGet {
				writes.add(request.Method + " " + request.URL.Path)
				before(request)
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

// remember returns a check that the objects of the Pump "a" are as they are now, but for their versions.
func (s *shop) remember() (wantSame func()) {
	read := func() []client.Object {
		objects := []client.Object{
			&plantv1.Pump{ObjectMeta: s.meta("a")}, &corev1.ConfigMap{ObjectMeta: s.meta("a")},
			&corev1.Secret{ObjectMeta: s.meta("a-tls")}, &corev1.ServiceAccount{ObjectMeta: s.meta("a")},
		}
		for _, obj := range objects {
			must(s, kube.Client.Get(s.Context(), client.ObjectKeyFromObject(obj), obj))
			obj.SetResourceVersion("")
		}
		return objects
	}
	before := read()
	return func() {
		if after := read(); !equality.Semantic.DeepEqual(before, after) {
			s.Errorf("the objects were\n%v\nand are\n%v", before, after)
		}
	}
}

func TestAuditProbe(t *testing.T) {
	t.Parallel()
	const woken = audit.Woken
	type outcome struct {
		wiring shopWiring
		states map[string]audit.State
		says   []string
	}
	together(t, map[string]outcome{
		"a correct controller": {shopWiring{}, map[string]audit.State{"Pump": woken, "ConfigMap": woken, "Secret": woken, "ServiceAccount": woken}, []string{"The run is clean"}},
		"a missing watch": {shopWiring{secrets: noWatch}, map[string]audit.State{"Pump": woken, "ConfigMap": woken, "Secret": audit.Silent, "ServiceAccount": woken},
			[]string{"only a lead", "Look at:\n\tSecret, named at spec.secret: Silent\n"}},
		"an accepted kind": {shopWiring{secrets: noWatch, prepare: func(s *shop) { s.Accept(&corev1.Secret{}) }},
			map[string]audit.State{"Pump": woken, "ConfigMap": woken, "ServiceAccount": woken}, []string{"Accepted", "The run is clean"}},
	}, func(t *testing.T, want outcome) {
		var writes lines
		want.wiring.config = notingWrites(&writes, func(*http.Request) {})
		s := openShop(t, want.wiring)
		s.stock("a")
		if s.quiet(); !strings.Contains(s.Summary(), "not clean") {
			t.Errorf("nothing has changed yet, so nothing is known:\n%s", s.Summary())
		}
		wantSame := s.remember()
		must(t, s.Probe(t.Context()))
		wantSame()
		writes.want(t, 0, "PUT") // Reconcile copies annotations, and must not see Probe's.
		summary := s.Summary()
		if !maps.Equal(s.States(), want.states) {
			t.Errorf("want %v in:\n%s", want.states, summary)
		}
		for _, text := range want.says {
			if !strings.Contains(summary, text) {
				t.Errorf("want %q in:\n%s", text, summary)
			}
		}
		s.findings.want(t, 0, "")
	})
}

func TestAuditProbeCleansUpWhenItIsCancelled(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var writes lines
	s := openShop(t, shopWiring{config: notingWrites(&writes, func(request *http.Request) {
		if request.Method == http.MethodPatch {
			cancel()
		}
	})})
	s.stock("a")
	wantSame := s.remember()
	if err := s.Probe(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantSame()
	writes.want(t, 2, "PATCH")
}

func TestAuditWritesNothingAndAcceptSilencesAKind(t *testing.T) {
	t.Parallel()
	var writes lines
	s := openShop(t, shopWiring{
		config: notingWrites(&writes, func(*http.Request) {}), secrets: noWatch, prepare: func(s *shop) { s.Accept(&corev1.Secret{}) },
	})
	s.stock("a")
	s.stock("b")
	s.quiet()
	shopSteps["Secret"](s, "a", "rotated")
	harmlessSteps[0](s, "b", "other")
	awaitSummary(t, s.Summary, "of which it forced 1.")
	awaitVerdicts(t, s.Summary)
	s.findings.want(t, 0, "")
	if got := writes.with(""); len(got) != writes.count("POST /api/v1/namespaces/"+s.namespace+"/configmaps") {
		t.Errorf("only Reconcile may write, and it only creates: %q", got)
	}
}

func TestAuditSaysWhatItMayNotWatch(t *testing.T) {
	t.Parallel()
	s := openShop(t, shopWiring{config: kube.User(t, shopRules...), secrets: noWatch})
	s.stock("a")
	awaitSummary(t, s.Summary, "Audit has no permission to list and watch Secret.")
	if summary := s.Summary(); !strings.Contains(summary, "not clean") || s.States()["Secret"] != audit.NotExercised {
		t.Error(summary)
	}
	wantError(t, s.Probe(t.Context()), fmt.Sprintf("probing ServiceAccount %s/a: ", s.namespace))
}

var shopRules = []rbacv1.PolicyRule{
	{APIGroups: []string{"*"}, Resources: []string{"pumps", "configmaps", "serviceaccounts"}, Verbs: []string{"list", "watch", "create"}},
	{APIGroups: []string{"*"}, Resources: []string{"secrets", "pumps/finalizers"}, Verbs: []string{"get", "update"}},
}
