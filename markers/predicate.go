package markers

// Predicate is +kube:predicate.
type Predicate struct {
	For         string   `marker:",optional"`
	Name        string   `marker:",optional"`
	Fields      []string `marker:",optional"`
	Ignore      []string `marker:",optional"`
	Unordered   []string `marker:",optional"`
	Only        []string `marker:",optional"`
	When        []string `marker:",optional"`
	Becomes     []string `marker:",optional"`
	Skip        []string `marker:",optional"`
	DropDeletes bool     `marker:",optional"`
	Also        []string `marker:",optional"`
	EveryUpdate bool     `marker:",optional"`
}

func (Predicate) definition() definition {
	ignore := ignoreArgument()
	ignore.example = "{spec.replicas,metadata.finalizers}"
	ignore.help += " Changes to `metadata.finalizers` and `metadata.ownerReferences` always count, unless you list them here. " +
		"So does a new `metadata.generation`, if the type has an `observedGeneration` and all of `spec` is watched."
	return definition{
		name: "predicate", places: onSubject, generates: "Widget<Name>Predicate()",
		summary: "Generates a predicate that passes every deletion, and each update that changes a watched field. " +
			"Without `fields` or `becomes` it watches the desired state: labels, annotations, and every top-level field " +
			"except apiVersion, kind, metadata and status.",
		example: `:name=Rollout,fields={spec.image,spec.replicas},when=!spec.paused`,
		arguments: []argument{
			forArgument(),
			{field: "Name", holds: plainText, example: "Rollout", help: "Part of the function's name, for a subject with several predicates."},
			{field: "Fields", holds: fieldPath, example: "{spec.image,spec.replicas}", help: "The paths to watch, in place of the desired state."},
			{field: "Also", holds: fieldPath, example: "{status.restarts,status.phase}", help: "Paths to watch as well as the desired state."},
			ignore,
			everyUpdateArgument(),
			{field: "Unordered", holds: fieldPath, example: "spec.hosts", help: "Paths of lists whose order does not count."},
			{
				field: "Only", holds: fieldTest, example: "spec.class==internal",
				help: "Conditions that select this operator's objects. Every event of any other object is dropped, even its deletion.",
			},
			{
				field: "When", holds: fieldTest, example: "!spec.paused",
				help: "An object is paused while one of these conditions is false. Events of a paused object are dropped, except those of its deletion.",
			},
			{field: "Becomes", holds: fieldTest, example: "status.phase==Ready", help: "Pass an update when these conditions go from false to true."},
			{
				field: "Skip", holds: plainText, example: "{create,resync}",
				help: "Kinds of event to drop, unless they are part of a deletion: `create` (which includes the list at start-up), " +
					"`update` (which includes resyncs), `generic` or `resync`.",
			},
			{
				field: "DropDeletes", holds: plainText, example: "true",
				help: "Drops Delete events. The earlier steps of a deletion, such as the update that sets deletionTimestamp, still pass.",
			},
		},
	}
}
