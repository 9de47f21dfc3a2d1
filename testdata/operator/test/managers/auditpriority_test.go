//go:build !oldruntime && !midruntime

package managers

import (
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"
)

func TestAuditTakesAPriorityForNoRequeue(t *testing.T) {
	t.Parallel()
	s := openShop(t, shopWiring{secrets: noWatch, result: ctrl.Result{Priority: new(5)}})
	s.stock("a")
	s.quiet()
	shopSteps["Secret"](s, "a", "rotated")
	s.findings.await(t, "Secret ns/a-tls changed (data), and ns/a was not reconciled. A forced reconcile went on to update ConfigMap ns/a. It needs")
}
