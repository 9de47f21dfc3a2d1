package markers

// Compare is +kube:compare. Its value is the name of a function.
type Compare string

func (Compare) definition() definition {
	return definition{
		name: "compare", places: onField, example: "=SameHost",
		summary: "Compares the field with an exported `func(a, b T) bool` of the field's package, where T is the field's type. " +
			"The function returns true for equal values, and must not change them.",
	}
}
