package vector

import (
	"math"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
)

// Builder copies rows into one growing vector, which is flat unless its Table keeps codes.
type Builder struct {
	arena   *Arena
	v       Vector
	offsets []uint32
	// spareNulls is the buffer behind v.Nulls, which is nil until there is a NULL.
	spareNulls []bool
	// mostEntries is the longest dictionary that it stays coded by, unless that is Portable. Below zero, none does.
	mostEntries int
}

// NewBuilder returns a builder of a class, with room for some rows, in memory from a.
func NewBuilder(a *Arena, class types.Class, rows int) *Builder {
	return new(Builder).start(a, class, rows)
}

func (b *Builder) start(a *Arena, class types.Class, rows int) *Builder {
	*b = Builder{arena: a, v: Vector{Class: class, ASCII: true, Min: math.MaxInt64, Max: math.MinInt64}, mostEntries: -1}
	switch class {
	case types.ClassBytes:
		b.offsets = Zeroed[uint32](a, rows+1)[:1]
	case types.ClassWide:
	default:
		b.v.Ints = Make[int64](a, rows)[:0]
	}
	return b
}

// Len counts the rows so far.
func (b *Builder) Len() int { return b.v.Len }

// Vector returns the rows so far. It is valid until the next append; its contents, as long as the arena.
func (b *Builder) Vector() *Vector {
	if b.v.Class == types.ClassBytes && b.v.Dict == nil {
		b.v.Starts, b.v.Ends = b.offsets[:b.v.Len], b.offsets[1:]
	}
	return &b.v
}

// Reset forgets the rows, and keeps their memory for the next.
func (b *Builder) Reset() {
	v := &b.v
	*v = Vector{Class: v.Class, ASCII: true, Min: math.MaxInt64, Max: math.MinInt64, Ints: v.Ints[:0], Wides: v.Wides[:0], Data: v.Data[:0]}
	b.offsets, b.spareNulls = b.offsets[:min(len(b.offsets), 1)], b.spareNulls[:0]
}

// Append copies the rows of c, using scratch for work.
func (b *Builder) Append(scratch *Arena, c Column) {
	v, sel := c.Vector, c.Selection
	if b.mayKeep(v.Dict) && (b.v.Len == 0 || b.v.Dict == v.Dict) {
		b.v.Dict, b.v.Ints = v.Dict, Reserve(b.arena, b.v.Ints, cap(b.offsets)-1-b.v.Len)
		b.appendIntegers(v, sel)
		return
	}
	b.flatten(scratch)
	if v.Dict == nil && v.Nulls == nil && v.Class == b.v.Class && v.Class <= types.ClassFloat {
		b.appendIntegers(v, sel)
		return
	}
	if sel != nil {
		v = v.Take(scratch, sel)
	}
	v = v.Flat(scratch)
	if v.Nulls != nil {
		b.growNulls(b.v.Len + v.Len)
		copy(b.v.Nulls[b.v.Len:], v.Nulls)
	}
	switch {
	case v.Class == types.ClassBytes:
		b.appendBytes(v)
	case v.Class == types.ClassWide || b.v.Class == types.ClassWide:
		b.appendWides(v.Widened(scratch))
	default:
		b.appendIntegers(v, nil)
	}
}

func (b *Builder) mayKeep(dict *Vector) bool {
	return dict != nil && b.mostEntries >= 0 && (dict.Portable || dict.isOnHeap && dict.Len <= b.mostEntries)
}

// flatten replaces the codes so far, if there are any, with their text.
func (b *Builder) flatten(scratch *Arena) {
	if b.v.Dict != nil {
		rows := b.v.Flat(scratch)
		b.Reset()
		b.Append(scratch, Column{Vector: rows})
	}
}

// AppendValue adds one row of type t.
func (b *Builder) AppendValue(scratch *Arena, t types.Type, value types.Value) {
	v := Repeat(scratch, t, value, 1)
	if value.Null && len(b.v.Ints) > 0 {
		v.Ints[0], v.Min, v.Max = b.v.Ints[0], b.v.Min, b.v.Max // keeps the bounds tight
	}
	b.Append(scratch, Column{Vector: v})
}

func (b *Builder) appendIntegers(v *Vector, sel *Selection) {
	var added []int64
	if sel == nil {
		b.v.Ints, added = Extend(b.arena, b.v.Ints, v.Len)
		kernel.Unpack(added, v.Integers())
	} else {
		b.v.Ints, added = Extend(b.arena, b.v.Ints, len(sel.Rows))
		kernel.Select(added, v.Integers(), sel.Rows, sel.Mask)
	}
	b.v.Min, b.v.Max = min(b.v.Min, v.Min), max(b.v.Max, v.Max)
	b.grew(len(added))
}

func (b *Builder) appendWides(v *Vector) {
	if b.v.Class != types.ClassWide {
		b.v.Wides = b.v.Widened(b.arena).Wides
		b.v.Class, b.v.Ints = types.ClassWide, nil
	}
	b.v.Wides = append(Reserve(b.arena, b.v.Wides, v.Len), v.Wides...)
	b.grew(v.Len)
}

func (b *Builder) appendBytes(v *Vector) {
	var offsets []uint32
	b.offsets, offsets = Extend(b.arena, b.offsets, v.Len)
	start := len(b.v.Data)
	end := start
	for i, from := range v.Starts {
		end += int(v.Ends[i] - from)
		offsets[i] = uint32(end)
	}
	checkTextSize(end)
	b.v.Data = Reserve(b.arena, b.v.Data, end-start+shortText)[:end]
	if v.IsContiguous() {
		copy(b.v.Data[start:], v.Data[v.Starts[0]:])
	} else {
		copySpans(b.v.Data[start:end+shortText], v)
	}
	b.v.ASCII = b.v.ASCII && (v.ASCII || collate.IsASCII(b.v.Data[start:]))
	b.grew(v.Len)
}

func (b *Builder) grew(rows int) {
	b.v.Len += rows
	if b.v.Nulls != nil {
		b.growNulls(b.v.Len)
	}
}

func (b *Builder) growNulls(rows int) {
	b.spareNulls = GrowTo(b.arena, b.spareNulls, rows, false)
	b.v.Nulls = b.spareNulls
}

// checkTextSize fails the request, as running out of memory does, when offsets would wrap.
func checkTextSize(size int) {
	if size > math.MaxInt32 {
		panic(sqlerr.New(sqlerr.LimitExceeded, "one column holds more than 2 GiB of text in one step of a query"))
	}
}
