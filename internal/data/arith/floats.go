package arith

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// NaN and the infinities carry through arithmetic, but finite operands never make them: that is an error.

func (o Operation) floats(a *vector.Arena, x, y *vector.Vector, nulls []bool) (*vector.Vector, error) {
	out := vector.NewFloats(a, x.Len)
	out.Nulls = nulls
	[...]func(dst, a, b []int64){
		types.Add: kernel.AddFloats, types.Subtract: kernel.SubtractFloats, types.Multiply: kernel.MultiplyFloats,
		types.Divide: kernel.DivideFloats, types.Modulo: floatRemainders,
	}[o.Op](out.Ints, x.Ints, y.Ints)
	Round(out, o.Result)
	for row := range NotFinite(a, out).All() {
		switch left, right := x.Floats()[row], y.Floats()[row]; {
		case right == 0 && !math.IsNaN(left) && (o.Op == types.Divide || o.Op == types.Modulo):
			return nil, divisionByZero()
		case kernel.IsFinite(left) && kernel.IsFinite(right):
			return nil, Overflow(o.Result)
		}
	}
	if o.RefusesUnderflow {
		return out, CheckUnderflow(a, out, x, y)
	}
	return out, nil
}

// CheckUnderflow returns an error if a result is zero, where each operand is finite and not zero.
func CheckUnderflow(a *vector.Arena, result *vector.Vector, operands ...*vector.Vector) error {
	rows := zeros(a, result)
	if rows.Count() == 0 {
		return nil
	}
	for _, v := range operands {
		rows.AndNot(zeros(a, v))
		rows.AndNot(NotFinite(a, v))
	}
	if rows.Count() == 0 {
		return nil
	}
	return sqlerr.New(sqlerr.OutOfRange, "arithmetic underflow: a value is too near zero for its type")
}

// zeros returns the rows of a flat vector of floats that are zero, of either sign, and not NULL.
func zeros(a *vector.Arena, v *vector.Vector) kernel.Mask {
	rows, negative := a.Mask(v.Len), a.Mask(v.Len)
	kernel.InRange(rows, kernel.Whole(v.Ints), 0, 0)
	kernel.InRange(negative, kernel.Whole(v.Ints), math.MinInt64, math.MinInt64)
	rows.Or(negative)
	if v.Nulls != nil {
		rows.AndNot(v.NullRows(a))
	}
	return rows
}

func floatRemainders(dst, a, b []int64) {
	x, y := kernel.Reinterpret[float64](a), kernel.Reinterpret[float64](b)
	for i := range dst {
		dst[i] = int64(math.Float64bits(math.Mod(x[i], y[i])))
	}
}

// Round rounds freshly computed floats to t.
func Round(v *vector.Vector, t types.Type) {
	if t.Kind == types.KindReal {
		values := v.Floats()
		for i, f := range values {
			values[i] = float64(float32(f))
		}
	}
}

// NotFinite returns the rows of a flat vector of floats that are NaN or infinite, and not NULL.
func NotFinite(a *vector.Arena, v *vector.Vector) kernel.Mask {
	rows := a.Mask(v.Len)
	kernel.NotFinite(rows, a.Mask(v.Len), v.Ints)
	if v.Nulls != nil {
		rows.AndNot(v.NullRows(a))
	}
	return rows
}

// CheckSums mends sums that are not finite. Each becomes the sum of just its terms that were not, which
// infinite gives. Where that is zero there were none, so the sum overflowed.
func CheckSums(a *vector.Arena, sums *vector.Vector, infinite func(row int) float64) error {
	for row := range NotFinite(a, sums).All() {
		sums.Floats()[row] = infinite(row)
		if sums.Floats()[row] == 0 {
			return Overflow(types.Float)
		}
	}
	return nil
}

// Deviation returns x-mean for a variance. It is NaN if either is not finite, and otherwise finite.
// So a variance that is NaN had such an input, and one that is infinite overflowed.
func Deviation(x, mean float64) float64 {
	switch delta := x - mean; {
	case kernel.IsFinite(delta):
		return delta
	case kernel.IsFinite(x) && kernel.IsFinite(mean):
		return math.Copysign(math.MaxFloat64, delta)
	}
	return math.NaN()
}

// CheckVariances returns an error if one that was computed with Deviation overflowed.
func CheckVariances(a *vector.Arena, v *vector.Vector) error {
	for row := range NotFinite(a, v).All() {
		if math.IsInf(v.Floats()[row], 0) {
			return Overflow(types.Float)
		}
	}
	return nil
}
