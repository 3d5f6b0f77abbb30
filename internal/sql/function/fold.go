package function

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// The aggregates that the binder completes.
var (
	// StringAgg joins values that each start with the separator. The binder adds those, and cuts off the first.
	StringAgg = &Aggregate{
		Name: "STRING_AGG", Doc: "Joins values with a separator, in the order of `ORDER BY` or `WITHIN GROUP`.",
		Example: Example{"STRING_AGG(x, '-') WITHIN GROUP (ORDER BY x DESC)", "2-2-1"}, Params: []Param{text}, Collects: true,
		Result: func(args []types.Type) types.Type { return args[0].Unlimited() },
		New:    func(a *vector.Arena, _, _ types.Type) Accumulator { return &joining{newCollection(a)} },
	}
	// ApproxCountDistinct is bound as COUNT(DISTINCT x).
	ApproxCountDistinct = &Aggregate{
		Name: "APPROX_COUNT_DISTINCT", Doc: "Counts the different values. The count is exact.",
		Example: Example{"APPROX_COUNT_DISTINCT(x)", "2"}, Params: []Param{anyValue}, Result: Returns(types.BigInt),
	}
)

func init() {
	StringAgg.Merge = StringAgg
	bits := Param{"boolean", func(t types.Type) bool { return t.Kind == types.KindBit }, types.Unknown}
	and, or, xor := func(a, b int64) int64 { return a & b }, func(a, b int64) int64 { return a | b }, func(a, b int64) int64 { return a ^ b }
	RegisterAggregates(StringAgg, ApproxCountDistinct,
		folded("BOOL_AND", "Tests whether all values are true.", Example{"BOOL_AND(x > 1)", "f"}, bits, and, "EVERY"),
		folded("BOOL_OR", "Tests whether any value is true.", Example{"BOOL_OR(x > 1)", "t"}, bits, or),
		folded("BIT_AND", "Gives the bitwise and.", Example{"BIT_AND(x)", "0"}, integral, and),
		folded("BIT_OR", "Gives the bitwise or.", Example{"BIT_OR(x)", "3"}, integral, or),
		folded("CHECKSUM_AGG", "Gives the bitwise exclusive or.", Example{"CHECKSUM_AGG(x)", "1"}, integral, xor, "BIT_XOR"),
	)
}

func folded(name, doc string, example Example, p Param, combine func(a, b int64) int64, aliases ...string) *Aggregate {
	f := &Aggregate{
		Name: name, Aliases: aliases, Doc: doc, Example: example, Params: []Param{p}, Result: TypeOfArg(0),
		New: func(a *vector.Arena, _, _ types.Type) Accumulator { return &folding{arena: a, combine: combine} },
	}
	f.Merge = f
	return f
}

type folding struct {
	arena   *vector.Arena
	combine func(a, b int64) int64
	values  []int64
	empty   []bool
}

func (f *folding) Add(_ *vector.Arena, groups *Groups, v *vector.Vector) {
	f.values, f.empty = vector.GrowTo(f.arena, f.values, groups.Count, 0), vector.GrowTo(f.arena, f.empty, groups.Count, true)
	for i, g := range groups.IDs {
		switch {
		case v.IsNull(i):
		case f.empty[g]:
			f.values[g], f.empty[g] = v.Ints[i], false
		default:
			f.values[g] = f.combine(f.values[g], v.Ints[i])
		}
	}
}

func (f *folding) Result(n int) (*vector.Vector, error) {
	out := vector.OfInts(f.arena, vector.GrowTo(f.arena, f.values, n, 0)).Bounded(f.arena)
	out.Nulls = unseen(f.arena, f.empty, n)
	return out, nil
}

type joining struct{ collection }

func (j *joining) Result(n int) (*vector.Vector, error) {
	a, values := j.arena, j.values.Vector()
	offsets, empty := vector.Zeroed[uint32](a, n+1), vector.GrowTo(a, nil, n, true)
	for i, g := range j.groups {
		offsets[g+1], empty[g] = offsets[g+1]+uint32(len(values.Bytes(i))), false
	}
	for g := range n {
		offsets[g+1] += offsets[g]
	}
	data, next := vector.Make[byte](a, int(offsets[n])), append(vector.Make[uint32](a, n)[:0], offsets[:n]...)
	for i, g := range j.groups {
		next[g] += uint32(copy(data[next[g]:], values.Bytes(i)))
	}
	out := vector.OfOffsets(a, offsets, data, collate.IsASCII(data))
	out.Nulls = vector.TrimNulls(empty)
	return out, nil
}
