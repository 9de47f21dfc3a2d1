package markers

// Ignore is +kube:ignore.
type Ignore struct{}

func (Ignore) definition() definition {
	return definition{
		name: "ignore", places: onField,
		summary: "Leaves the field out of comparisons, unless a path in `fields` names it or something inside it.",
	}
}
