package markers

// Reads is +kube:reads. Its arguments are those of Relation.
type Reads struct{}

func (Reads) definition() definition {
	return definition{
		name: "reads", places: onSubject, generates: "WidgetReads<Name>()",
		summary: "Generates a watch for objects that no path can name. A change to one enqueues each subject whose last reconcile read it, " +
			"looked for it, or listed it.\n\n" +
			"The subject needs `+kube:controller`. Reconcile must read through that controller's `Client` or `Reader`.",
		example:    `:type=core/v1.Secret,fields=data`,
		isRelation: true,
	}
}
