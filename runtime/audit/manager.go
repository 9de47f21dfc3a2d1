package audit

import (
	stock "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/predicategen/predicate-gen/runtime/controller"
)

// Manager returns the manager that New was given, but one that adds Source and Reconciler to the
// controller that is built with it. A test can pass it to a SetupWithManager that knows nothing of Audit.
func (a *Auditor) Manager() manager.Manager {
	return auditingManager{a.manager, a}
}

type auditingManager struct {
	manager.Manager
	auditor *Auditor
}

func (m auditingManager) Add(runnable manager.Runnable) error {
	built, isController := runnable.(stock.Controller)
	if !isController {
		return m.Manager.Add(runnable)
	}
	if err := built.Watch(m.auditor.Source()); err != nil {
		return err
	}
	return controller.Wrapping(m.Manager, m.auditor.Reconciler).Add(runnable)
}
