package plan

import "slices"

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

// Uses reports whether the controller sets up a predicate or a relation.
func (c *Controller) Uses(watcher Watcher) bool {
	related, isRelation := watcher.(Related)
	return watcher == Watcher(c.Primary) || isRelation && slices.Contains(c.Relations, related)
}
