package markers

// Selects is +kube:selects. It also takes the arguments of Relation.
type Selects struct {
	Path           string   `marker:",optional"`
	All            bool     `marker:",optional"`
	CrossNamespace bool     `marker:",optional"`
	When           []string `marker:",optional"`
}

func (Selects) definition() definition {
	return definition{
		name: "selects", places: anywhere, generates: "WidgetSelects<Name>()",
		summary: "Generates the watch, index and lookup for objects that the subject selects by label. " +
			"A change to one enqueues each subject that selects its old or its new labels.\n\n" +
			"A selector is a `metav1.LabelSelector` or a plain map of labels. [Relations](relations.md#selects) has the rules.",
		example:    `:type=core/v1.Pod,path=spec.selector,fields=status.phase`,
		isRelation: true,
		arguments: []argument{
			{field: "Path", holds: fieldPath, example: "spec.selector", help: "Where the selector is. It is required, except on a field or with `all`, where it is not allowed."},
			{field: "All", holds: plainText, example: "true", help: "Selects every object, as an empty LabelSelector would."},
			{
				field: "CrossNamespace", holds: plainText, example: "true",
				help: "Selects in every namespace. By default a namespaced subject selects namespaced objects only in its own.",
			},
			{field: "When", holds: fieldTest, example: "spec.mode==Auto", help: "Conditions that a subject must meet to select anything. Their paths start at the subject."},
		},
	}
}
