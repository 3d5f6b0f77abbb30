package function

import (
	"math"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Table is a function that returns rows.
type Table struct {
	Name     string
	Doc      string
	Example  Example // an item of FROM, and its rows with commas between
	Params   []Param
	Optional int
	Columns  func(args []types.Type) []TableColumn
	// Rows passes the rows for each row of the arguments to emit. It never gets a NULL argument.
	Rows func(c *Call, emit Emit) error
	// SeesNulls lifts that promise.
	SeesNulls bool
	// Estimate guesses how many rows one call gives, if the arguments are constants.
	Estimate func(args []types.Value) float64
}

// TableColumn is a column of a table function.
type TableColumn struct {
	Name, OtherName string
	Type            types.Type
}

// Emit takes some rows of a table function, and for each the row of the arguments that it came from.
type Emit func(sources []int32, columns ...*vector.Vector) error

var tables = map[string]*Table{series.Name: series}

// RegisterTable adds a table function.
func RegisterTable(f *Table) { tables[f.Name] = f }

// LookupTable returns the table function with a name, or nil.
func LookupTable(name string) *Table { return tables[strings.ToUpper(name)] }

// Resolve returns the types that the arguments must have.
func (f *Table) Resolve(args []types.Type) ([]types.Type, error) {
	wanted, _, ok := match(f.Params, f.Optional, false, args)
	if !ok {
		return nil, mismatch(f.Name, args)
	}
	return wanted, unifyCollations(wanted)
}

var series = &Table{
	Name: "GENERATE_SERIES", Doc: "Counts from a start to a stop, by an optional step.",
	Example: Example{"generate_series(1, 7, 3)", "1,4,7"},
	Params:  []Param{integral, integral, integral}, Optional: 1,
	Columns: func(args []types.Type) []TableColumn {
		t := types.Int
		if args[0].Kind == types.KindBigInt || args[1].Kind == types.KindBigInt {
			t = types.BigInt
		}
		return []TableColumn{{"generate_series", "value", t}}
	},
	Rows: generateSeries,
	Estimate: func(args []types.Value) float64 {
		step := 1.0
		if len(args) > 2 && args[2].Int() != 0 {
			step = float64(args[2].Int())
		}
		return math.Floor((float64(args[1].Int())-float64(args[0].Int()))/step) + 1
	},
}

func generateSeries(c *Call, emit Emit) error {
	sources, values := vector.Make[int32](c.Arena, vector.BatchRows), vector.Make[int64](c.Arena, vector.BatchRows)
	mark, n := c.Arena.Mark(), 0
	flush := func() error {
		defer c.Arena.Rewind(mark)
		rows := n
		n = 0
		return emit(sources[:rows], vector.OfInts(c.Arena, values[:rows]).Bounded(c.Arena))
	}
	for i := range c.Len {
		x, stop, step := c.Args[0].Ints[i], c.Args[1].Ints[i], c.IntArg(2, i, 1)
		if step == 0 {
			return sqlerr.New(sqlerr.InvalidParameter, "the step of generate_series cannot be zero")
		}
		for ; step > 0 && x <= stop || step < 0 && x >= stop; x += step {
			sources[n], values[n] = int32(i), x
			if n++; n == len(values) {
				if err := flush(); err != nil {
					return err
				}
			}
			if x+step < x != (step < 0) { // the next value would wrap
				break
			}
		}
	}
	return flush()
}
