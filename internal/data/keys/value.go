package keys

import (
	"cmp"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
)

// Cell is one value, which may borrow its bytes from a vector. Searches compare cells, and allocate nothing.
type Cell struct {
	Null   bool
	Number wide.Int
	Bytes  []byte
}

// CellOf returns the cell that holds a value.
func CellOf(v types.Value) Cell { return Cell{v.Null, v.Number, []byte(v.Bytes)} }

// CellAt returns row i of a vector in any form.
func CellAt(v *vector.Vector, i int) Cell {
	if v.Dict != nil {
		v, i = v.Dict, int(v.Integers().At(i))
	}
	switch {
	case v.IsNull(i):
		return Cell{Null: true}
	case v.Class == types.ClassBytes:
		return Cell{Bytes: v.Bytes(i)}
	case v.Class == types.ClassWide:
		return Cell{Number: v.Wides[i]}
	case v.Packed.Width > 0:
		return Cell{Number: wide.From(v.Packed.At(i))}
	}
	return Cell{Number: wide.From(v.Ints[i])}
}

// Value is the inverse of CellOf.
func (c Cell) Value() types.Value {
	return types.Value{Null: c.Null, Number: c.Number, Bytes: string(c.Bytes)}
}

// Compare orders two cells of types that are comparable with t. NULL is lowest.
func (c Cell) Compare(other Cell, t types.Type) int {
	switch {
	case c.Null && other.Null:
		return 0
	case c.Null:
		return -1
	case other.Null:
		return 1
	case t.IsFloat():
		return cmp.Compare(kernel.OrderFloat(c.Number.Int64()), kernel.OrderFloat(other.Number.Int64()))
	case t.Kind == types.KindDateTimeOffset:
		return cmp.Compare(types.InstantOf(c.Number).UTC, types.InstantOf(other.Number).UTC)
	case len(c.Bytes)+len(other.Bytes) > 0:
		return t.Collation.Compare(c.Bytes, other.Bytes)
	}
	return c.Number.Cmp(other.Number)
}

// CompareValues is Cell.Compare for values.
func CompareValues(x, y types.Value, t types.Type) int { return CellOf(x).Compare(CellOf(y), t) }
