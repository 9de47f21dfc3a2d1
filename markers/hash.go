package markers

// Hash is +kube:hash.
type Hash struct {
	For       string   `marker:",optional"`
	Name      string   `marker:",optional"`
	Fields    []string `marker:",optional"`
	Ignore    []string `marker:",optional"`
	Unordered []string `marker:",optional"`
	Unkeyed   bool     `marker:",optional"`
}

func (Hash) definition() definition {
	return definition{
		name: "hash", places: onSubject, generates: "Widget<Name>Hash()",
		summary: "Generates a hash that is safe to store, for example in a Pod template. Two objects have one hash exactly when " +
			"a predicate on the same fields finds them equal, and an upgrade does not change it. " +
			"Without `fields` it covers every top-level field except apiVersion, kind, metadata and status. " +
			"The subject can also be a struct that is no kind, as in `for=core/v1.PodTemplateSpec`. All of its fields count then.\n\n" +
			"A hash that covers a Secret's data needs a key, as in `SecretHash().Keyed(key).Sum(secret)`.",
		example: `:name=Template,fields=spec.template`,
		arguments: []argument{
			forArgument(),
			{field: "Name", holds: plainText, example: "Template", help: "Part of the function's name, for a subject with several hashes."},
			{field: "Fields", holds: fieldPath, example: "{spec.image,spec.args}", help: "The paths to hash, in place of the default."},
			ignoreArgument(),
			{field: "Unordered", holds: fieldPath, example: "spec.hosts", help: "Paths of lists whose order does not count."},
			{
				field: "Unkeyed", holds: plainText, example: "true",
				help: "Lets a Secret's data be hashed without a key. Whoever can read such a hash can test guesses of the data, so it suits a private key and not a password.",
			},
		},
	}
}
