package markers

// Resource is +kube:resource.
type Resource struct {
	For     string `marker:",optional"`
	Group   *string
	Version string `marker:",optional"`
	Plural  string `marker:",optional"`
	Scope   string `marker:",optional"`
	As      string `marker:",optional"`
}

func (Resource) definition() definition {
	return definition{
		name: "resource", places: onSubject,
		summary: "States facts about a kind that its source leaves out. Without this marker, the group comes from `+groupName` or `const GroupName`, " +
			"and the version from `+versionName` or the package's name. The scope and plural come from the last `+kubebuilder:resource`, " +
			"`+genclient:nonNamespaced` and `+resourceName`. If those are missing too, the kind is namespaced " +
			"and has the plural that controller-gen would give it. Check the plural of another project's type before you use `rbac=true`.",
		example: `:group=example.com,version=v1,scope=Namespaced`,
		arguments: []argument{
			forArgument(),
			{field: "Group", holds: plainText, example: "example.com", help: "The API group. The core group is `\"\"`."},
			{field: "Version", holds: plainText, example: "v1", help: "The API version."},
			{field: "Plural", holds: plainText, example: "widgets", help: "The resource's name in RBAC rules."},
			{field: "Scope", holds: plainText, example: "Cluster", help: "`Namespaced` or `Cluster`."},
			{
				field: "As", holds: plainText, example: "ShipWidget",
				help: "What to call the kind in the names of generated functions, such as `ShipWidgetController` and `FleetOwnsShipWidget`. " +
					"This name never gets a [prefix](#names).",
			},
		},
	}
}
