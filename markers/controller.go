package markers

// Controller is +kube:controller.
type Controller struct {
	For   string `marker:",optional"`
	RBAC  bool   `marker:"rbac,optional"`
	Audit bool   `marker:",optional"`
}

func (Controller) definition() definition {
	return definition{
		name: "controller", places: onSubject, generates: "WidgetController()",
		summary: "Generates one call that sets up the subject's unnamed predicate, and every watch and index that its other markers declare. " +
			"It implies `+kube:predicate` if the subject has no unnamed one. " +
			"That predicate also passes each update that makes a `+kube:ref` name another object, even in `status`.",
		example: `:rbac=true`,
		arguments: []argument{
			forArgument(),
			{field: "RBAC", holds: plainText, example: "true", help: "Writes `+kubebuilder:rbac` markers for get, list and watch on the watched kinds."},
			{
				field: "Audit", holds: plainText, example: "true",
				help: "Generates the controller's `Audit`, `AuditSummary` and `Auditor` methods, which find the events that it loses, and the type `AuditFinding`.",
			},
		},
	}
}
