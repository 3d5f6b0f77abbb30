package mathfn

import (
	"math"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/sql/function"
)

func init() {
	topic.DefineTable("GENERATE_SERIES", "exact, exact, [exact]", &function.Table{
		Doc:     "Counts from a start to a stop, by an optional step.",
		Example: function.Example{SQL: "generate_series(1, 7, 3)", Want: "1,4,7"},
		Columns: func(args []types.Type) []function.TableColumn {
			return []function.TableColumn{{Name: "generate_series", OtherName: "value", Type: seriesType(args)}}
		},
		Rows: series, Estimate: seriesLength,
	})
}

// seriesType has decimals of 18 digits, so that all series count in 64 bits.
func seriesType(args []types.Type) types.Type {
	const digits = 18
	t := types.Int
	for i, arg := range args {
		if !arg.IsInteger() {
			t = types.Decimal(digits, min(max(t.Scale, arg.Scale), digits))
		} else if i < 2 && arg.Kind == types.KindBigInt && t.IsInteger() {
			t = types.BigInt
		}
	}
	return t
}

func seriesLength(ts []types.Type, args []types.Value) float64 {
	arg := func(i int) float64 { return args[i].Number.Float(ts[i].Scale) }
	step := 1.0
	if len(args) > 2 && arg(2) != 0 {
		step = arg(2)
	}
	return math.Floor((arg(1)-arg(0))/step) + 1
}

func series(c *function.Call, emit function.Emit) (err error) {
	t := seriesType(c.Types)
	for i := 0; i < len(c.Args) && !t.IsInteger(); i++ {
		if c.Args[i], err = (convert.Cast{From: c.Types[i], To: t}).Apply(c.Arena, c.Args[i]); err != nil {
			return err
		}
	}
	values := vector.NewInts(c.Arena, vector.BatchRows)
	out := c.NewRows(emit, values)
	for i := range c.Len {
		x, stop, step := c.Args[0].Ints[i], c.Args[1].Ints[i], c.IntArg(2, i, wide.Pow10(t.Scale).Int64())
		if step == 0 {
			return sqlerr.New(sqlerr.InvalidParameter, "the step of generate_series cannot be zero")
		}
		for ; step > 0 && x <= stop || step < 0 && x >= stop; x += step {
			values.Ints[out.Next] = x
			if err := out.Add(i); err != nil {
				return err
			}
			if x+step < x != (step < 0) { // the next value would wrap
				break
			}
		}
	}
	return out.Flush()
}
