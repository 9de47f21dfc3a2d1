package markers

// Controller is +kube:controller.
type Controller struct {
	For          string   `marker:",optional"`
	Name         string   `marker:",optional"`
	Predicate    string   `marker:",optional"`
	Relations    []string `marker:",optional"`
	Unstructured bool     `marker:",optional"`
	RBAC         bool     `marker:"rbac,optional"`
	Audit        bool     `marker:",optional"`
}

func (Controller) definition() definition {
	return definition{
		name: "controller", places: onSubject, generates: "Widget<Name>Controller()",
		summary: "Generates one call that sets up the subject's unnamed predicate, and every watch and index that its other markers declare. " +
			"It implies `+kube:predicate` if the subject has no unnamed one. " +
			"That predicate also passes each update that makes a `+kube:ref` name another object, even in `status`.",
		example: `:rbac=true`,
		arguments: []argument{
			forArgument(),
			{field: "Name", holds: plainText, example: "Notes", help: "Tells a further controller of the subject from the first. This one is `WidgetNotesController()`, and `widget_notes` in logs and metrics."},
			{field: "Predicate", holds: plainText, example: "Notes", help: "The subject's `+kube:predicate` of this name takes the place of the unnamed one."},
			{
				field: "Relations", holds: plainText, example: "{OwnsDeployment,RefsSecret}",
				help: "The relations to set up, by their function names without the subject. The default is all of them, and `{}` is none.",
			},
			{
				field: "Unstructured", holds: plainText, example: "true",
				help: "Watches and indexes the subject as Unstructured, for a Reconcile that reads it in that form. All controllers of a subject must agree in this.",
			},
			{field: "RBAC", holds: plainText, example: "true", help: "Writes `+kubebuilder:rbac` markers for get, list and watch on the watched kinds."},
			{
				field: "Audit", holds: plainText, example: "true",
				help: "Generates the controller's `Audit`, `AuditSummary` and `Auditor` methods, which find the events that it loses, and the type `AuditFinding`.",
			},
		},
	}
}
