package markers

// Normalize is +kube:normalize.
type Normalize struct {
	For string `marker:",optional"`
}

func (Normalize) definition() definition {
	return definition{
		name: "normalize", places: onSubject, generates: "WidgetNormalizer()",
		summary: "Generates wrappers for your own handlers and predicates. " +
			"A deleted object then always reaches them with a deletion timestamp, even if it had no finalizer.",
		arguments: []argument{forArgument()},
	}
}
