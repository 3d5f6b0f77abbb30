package segment

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/store/encoding"
)

// Bounds is the keys of the least and greatest value of a column of text or floats, NULLs aside.
// Keys are bytes that sort as their values do. They are cut short, so values that differ may have the same.
type Bounds struct{ Least, Greatest []byte }

const longestKey = 32

// HasBounds reports whether columns of a type get Bounds.
func HasBounds(t types.Type) bool { return t.IsFloat() || t.Class() == types.ClassBytes }

func keyOf(value keys.Cell, t types.Type) []byte {
	if t.IsFloat() {
		return binary.BigEndian.AppendUint64(nil, uint64(kernel.OrderFloat(value.Number.Int64())^math.MinInt64))
	}
	key := t.Collation.AppendSortKey(nil, value.Bytes)
	return slices.Clone(key[:min(len(key), longestKey)])
}

// boundsOf returns nil if all the rows of a flat vector are NULL.
func boundsOf(a *vector.Arena, v *vector.Vector, t types.Type) *Bounds {
	if v.Nulls != nil {
		v = v.Take(a, v.PresentRows(a))
	}
	if v.Len == 0 {
		return nil
	}
	if t.IsFloat() {
		lo, hi := keys.Normal(a, v, t).Extremes()
		key := func(ordered int64) []byte { return keyOf(keys.CellOf(types.IntValue(kernel.OrderFloat(ordered))), t) }
		return &Bounds{key(lo), key(hi)}
	}
	least, greatest := t.Collation.Extremes(v.Data, v.Starts, v.Ends, keys.Leads(a, withoutSharedPrefix(a, v), t))
	return &Bounds{keyOf(keys.Cell{Bytes: least}, t), keyOf(keys.Cell{Bytes: greatest}, t)}
}

// KeySet is the keys of a set of values.
type KeySet []keys.Interval

// KeysOf returns the keys of a set of values that does not have NULL.
func KeysOf(values []keys.Interval, t types.Type) KeySet {
	widened := func(cut keys.Cut, side keys.Side) keys.Cut {
		if cut.Null || cut.Side == keys.Top {
			return cut
		}
		return keys.Cut{Cell: keys.Cell{Bytes: keyOf(cut.Cell, t)}, Side: side}
	}
	set := make([]keys.Interval, len(values))
	for i, interval := range values {
		set[i] = keys.Interval{From: widened(interval.From, keys.Below), To: widened(interval.To, keys.Above)}
	}
	return keys.Union(set, types.Varbinary)
}

// Excludes reports whether no value within the bounds is in a set.
func (b *Bounds) Excludes(set KeySet) bool {
	return b != nil && !keys.Overlaps(set, keys.Cell{Bytes: b.Least}, keys.Cell{Bytes: b.Greatest}, types.Varbinary)
}

func (b *Bounds) append(dst []byte) []byte {
	if b == nil {
		return append(dst, 0)
	}
	return encoding.AppendBytes(encoding.AppendBytes(append(dst, 1), b.Least), b.Greatest)
}

func readBounds(r *encoding.Reader) *Bounds {
	if r.Byte() == 0 {
		return nil
	}
	return &Bounds{slices.Clone(r.Bytes()), slices.Clone(r.Bytes())}
}

// withoutSharedPrefix drops the ASCII bytes that start every row, as those of codes and URLs do, and so tell none apart.
func withoutSharedPrefix(a *vector.Arena, v *vector.Vector) *vector.Vector {
	prefix := v.Bytes(0)
	for row := 1; row < v.Len && len(prefix) > 0; row++ {
		if text := v.Bytes(row); !bytes.HasPrefix(text, prefix) {
			prefix = sharedPrefix(prefix, text)
		}
	}
	if len(prefix) == 0 || !collate.IsASCII(prefix) {
		return v
	}
	rest := a.New(*v)
	rest.Starts = vector.Make[uint32](a, v.Len)
	for row, start := range v.Starts {
		rest.Starts[row] = start + uint32(len(prefix))
	}
	return rest
}

func sharedPrefix(a, b []byte) []byte {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
