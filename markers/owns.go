package markers

// Owns is +kube:owns. It also takes the arguments of Relation.
type Owns struct {
	For            string `marker:",optional"`
	Type           string
	Name           string   `marker:",optional"`
	Via            []string `marker:",optional"`
	CrossNamespace bool     `marker:",optional"`
	Record         bool     `marker:",optional"`
	Controller     *bool
	Fields         []string `marker:",optional"`
	Ignore         []string `marker:",optional"`
}

func (Owns) definition() definition {
	return definition{
		name: "owns", places: onSubject, generates: "WidgetOwns<Name>()",
		summary:    "Generates the watch, index, lookup and cleanup for one kind of child. A change to a child enqueues its owner.",
		example:    `:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},fields=status.phase`,
		isRelation: true,
		arguments: []argument{
			{
				field: "Via", holds: goName, example: "{apps/v1.Deployment,apps/v1.ReplicaSet}",
				help: "The types between the owner and the child, starting with the one that the owner creates.",
			},
			{
				field: "CrossNamespace", holds: plainText, example: "true",
				help: "Allows children in other namespaces. These name their owner in a label and an annotation, " +
					"as a cluster-scoped child of a namespaced owner always does.",
			},
			{
				field: "Record", holds: plainText, example: "true",
				help: "Every child names its owner in a label and an annotation, in any namespace, and never in an ownerReference. " +
					"Children in another cluster need this, since its garbage collector would delete them.",
			},
			{
				field: "Controller", holds: plainText, example: "false",
				help: "With `false`, every ownerReference counts. By default only the one with `controller: true` does.",
			},
		},
	}
}
