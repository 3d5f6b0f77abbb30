package convert

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// exactQuickly handles the common inputs in 64 bits, or returns nil.
func (j *job) exactQuickly() (out *vector.Vector) {
	const mostDigits = 18
	switch {
	case j.To.Kind == types.KindBit || j.To.Scale > mostDigits:
	case j.From.IsText():
		out = parsePlainNumbers(j.arena, j.in, j.To.Scale)
	case j.From.IsExact() && j.in.Class == types.ClassInt && j.From.Scale <= j.To.Scale:
		out = arith.Scaled(j.arena, j.in, wide.Pow10(j.To.Scale-j.From.Scale))
	case j.From.IsExact() && j.in.Class == types.ClassInt && j.From.Scale-j.To.Scale <= mostDigits:
		out = j.dropPlaces()
	case j.From.IsFloat():
		out = j.scaleFloats()
	}
	if out == nil {
		return nil
	}
	lo, hi := j.To.Range()
	if out.Min < lo || out.Max > hi {
		out = out.Bounded(j.arena)
	}
	if out.Min < lo || out.Max > hi {
		return nil
	}
	return out
}

func (j *job) dropPlaces() *vector.Vector {
	out, unit := vector.NewInts(j.arena, j.in.Len), wide.Pow10(j.From.Scale-j.To.Scale).Int64()
	half := unit / 2 * int64(kernel.Bit(j.rounds()))
	if j.in.Min < math.MinInt64+half || j.in.Max > math.MaxInt64-half {
		return nil
	}
	for i, x := range j.in.Ints {
		out.Ints[i] = (x + half*(x>>63|1)) / unit
	}
	return out
}

// scaleFloats leaves to wide.FromFloat those that are so near a half that their last digits decide.
func (j *job) scaleFloats() *vector.Vector {
	const largest, doubt = 1 << 40, 1.0 / (1 << 10)
	out, unit, rounds := vector.NewInts(j.arena, j.in.Len), math.Pow10(j.To.Scale), j.rounds()
	for i, f := range j.in.Floats() {
		scaled := f * unit
		switch whole := math.RoundToEven(scaled); {
		case !(math.Abs(scaled) < largest):
			return nil
		case !rounds:
			out.Ints[i] = int64(f)
		case math.Abs(scaled-whole) < 0.5-doubt:
			out.Ints[i] = int64(whole)
		default:
			digits, _ := wide.FromFloat(f, j.To.Scale, true)
			out.Ints[i] = digits.Int64()
		}
	}
	return out
}

// widenQuickly handles numbers that need more than 64 bits at the target's scale, and are sure to fit it, or returns nil.
func (j *job) widenQuickly() *vector.Vector {
	shift := j.To.Scale - j.From.Scale
	if !j.From.IsExact() || j.To.Kind != types.KindDecimal || j.in.Class != types.ClassInt || shift < 0 || !wide.Pow10(shift).IsInt64() {
		return nil
	}
	factor := wide.Pow10(shift).Int64()
	if !j.To.Holds(wide.Product(j.in.Min, factor)) || !j.To.Holds(wide.Product(j.in.Max, factor)) {
		return nil
	}
	out := vector.NewWides(j.arena, j.in.Len)
	for i, x := range j.in.Ints {
		out.Wides[i] = wide.Product(x, factor)
	}
	return out.Narrowed(j.arena)
}
