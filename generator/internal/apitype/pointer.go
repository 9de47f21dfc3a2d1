package apitype

import "github.com/predicategen/predicate-gen/generator/internal/plan"

// behindDefinedPointer returns elem as code can use it through a type such as
// "type P *metav1.Time", which reaches the fields of its element but none of its methods.
func behindDefinedPointer(pointer, elem *Type) *Type {
	if elem.Kind != Leaf {
		return elem
	}
	plain := *elem
	plain.DefinedPointer = pointer
	switch {
	case elem.Whole == plan.ByMetaTime:
		plain.Whole, plain.Inside = plan.ByTime, "Time"
	case elem.Whole == plan.ByTime, elem.Whole == plan.ByBigInt, elem.Whole == plan.ByProto:
		plain.Whole = plan.ByReflection
	case elem.Scalar == plan.IntOrString:
		plain.Scalar = plan.NotScalar
	case elem.Scalar != plan.Quantity:
		return elem
	}
	return &plain
}
