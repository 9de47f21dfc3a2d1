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

	Func           string   `marker:",optional"`
	NamespacePath  string   `marker:",optional"`
	CrossNamespace bool     `marker:",optional"`
	FixedNamespace bool     `marker:",optional"`
	AnyGroup       bool     `marker:",optional"`
	When           []string `marker:",optional"`
}

func (Ref) definition() definition {
	return definition{
		name: "ref", places: anywhere, generates: "WidgetRefs<Name>()",
		summary: "Generates the watch, index and lookup for objects that the subject names. A change to one enqueues each subject that names it.\n\n" +
			"A reference is a string, a struct with a `name`, or a Pod template. [References](references.md) has the rules.\n\n" +
			"Markers with the same subject and name share one function and one index. A change counts if it counts for any of them.",
		example:    `:type=core/v1.Secret,path=spec.tlsSecret,fields=data`,
		isRelation: true,
		arguments: []argument{
			{field: "Path", holds: fieldPath, example: "spec.tlsSecret", help: "Where the reference is. A marker on a field takes no `path` or `func`, and any other takes one of the two."},
			{
				field: "Func", holds: goName, example: "SecretsOf",
				help: "An exported `func(*Widget) []types.NamespacedName` or `func(*Widget) []string` that returns the names. " + pureFunction,
			},
			{
				field: "NamespacePath", holds: fieldPath, example: "tokenNamespace",
				help: "The string that holds the namespace, where the reference itself has none. It is the JSON name of a field beside the reference, or a path from the subject.",
			},
			{
				field: "CrossNamespace", holds: plainText, example: "true",
				help: "Reads a string such as `certs/tls` as a namespace and a name, so whoever writes the string can point at any namespace. " +
					"By default such a string names nothing, unless the subject is cluster-scoped.",
			},
			{
				field: "FixedNamespace", holds: plainText, example: "true",
				help: "The targets are in one namespace, such as the operator's own, which you pass to `InNamespace` at run time. Without that call, setting up the watch fails.",
			},
			{
				field: "AnyGroup", holds: plainText, example: "true",
				help: "Does not read the reference's `group`, `apiGroup` or `apiVersion`. Use it if Reconcile goes by the kind alone.",
			},
			{
				field: "When", holds: fieldTest, example: "spec.tls.enabled",
				help: "Conditions that the subject must meet for this marker to name anything. Their paths start at the subject, on a field too.",
			},
		},
	}
}
