package plan

// Controller is a +kube:controller. It sets up all of its subject's relations and indexes.
type Controller struct {
	Func
	Primary *Predicate
	// RBAC lists the kinds to write rules for.
	RBAC []*Kind
	// Audit says that the controller has an Audit method.
	Audit bool
}
