package markers

// Unordered is +kube:unordered.
type Unordered struct{}

func (Unordered) definition() definition {
	return definition{
		name: "unordered", places: onField,
		summary: "Compares a list in any order. Repeated items count, so `[a, b]` equals `[b, a]` but not `[a, b, b]`.",
	}
}
