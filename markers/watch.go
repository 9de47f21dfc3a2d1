package markers

// Watch is +kube:watch.
type Watch struct{}

func (Watch) definition() definition {
	return definition{
		name: "watch", places: onField,
		summary: "Adds the field to what the subject's unnamed predicate watches. Use it for a status field that another controller writes.",
	}
}
