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
			"A change to one enqueues each subject that selects its old or its new labels. A change of labels always counts.\n\n" +
			"A selector is a `metav1.LabelSelector` or a plain map of labels. It can be behind any pointers, lists and maps. " +
			"A nil selector and an empty map select nothing, and an empty LabelSelector selects everything. " +
			"For Nodes, an empty or absent map selects every Node, as a Pod's `nodeSelector` does. An invalid selector selects nothing and is logged.\n\n" +
			"Markers with the same subject and name share one function and one index. An object is selected if any of their selectors matches it.",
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
