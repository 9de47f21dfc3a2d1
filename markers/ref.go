package markers

// Ref is +kube:ref. It also takes the arguments of Relation.
type Ref struct {
	For          string `marker:",optional"`
	Type         string
	Name         string   `marker:",optional"`
	Path         string   `marker:",optional"`
	Fields       []string `marker:",optional"`
	Ignore       []string `marker:",optional"`
	MetadataOnly bool     `marker:",optional"`
}

func (Ref) definition() definition {
	return definition{
		name: "ref", places: anywhere, generates: "WidgetRefs<Name>()",
		summary: "Generates the watch, index and lookup for objects that the subject names. A change to one enqueues each subject that names it.\n\n" +
			"A reference is a string, a label's value, or a struct with `name` and optionally `namespace`, `kind`, and `group`, `apiGroup` or `apiVersion`. " +
			"It can be behind any pointers, lists and maps. " +
			"A string is only ever a name: it is not split at a `/`, and takes no namespace from the field beside it.\n\n" +
			"An empty field has the value of its `+kubebuilder:default`. Without a default, an empty namespace is the subject's own, " +
			"and an empty kind or group matches. So `{name: tls}` in namespace `shop` names `shop/tls`.\n\n" +
			"Markers with the same subject and name share one function and one index. A change counts if it counts for any of them.",
		example:    `:type=core/v1.Secret,path=spec.tlsSecret,fields=data`,
		isRelation: true,
		arguments: []argument{
			{field: "Path", holds: fieldPath, example: "spec.tlsSecret", help: "Where the reference is. It is required, except on a field, where it is not allowed."},
		},
	}
}
