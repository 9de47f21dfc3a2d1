package markers

// Hash is +kube:hash.
type Hash struct {
	For       string   `marker:",optional"`
	Name      string   `marker:",optional"`
	Fields    []string `marker:",optional"`
	Ignore    []string `marker:",optional"`
	Unordered []string `marker:",optional"`
}

func (Hash) definition() definition {
	return definition{
		name: "hash", places: onSubject, generates: "Widget<Name>Hash()",
		summary: "Generates a hash that is safe to store, for example in a Pod template. Two objects have one hash exactly when " +
			"a predicate on the same fields finds them equal, and an upgrade does not change it. " +
			"Without `fields` it covers every top-level field except apiVersion, kind, metadata and status.",
		example: `:name=Template,fields=spec.template`,
		arguments: []argument{
			forArgument(),
			{field: "Name", holds: plainText, example: "Template", help: "Part of the function's name, for a subject with several hashes."},
			{field: "Fields", holds: fieldPath, example: "{spec.image,spec.args}", help: "The paths to hash, in place of the default."},
			ignoreArgument(),
			{field: "Unordered", holds: fieldPath, example: "spec.hosts", help: "Paths of lists whose order does not count."},
		},
	}
}
