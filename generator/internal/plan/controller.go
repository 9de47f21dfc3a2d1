package plan

// Controller is a +kube:controller. It sets up some of its subject's relations, and all of its indexes.
type Controller struct {
	Func
	// Suffix is the marker's name=, or "".
	Suffix    string
	Primary   *Predicate
	Relations []Related
	// RBAC lists the kinds to write rules for.
	RBAC []*Kind
	// Audit says that the controller has an Audit method.
	Audit bool
}
