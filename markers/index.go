package markers

// Index is +kube:index.
type Index struct {
	For       string   `marker:",optional"`
	Name      string   `marker:",optional"`
	Path      string   `marker:",optional"`
	When      []string `marker:",optional"`
	KeepEmpty bool     `marker:",optional"`
	Func      string   `marker:",optional"`
}

const pureFunction = "Its package is written as for a type. Its result must depend on the object alone, which it must not change."

func (Index) definition() definition {
	return definition{
		name: "index", places: anywhere, generates: "WidgetBy<Name>()",
		summary: "Generates a cache index and its lookup. The keys are strings, numbers or booleans. If the path ends at a map, they are the map's keys. " +
			"Markers with the same subject and name share one index, to which each adds its keys while its own `when` holds.",
		example: `:name=Image,path=spec.image`,
		arguments: []argument{
			forArgument(),
			{
				field: "Name", holds: plainText, example: "Image",
				help: "The end of the function's name. The default is the name of the Go field or function, or the part of the map key after its last `/`.",
			},
			{field: "Path", holds: fieldPath, example: "spec.containers[*].image", help: "Where the keys are. A marker on a field takes no `path` or `func`, and any other takes one of the two."},
			{field: "Func", holds: goName, example: "HostsOf", help: "An exported `func(*Widget) []string` that returns the keys. " + pureFunction},
			{field: "When", holds: fieldTest, example: "status.phase==Running", help: "Conditions that an object must meet to be indexed. Their paths start at the subject."},
			{field: "KeepEmpty", holds: plainText, example: "true", help: "Indexes empty and absent values under the key `\"\"`. By default they are left out."},
		},
	}
}
