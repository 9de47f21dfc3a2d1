package apitype

import (
	"errors"
	"fmt"
	"go/types"
	"math"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Literal checks text against the type at the end of the route, and returns it
// in the spelling of plan.Test. An error reads on from the value's path.
func (r Route) Literal(text string) (string, error) {
	t := r.End()
	if t.Scalar == plan.NotScalar {
		if t.Kind == List || t.Kind == Map {
			return "", fmt.Errorf("has type %s, which no single value equals; add [*] to test its items", t)
		}
		if t.DefinedPointer != nil && t.Whole == plan.Identical {
			return "", fmt.Errorf("has type %s, a defined pointer type, which lacks the methods that a comparison needs; declare it as an alias, with = after type %s", t, t.DefinedPointer.Name())
		}
		if t.Members() == nil {
			return "", fmt.Errorf("has type %s, whose values cannot be written in a marker; test whether it is set", t)
		}
		return "", fmt.Errorf("has type %s, which no single value equals; test a field of it, or whether it is set", t)
	}
	value, err := parseLiteral(t, text)
	if err != nil {
		return "", fmt.Errorf("has type %s, and %q is not such a value; %w", t, text, err)
	}
	return value, nil
}

func parseLiteral(t *Type, text string) (string, error) {
	advise := func(err error, advice string) error {
		if err != nil {
			return errors.New(advice)
		}
		return nil
	}
	bits := func() int { return int(8 * types.SizesFor("gc", "amd64").Sizeof(t.Go.Underlying())) }
	switch t.Scalar {
	case plan.Bool, plan.DefinedBool:
		if text != "true" && text != "false" {
			return "", errors.New("write true or false")
		}
	case plan.Int:
		number, err := strconv.ParseInt(text, 10, bits())
		return strconv.FormatInt(number, 10), advise(err, "write a whole number in its range")
	case plan.Uint:
		number, err := strconv.ParseUint(text, 10, bits())
		return strconv.FormatUint(number, 10), advise(err, "write a whole number in its range")
	case plan.Float32, plan.Float64:
		number, err := strconv.ParseFloat(text, bits())
		if math.IsNaN(number) || math.IsInf(number, 0) {
			err = strconv.ErrRange
		}
		return strconv.FormatFloat(number+0, 'g', -1, bits()), advise(err, "write a number such as 0.5")
	case plan.Quantity:
		_, err := resource.ParseQuantity(text)
		return text, advise(err, "write a quantity such as 500m or 1Gi")
	case plan.Duration:
		duration, err := time.ParseDuration(text)
		return strconv.FormatInt(int64(duration), 10), advise(err, "write a duration such as 90s")
	}
	return text, nil
}
