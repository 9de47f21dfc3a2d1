package goname

import (
	"go/constant"
	"go/types"
	"strconv"
	"time"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// NoteConstant has the output check that a constant keeps its value, if the output can name it.
func (r *Resolver) NoteConstant(declared *types.Const) {
	noted := plan.Constant{GoName: r.goName(declared), IsFloat: declared.Val().Kind() == constant.Float, Value: declared.Val().ExactString()}
	noted.Checked = r.whyUnusable(declared) == ""
	if noted.IsFloat {
		number, _ := constant.Float64Val(declared.Val())
		noted.Value = strconv.FormatFloat(number, 'g', -1, 64)
	}
	noted.Words = noted.Value
	if apitype.IsDuration(declared.Type()) {
		nanoseconds, _ := constant.Int64Val(declared.Val())
		noted.Words = time.Duration(nanoseconds).String()
	}
	r.constants.Add(noted)
}

// Constants returns the constants that were noted, or nil if there are none.
func (r *Resolver) Constants() *plan.Constants {
	if r.constants.All == nil {
		return nil
	}
	return &r.constants
}
