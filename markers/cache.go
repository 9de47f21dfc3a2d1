package markers

// Cache is +kube:cache.
type Cache struct {
	Label  string   `marker:",optional"`
	Except []string `marker:",optional"`
	Strict bool     `marker:",optional"`
}

func (Cache) definition() definition {
	return definition{
		name: "cache", places: []Place{OnPackage}, generates: "ManagerCache()",
		summary: "Generates a plan under which the manager caches only the metadata of the kinds that relations watch, and reads whole objects when they are asked for. " +
			"An output package has at most one. See [The cache](cache.md).",
		example: `:label="app.kubernetes.io/managed-by=shop"`,
		arguments: []argument{
			{field: "Label", holds: plainText, example: `"app.kubernetes.io/managed-by=shop"`, help: "Objects with this label are cached whole, so reading them costs no request. `SetOwner` adds it."},
			{field: "Except", holds: goName, example: "{core/v1.Pod,core/v1.Secret}", help: "The kinds to cache whole, such as one that Reconcile often lists."},
			{field: "Strict", holds: plainText, example: "true", help: "Caches a kind that is only owned by `label` alone. An object without the label is then NotFound, and wakes nothing."},
		},
	}
}
