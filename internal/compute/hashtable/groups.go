package hashtable

import (
	"math/bits"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Groups numbers the distinct values of a key, as they stream by. NULLs are equal.
//
// It packs keys for as long as it can, repacking when a value falls outside
// the ranges seen so far, and then turns to hashing for good.
type Groups struct {
	arena    *vector.Arena
	types    []types.Type
	stored   *vector.Table // the first row of each group
	table    wordTable
	expected Forecast

	packing packing // nil before the first row
	repacks int
	latest  []*vector.Vector // the codes of a batch, kept here to spare an allocation
	strides []stride
	// interners number each text column under its collation, so that 'a' and 'A' get one code.
	interners []*Groups
	entries   *entryGroups // set if the key is one text column

	hashed bool
	// identifier is a column that is likely to tell the groups apart alone, or -1.
	// Hashing starts with just that, and hashes the rest only where it is wrong.
	identifier int
}

// A Forecast is what is known of the number of groups before they come.
type Forecast struct {
	Groups int
	// IsMeasured says that they were counted, on rows much like these, and not estimated.
	IsMeasured bool
	// isSparse says that the keys of such rows have outgrown an array before, however close the first ones lay.
	isSparse bool
	// orderedSpan, if it is not zero, is the range of one key that came in about its order. isClustered says that such keys were not evenly spread.
	orderedSpan uint64
	isClustered bool
}

// mostReserved is the most groups that a table makes room for on an estimate.
const mostReserved = 1<<16 - 1

// Room returns how many groups to make room for.
func (f Forecast) Room() int {
	if f.IsMeasured {
		return f.Groups
	}
	return min(f.Groups, mostReserved)
}

// NewGroups returns an empty table, in memory from a.
func NewGroups(a *vector.Arena, columns []types.Type, expected Forecast, identifier int) *Groups {
	var room vector.Capacity
	if expected.IsMeasured {
		room.Rows = expected.Groups
	}
	g := &Groups{
		arena: a, types: columns, stored: vector.NewTable(a, columns, room).KeepingCodes(),
		expected: expected, identifier: identifier, interners: make([]*Groups, len(columns)), strides: make([]stride, len(columns)),
		latest: make([]*vector.Vector, len(columns)),
	}
	g.table = g.newTable()
	if isOneText(columns) {
		g.hashed, g.entries = true, &entryGroups{groups: g}
	}
	return g
}

func (g *Groups) newTable() wordTable { return wordTable{arena: g.arena, expected: &g.expected} }

// Forecast returns that for the next distribution, which is likely to be much the same.
func (g *Groups) Forecast() Forecast {
	f := Forecast{Groups: g.Len() + g.Len()/8, IsMeasured: true, isSparse: g.expected.isSparse, isClustered: g.expected.isClustered}
	if len(g.types) == 1 && !g.hashed {
		f.orderedSpan = g.table.orderedSpan()
	}
	return f
}

// Len counts the groups.
func (g *Groups) Len() int { return g.stored.Len }

// IsDirect reports whether groups are found in an array, which is quick however many they are.
func (g *Groups) IsDirect() bool { return g.table.direct != nil }

// Keys returns the key of each group.
func (g *Groups) Keys(scratch *vector.Arena) *vector.Batch { return g.stored.Batch(scratch) }

// Assign returns the group of each row, and the rows that started a new one.
func (g *Groups) Assign(scratch *vector.Arena, rows *vector.Batch) (groups []int64, fresh []int32) {
	if g.entries != nil && rows.Columns[0].Vector.Dict != nil {
		return g.entries.assign(scratch, rows.Fetch(scratch, 0).Unpacked(scratch))
	}
	if !g.hashed {
		if g.latest = g.codes(g.latest[:0], scratch, rows); g.latest != nil && g.accommodate(scratch, g.latest) {
			groups, fresh = g.table.number(scratch, g.packing.pack(scratch, g.latest, rows.Len))
			g.store(scratch, rows, fresh)
			return groups, fresh
		}
		g.startHashing(scratch)
	}
	return g.assignByHash(scratch, rows, g.firstRound())
}

func (g *Groups) store(scratch *vector.Arena, rows *vector.Batch, fresh []int32) {
	switch len(fresh) {
	case 0:
	case rows.Len:
		g.stored.Append(scratch, rows)
	default:
		g.stored.Append(scratch, rows.Select(scratch, scratch.Pick(fresh)))
	}
}

// codes fills an empty list with each column as integers. It returns nil if one cannot be.
func (g *Groups) codes(codes []*vector.Vector, scratch *vector.Arena, rows *vector.Batch) []*vector.Vector {
	for i, c := range rows.Columns {
		if !keys.IsInteger(g.types[i]) && c.Vector.Class != types.ClassInt && !g.interns(scratch, rows, i) {
			return nil
		}
	}
	codes = slices.Grow(codes, len(g.types))[:len(g.types)]
	for i, t := range g.types {
		if t.Class() != types.ClassBytes {
			codes[i] = integers(scratch, rows.Fetch(scratch, i), t)
			if mayHaveStride(t) {
				codes[i] = g.inStrides(scratch, i, codes[i])
			}
			continue
		}
		if g.interners[i] == nil {
			g.interners[i] = NewGroups(g.arena, g.types[i:i+1], Forecast{}, -1)
			g.interners[i].entries.eager = true
		}
		numbers, _ := g.interners[i].Assign(scratch, scratch.BatchOf(rows.Len, rows.Fetch(scratch, i)))
		codes[i] = vector.OfInts(scratch, numbers)
		codes[i].Min, codes[i].Max = 0, int64(g.interners[i].Len()-1)
	}
	return codes
}

// inStrides divides a column by its stride. If that shrinks, the packing no longer holds.
func (g *Groups) inStrides(scratch *vector.Arena, column int, v *vector.Vector) *vector.Vector {
	v, hasShrunk := g.strides[column].divide(scratch, v)
	if hasShrunk {
		g.packing, g.repacks = nil, 0
	}
	return v
}

// interns reports whether a column is text that is worth numbering: it comes coded or short, or has before.
func (g *Groups) interns(scratch *vector.Arena, rows *vector.Batch, column int) bool {
	const short = 8
	v := rows.Columns[column].Vector
	return v.Class == types.ClassBytes && (v.Dict != nil || v.Const || g.interners[column] != nil || rows.Fetch(scratch, column).Longest() <= short)
}

// accommodate widens the packing, if it must, to hold some codes. It returns false if they cannot fit in a word.
func (g *Groups) accommodate(scratch *vector.Arena, codes []*vector.Vector) bool {
	if g.packing == nil && g.Len() > 0 && !g.repackKeys(scratch) {
		return false
	}
	var wider packing
	for i, v := range codes {
		if g.packing != nil && g.packing[i].holds(v) {
			continue
		}
		f := fieldOf(scratch, v)
		if g.packing != nil {
			old := g.packing[i]
			if f = (field{min(old.lo, f.lo), max(old.hi, f.hi), old.nullable || f.nullable}); f == old {
				continue
			}
		}
		if wider == nil {
			wider = make(packing, len(codes))
			copy(wider, g.packing)
		}
		wider[i] = f
	}
	return wider == nil || g.repack(scratch, wider, codes[0].Len)
}

// repackKeys finds a packing afresh for the groups so far.
func (g *Groups) repackKeys(scratch *vector.Arena) bool {
	return g.repack(scratch, list.Map(g.codes(nil, scratch, g.Keys(scratch)), func(v *vector.Vector) field { return fieldOf(scratch, v) }), 0)
}

func fieldOf(scratch *vector.Arena, v *vector.Vector) field {
	const vague = 1 << 40 // bounds this wide are more likely unknown than true
	if uint64(v.Max-v.Min) > vague {
		v = v.Unpacked(scratch).Bounded(scratch)
	}
	return field{v.Min, v.Max, v.Nulls != nil}
}

func (f field) holds(v *vector.Vector) bool {
	return f.lo <= v.Min && v.Max <= f.hi && (f.nullable || v.Nulls == nil)
}

func (g *Groups) repack(scratch *vector.Arena, p packing, incoming int) bool {
	const tightRepacks, firstSlackBits, mostDirect, dearToRepack = 2, 7, 1 << 21, 1 << 12
	g.repacks++
	if g.packing != nil && g.Len() > dearToRepack {
		g.repacks = max(g.repacks, tightRepacks+1)
	}
	if g.repacks > tightRepacks { // the values are creeping, so get ahead of them, further each time
		slackBits := max(firstSlackBits-2*(g.repacks-tightRepacks-1), 1)
		for i, f := range p {
			if f != g.packing[i] {
				p[i] = f.widened(int64(uint64(f.hi-f.lo) >> slackBits))
			}
		}
	}
	largest, ok := p.largest()
	if !ok {
		return false
	}
	outgrown := g.table.direct
	g.table = g.newTable()
	if groups := max(g.expected.Groups, g.Len(), incoming); largest < uint64(min(16*groups, mostDirect)) && !g.expected.isSparse {
		g.table.direct, _ = vector.Extend(g.arena, outgrown[:0], int(largest)+1)
		clear(g.table.direct)
	} else {
		g.expected.isSparse = g.expected.isSparse || g.expected.IsMeasured && outgrown != nil
		p, g.table.span = p.spread(largest), g.expected.orderedSpan
		g.table.reserve(scratch, max(g.Len(), 1))
	}
	g.packing = p
	if g.Len() > 0 {
		// A batch at a time, since only between batches does the table notice that its hash is failing.
		for words := range slices.Chunk(p.pack(scratch, g.codes(nil, scratch, g.Keys(scratch)), g.Len()), vector.BatchRows) {
			g.table.number(scratch, words)
		}
	}
	return true
}

// spread shares out the bits of the word that a packing leaves unused, which cost a hash table nothing.
func (p packing) spread(largest uint64) packing {
	spare := bits.LeadingZeros64(largest)/len(p) - 2
	if spare <= 0 {
		return p
	}
	wider := slices.Clone(p)
	for i, f := range p {
		wider[i] = f.widened((f.hi - f.lo + 1) << spare)
	}
	return wider
}
