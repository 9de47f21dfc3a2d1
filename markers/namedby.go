package markers

// NamedBy is +kube:namedBy. It is a Ref that starts at the other kind.
type NamedBy Ref

func (NamedBy) definition() definition {
	return definition{
		name: "namedBy", places: onSubject, generates: "WidgetNamedBy<Name>()",
		summary: "Generates the watch, index and lookup for objects that name the subject, as a Machine names its Cluster. " +
			"A change to one enqueues the subjects that it names, and those that it named before. " +
			"Its arguments start at the kind in `type`.",
		example:    `:type=core/v1.ServiceAccount,path=metadata.labels["example.com/widget"]`,
		isRelation: true,
		arguments: []argument{
			{field: "Path", holds: fieldPath, example: "spec.clusterName", help: "Where the other kind names the subject. A marker takes this or `func`."},
			{field: "Func", holds: goName, example: "WidgetsOf", help: "As for `+kube:ref`, with the other kind as its parameter."},
			{field: "NamespacePath", holds: fieldPath, example: "spec.clusterNamespace", help: "The string that holds the subject's namespace. The default is the other object's own."},
			{field: "CrossNamespace", holds: plainText, example: "true", help: "Reads a string such as `shop/web` as a namespace and a name."},
			{field: "FixedNamespace", holds: plainText, example: "true", help: "The subjects are in one namespace, which you pass to `InNamespace` at run time."},
			{field: "AnyGroup", holds: plainText, example: "true", help: "Does not read the reference's `group`, `apiGroup` or `apiVersion`."},
			{field: "When", holds: fieldTest, example: "spec.enabled", help: "Conditions that the other object must meet to name anything."},
		},
	}
}
