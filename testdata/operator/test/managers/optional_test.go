package managers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// countingDiscovery returns a configuration that counts its requests for the groups, versions and kinds that are served.
func countingDiscovery(requests *atomic.Int32) *rest.Config {
	config := rest.CopyConfig(kube.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if strings.HasPrefix("/apis/"+plantv1.GroupVersion.String(), request.URL.Path) {
				requests.Add(1)
			}
			return next.RoundTrip(request)
		})
	})
	return config
}

func TestAMissingOptionalKindCostsAReconcileNoRequest(t *testing.T) {
	t.Parallel()
	const reconciles = 200
	docks := map[*site]*plantv1.Dock{}
	for name, add := range outermostSetups {
		var requests atomic.Int32
		s := newSite(t, countingDiscovery(&requests))
		dock := create(t, &plantv1.Dock{ObjectMeta: s.meta("dock"), Crane: "crane", Selector: map[string]string{"app": "dock"}})
		docks[s] = dock
		add(s, watches.DockController(), reconcile.Func(func(ctx context.Context, _ reconcile.Request) (result reconcile.Result, _ error) {
			owned, ownsErr := watches.DockOwnsCrane().List(ctx, s.GetClient(), dock)
			named, refErr := watches.DockRefsCrane().Get(ctx, s.GetClient(), dock)
			selected, selectsErr := watches.DockSelectsCrane().List(ctx, s.GetClient(), dock)
			if err := errors.Join(ownsErr, refErr, selectsErr); err != nil {
				s.reconciled.add("failed: " + err.Error())
				return result, err
			}
			if s.reconciled.add(fmt.Sprintf("owns %d, names %d, selects %d", len(owned), len(named), len(selected))); s.reconciled.count("") < reconciles {
				result.RequeueAfter = time.Microsecond
			}
			return result, nil
		}))
		s.run()
		s.reconciled.await(t, "")
		before := requests.Load()
		cluster.Eventually(t, func() error {
			if got := s.reconciled.count(""); got < reconciles {
				return fmt.Errorf("only %d reconciles", got)
			}
			return nil
		})
		// The three watches poll meanwhile, at a pace that slows down.
		if got := requests.Load() - before; got > reconciles/2 {
			t.Errorf("%s: %d reconciles came with %d discovery requests", name, reconciles, got)
		}
		s.reconciled.want(t, 0, "failed")
	}

	must(t, installCRD(plantCRD("cranes")))
	for s, dock := range docks {
		crane := &plantv1.Crane{ObjectMeta: s.meta(dock.Crane)}
		crane.Labels = dock.Selector
		must(t, watches.DockOwnsCrane().SetOwner(dock, crane))
		cluster.Eventually(t, func() error { return kube.Client.Create(t.Context(), crane) })
		s.reconciled.await(t, "owns 1, names 1, selects 1")
	}
}
