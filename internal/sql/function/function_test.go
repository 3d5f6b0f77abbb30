package function_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
	"mppd/test/model"
	"mppd/test/plantest"
)

func TestEveryFunctionResolvesFromItsReference(t *testing.T) {
	for name := range function.Names() {
		if f := function.LookupScalar(name); f != nil {
			for i := range f.Overloads {
				if got, err := f.Overloads[i].Ref().Resolve(); got != &f.Overloads[i] {
					t.Errorf("overload %d of %s came back as another (%v)", i, name, err)
				}
			}
		}
		if f := function.LookupAggregate(name); f != nil {
			if got, err := f.Ref().Resolve(); got != f {
				t.Errorf("aggregate %s came back as another (%v)", name, err)
			}
		}
		for f := function.LookupTable(name); f != nil; f = f.Next {
			if got, err := f.Ref().Resolve(); got != f {
				t.Errorf("table function %s came back as another (%v)", name, err)
			}
		}
	}
}

func TestChoosingAValue(t *testing.T) {
	plantest.Values(t, dialect.Postgres, map[string]string{
		"greatest(1, NULL, 2.5)":   "2.5",
		"least(NULL::int, NULL)":   "NULL",
		"least('a', 'B')":          "B",
		"num_nulls(1, NULL, '')":   "1",
		"greatest()":               "error 42883",
		"num_nonnulls(NULL, NULL)": "0",
	})
}

// aggregate puts all of some values in one group.
func aggregate(t *testing.T, f *function.Aggregate, arg types.Type, values []types.Value) (types.Value, types.Type) {
	t.Helper()
	a, result := model.Arena(t), f.Result([]types.Type{arg})
	rows := vector.NewBuilder(a, arg.Class(), len(values))
	for _, value := range values {
		rows.AppendValue(a, arg, value)
	}
	accumulator := f.New(a, arg, result)
	accumulator.Add(a, &function.Groups{IDs: make([]int64, len(values)), Count: 1}, rows.Vector())
	v, err := accumulator.Result(1)
	if err != nil {
		t.Fatalf("%s: %v", f.Name, err)
	}
	return v.Value(0), result
}

func TestAggregatesMatchAModelWholeAndInParts(t *testing.T) {
	fold := func(step func(x, y int64) int64) func([]int64) int64 {
		return func(values []int64) int64 {
			result := values[0]
			for _, x := range values[1:] {
				result = step(result, x)
			}
			return result
		}
	}
	models := map[string]func(known []int64) int64{
		"COUNT":   func(known []int64) int64 { return int64(len(known)) },
		"MIN":     slices.Min[[]int64],
		"MAX":     slices.Max[[]int64],
		"SUM":     fold(func(x, y int64) int64 { return x + y }),
		"BIT_AND": fold(func(x, y int64) int64 { return x & y }),
		"BIT_OR":  fold(func(x, y int64) int64 { return x | y }),
		"BIT_XOR": fold(func(x, y int64) int64 { return x ^ y }),
	}
	model.Seeds(t, 20, func(t *testing.T, r *rand.Rand) {
		ints := model.Ints(r, 100)
		values := list.Map(ints, model.Value)
		known := slices.DeleteFunc(ints, func(x int64) bool { return x == model.Null })
		for name, want := range models {
			f := function.LookupAggregate(name)
			whole, _ := aggregate(t, f, types.BigInt, values)
			first, second := f.Halves()
			state, stateType := aggregate(t, first, types.BigInt, []types.Value{types.Null})
			states := []types.Value{state}
			for part := range slices.Chunk(values, 1+r.IntN(40)) {
				state, _ = aggregate(t, first, types.BigInt, part)
				states = append(states, state)
			}
			merged, _ := aggregate(t, second, stateType, states)
			if whole != types.IntValue(want(known)) || merged != whole {
				t.Errorf("%s is %v, and in parts %v, want %d", name, whole, merged, want(known))
			}
		}
	})
}

func TestVarianceSurvivesALargeMean(t *testing.T) {
	values := list.Map([]float64{1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16}, types.FloatValue)
	for name, want := range map[string]float64{"VAR": 30, "VARP": 22.5, "STDEV": math.Sqrt(30)} {
		if got, _ := aggregate(t, function.LookupAggregate(name), types.Float, values); math.Abs(got.Float()-want) > 1e-6 {
			t.Errorf("%s is %g, want %g", name, got.Float(), want)
		}
	}
	if got, _ := aggregate(t, function.LookupAggregate("VAR"), types.Float, values[:1]); !got.Null {
		t.Errorf("the sample variance of one value is %g", got.Float())
	}
}
