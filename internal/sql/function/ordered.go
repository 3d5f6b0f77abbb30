package function

import (
	"bytes"
	bin "encoding/binary"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// An aggregate has one argument, so one with ORDER BY gets each value behind its sort key:
//
//	length of the key (4 bytes) | key, ordered as bytes | value

// Keyed makes such an argument from a value of ClassBytes, its keys, and last the constant that Orders gives.
var Keyed = Internal("KEYED", Immutable, keyed).seeingNulls()

const descending, nullsFirst = 1, 2

// Orders returns a byte of flags for each sort key.
func Orders(orders []keys.Order) types.Value {
	flags := make([]byte, len(orders))
	for i, order := range orders {
		flags[i] = byte(kernel.Bit(order.Descending)*descending + kernel.Bit(order.NullsFirst)*nullsFirst)
	}
	return types.Value{Bytes: string(flags)}
}

func keyed(c *Call) (*vector.Vector, error) {
	orders := c.Args[len(c.Args)-1].Bytes(0)
	for k := range orders {
		c.Args[k+1] = keys.Normal(c.Arena, c.Args[k+1], c.Types[k+1])
	}
	var key, text []byte
	return c.Texts(func(w *vector.TextWriter, i int) {
		key = append(key[:0], 0, 0, 0, 0)
		if c.Args[0].IsNull(i) {
			c.Null(i)
			w.Add(key)
			return
		}
		for k, flags := range orders {
			if v := c.Args[k+1]; v.Class == types.ClassBytes && !v.IsNull(i) {
				text = c.Types[k+1].Collation.AppendSortKey(text[:0], v.Bytes(i))
			}
			key = appendKey(key, c.Args[k+1], i, text, keys.Order{Descending: flags&descending != 0, NullsFirst: flags&nullsFirst != 0})
		}
		bin.LittleEndian.PutUint32(key, uint32(len(key)))
		w.Write(key)
		w.Add(c.Args[0].Bytes(i))
	})
}

func appendKey(dst []byte, v *vector.Vector, row int, sortKey []byte, order keys.Order) []byte {
	switch {
	case v.IsNull(row) && order.NullsFirst:
		return append(dst, 0)
	case v.IsNull(row):
		return append(dst, 2)
	}
	dst = append(dst, 1)
	start := len(dst)
	if v.Class == types.ClassBytes {
		for _, b := range sortKey {
			dst = append(dst, b)
			if b == 0 { // so that two zeros end the key, and sort lowest
				dst = append(dst, 1)
			}
		}
		dst = append(dst, 0, 0)
	} else {
		x := v.Wide(row)
		dst = bin.BigEndian.AppendUint64(bin.BigEndian.AppendUint64(dst, uint64(x.Hi)^1<<63), x.Lo)
	}
	for i := start; i < len(dst) && order.Descending; i++ {
		dst[i] = ^dst[i]
	}
	return dst
}

// InOrder returns f for Keyed values of type t. With distinct, it takes one value for each key.
func (f *Aggregate) InOrder(t types.Type, distinct bool) *Aggregate {
	result := f.Result([]types.Type{t})
	return &Aggregate{Name: f.Name, Collects: true, ordered: &AggregateRef{f.Ref().Path, true, distinct, t}, Result: Returns(result), New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		return &sorting{newCollection(a), f.New(a, t, result), distinct}
	}}
}

// A collection keeps every value that is not NULL, with its group.
type collection struct {
	arena  *vector.Arena
	values *vector.Builder
	groups []int64
}

func newCollection(a *vector.Arena) collection {
	return collection{arena: a, values: vector.NewBuilder(a, types.ClassBytes, 0)}
}

func (c *collection) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	present := scratch.AllRows(v.Len)
	keys.DropNulls(scratch, present, v)
	sel := scratch.Where(present)
	c.values.Append(scratch, vector.Column{Vector: v, Selection: sel})
	c.groups = vector.Reserve(c.arena, c.groups, len(sel.Rows))
	for _, row := range sel.Rows {
		c.groups = append(c.groups, groups.IDs[row])
	}
}

func (c *collection) Kept(*vector.Arena) ([]int64, *vector.Vector) {
	return c.groups, c.values.Vector()
}

type sorting struct {
	collection
	inner    Accumulator
	distinct bool
}

func (s *sorting) Result(n int) (*vector.Vector, error) {
	a, all := s.arena, s.values.Vector()
	sortKeys, values := vector.NewSpans(a, all, all.Len), vector.NewSpans(a, all, all.Len)
	for i, start := range all.Starts {
		cut := start + bin.LittleEndian.Uint32(all.Bytes(i))
		sortKeys.Starts[i], sortKeys.Ends[i], values.Starts[i], values.Ends[i] = start+4, cut, cut, all.Ends[i]
	}
	groups := vector.OfInts(a, s.groups)
	rows := keys.Sort(a, []keys.SortKey{{Values: groups, Type: types.BigInt}, {Values: sortKeys, Type: types.Varbinary}}, all.Len)
	if s.distinct {
		rows = slices.CompactFunc(rows, func(i, j int32) bool {
			return s.groups[i] == s.groups[j] && bytes.Equal(sortKeys.Bytes(int(i)), sortKeys.Bytes(int(j)))
		})
	}
	sel := a.Pick(rows)
	if len(rows) > 0 {
		s.inner.Add(a, &Groups{IDs: groups.Take(a, sel).Ints, Count: n}, values.Take(a, sel))
	}
	return s.inner.Result(n)
}
