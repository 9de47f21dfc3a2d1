package markers

// Cache is +kube:cache.
type Cache struct {
	Label  string
	Except []string `marker:",optional"`
}

func (Cache) definition() definition {
	return definition{
		name: "cache", places: []Place{OnPackage}, generates: "ManagerCache()",
		summary: "Generates a plan that narrows the manager's cache to what the markers of its output package need. " +
			"A kind that they only own is cached by a label, which `SetOwner` sets. A kind that they only watch as metadata is cached as metadata. " +
			"Reads of anything else go to the API server. An output package has at most one. See [The cache](cache.md).",
		example: `:label="app.kubernetes.io/managed-by=shop"`,
		arguments: []argument{
			{field: "Label", holds: plainText, example: `"app.kubernetes.io/managed-by=shop"`, help: "The key and value of the label that marks the operator's children."},
			{
				field: "Except", holds: goName, example: "{core/v1.Pod,core/v1.Secret}",
				help: "The kinds to cache whole, such as one that your own code watches or often lists.",
			},
		},
	}
}
