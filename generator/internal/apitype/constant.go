package apitype

import (
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"strconv"
	"time"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// IsDuration reports whether t is time.Duration.
func IsDuration(t types.Type) bool {
	return qualifiedName(t) == "time.Duration"
}

// TextOf returns a constant's value as a marker writes it, if the constant suits
// the scalar t. An error reads on from the constant's name.
func (t *Type) TextOf(declared *types.Const) (string, error) {
	value, isDuration := declared.Val(), IsDuration(declared.Type())
	if value.Kind() == constant.Unknown {
		return "", errors.New("has a value that does not compile; correct its declaration")
	}
	if isDuration && t.Scalar == plan.Duration {
		nanoseconds, _ := constant.Int64Val(value)
		return time.Duration(nanoseconds).String(), nil
	}
	typeName := types.TypeString(declared.Type(), ImportName)
	text, ok := scalarText(t.Scalar, value)
	if !ok || isDuration && !IsDuration(t.Go) {
		return "", fmt.Errorf("is the %s constant %s; name a constant of the right type, or write the value", typeName, value)
	}
	// Either side may be a plain string or number, as a condition's type often is. Two defined types are a mix-up.
	_, isBasic := t.Go.Underlying().(*types.Basic)
	if own, other := qualifiedName(t.Go), qualifiedName(declared.Type()); isBasic && own != "" && other != "" && own != other {
		return "", fmt.Errorf("has type %s; name a constant of type %s, or write %s", typeName, t, markers.Value{Text: text})
	}
	return text, nil
}

func scalarText(scalar plan.Scalar, value constant.Value) (text string, ok bool) {
	isFloat, whole := scalar == plan.Float32 || scalar == plan.Float64, constant.ToInt(value)
	switch {
	case value.Kind() == constant.Bool:
		return value.String(), scalar.IsBool()
	case value.Kind() == constant.String:
		return constant.StringVal(value), scalar.IsString() || scalar == plan.Bytes || scalar == plan.IntOrString || scalar == plan.Quantity || scalar == plan.Duration
	case whole.Kind() == constant.Int:
		return whole.ExactString(), isFloat || scalar == plan.Int || scalar == plan.Uint || scalar == plan.IntOrString || scalar == plan.Quantity
	case value.Kind() == constant.Float:
		number, _ := constant.Float64Val(value)
		return strconv.FormatFloat(number, 'g', -1, 64), isFloat || scalar == plan.Quantity
	default:
		return "", false
	}
}

// SelectedBy returns the route to the field that a selector tests in the list at the end of r, or nil.
func (r Route) SelectedBy(segment markers.Segment) Route {
	list, name := r.End(), segment.Name
	if list.Kind != List || segment.Kind == markers.KeyPrefix {
		return nil
	}
	if keys := ListKeys(list, r.LastField()); segment.Kind != markers.Selector && len(keys) == 1 {
		name = keys[0]
	}
	item := r.Then(EachHop(list)).Dereferenced()
	if member := item.End().Member(name); member != nil {
		return item.Then(member...).Dereferenced()
	}
	return nil
}
