package hashtable

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Key describes a column of an Index.
type Key struct {
	Type       types.Type
	NullsMatch bool
}

// Index finds the rows of a fixed set that have a key. Any number of
// goroutines may probe it. With no columns, every row matches every probe.
type Index struct {
	columns []Key
	types   []types.Type
	values  *vector.Batch
	packing packing // nil if words are hashes
	// heads starts a chain of rows for each word or, if bits is set, for each hash of one.
	// Rows count from one here, so that zero ends a chain.
	heads  []int32
	bits   int
	links  []link // nil if the heads are by word, and unique
	unique bool   // no two rows have the same word
}

type link struct {
	word int64
	next int32
}

// NewIndex indexes a batch of flat vectors, which must outlive it, in memory from a.
func NewIndex(a *vector.Arena, crew vector.Crew, columns []Key, values *vector.Batch) *Index {
	defer crew.Scratch.Rewind(crew.Scratch.Mark())
	crew = crew.ForOneTable(values.Len)
	x := &Index{columns: columns, values: values}
	for _, c := range columns {
		x.types = append(x.types, c.Type)
	}
	x.packing = x.tightPacking(crew)
	const sparsest, alwaysDirect = 12, 1 << 10
	if largest, _ := x.packing.largest(); x.packing != nil && largest < uint64(sparsest*values.Len+alwaysDirect) {
		x.heads = vector.Make[int32](a, int(largest)+1)
		x.insertAll(crew)
		if x.unique {
			return x
		}
	} else {
		x.bits = bits.Len(uint(values.Len)) + 1
		x.heads = vector.Make[int32](a, 1<<x.bits)
	}
	x.links = vector.Make[link](a, values.Len+1)
	x.links[0] = link{}
	x.insertAll(crew)
	x.unique = x.unique || x.bits > 0 && !x.hasRepeats(crew)
	return x
}

// hasRepeats reports whether any row's word comes again further down its chain.
func (x *Index) hasRepeats(crew vector.Crew) bool {
	var isFound atomic.Bool
	crew.EachSpan(x.values.Len, vector.BatchRows, func(scratch *vector.Arena, from, to int) {
		if isFound.Load() {
			return
		}
		at, words := vector.Make[int32](scratch, to-from), vector.Make[int64](scratch, to-from)
		for i, l := range x.links[from+1 : to+1] {
			at[i], words[i] = -l.next, l.word
		}
		// The chains of a repeated word are long, so this stops at the first.
		for x.follow(scratch, at, words) && !isFound.Load() {
			if signed(scratch, at, 1, math.MaxInt32).Count() > 0 {
				isFound.Store(true)
			}
		}
	})
	return isFound.Load()
}

// insertAll chains the rows. While the index has no links, it gives up at the first that needs one.
func (x *Index) insertAll(crew vector.Crew) {
	const headsAtOnce = 1 << 16
	crew.EachSpan(len(x.heads), headsAtOnce, func(_ *vector.Arena, from, to int) { clear(x.heads[from:to]) })
	var isChained atomic.Bool
	crew.EachSpan(x.values.Len, vector.BatchRows, func(scratch *vector.Arena, from, to int) {
		if x.links == nil && isChained.Load() {
			return
		}
		rows, words, buckets := x.words(scratch, x.values.Slice(scratch, from, to))
		if x.links != nil && len(rows) < to-from { // a row with a NULL is in no chain
			clear(x.links[from+1 : to+1])
		}
		next := vector.Make[int32](scratch, len(rows))
		for i := range rows {
			rows[i] += int32(from) + 1
		}
		if crew.Share == nil {
			swapHeads(next, x.heads, rows, buckets)
		} else {
			swapSharedHeads(next, x.heads, rows, buckets)
		}
		if !isChained.Load() && slices.ContainsFunc(next, func(row int32) bool { return row != 0 }) {
			isChained.Store(true)
		}
		for i := 0; x.links != nil && i < len(rows); i++ {
			x.links[rows[i]] = link{words[i], next[i]}
		}
	})
	x.unique = !isChained.Load()
}

func swapHeads(old, heads, rows []int32, buckets []int64) {
	for i, row := range rows {
		head := &heads[buckets[i]]
		old[i], *head = *head, row
	}
}

func swapSharedHeads(old, heads, rows []int32, buckets []int64) {
	for i, bucket := range buckets { // an atomic swap waits for its cache miss, but these all overlap
		old[i] = atomic.LoadInt32(&heads[bucket])
	}
	for i, row := range rows {
		old[i] = atomic.SwapInt32(&heads[buckets[i]], row)
	}
}

func (x *Index) tightPacking(crew vector.Crew) packing {
	p := make(packing, len(x.columns))
	for i, c := range x.columns {
		v := x.values.Columns[i].Vector
		if !keys.IsInteger(c.Type) || c.NullsMatch && v.Nulls != nil {
			return nil
		}
		p[i].lo, p[i].hi = crew.Extremes(keys.Normal(crew.Scratch, v, c.Type))
		if p[i].lo > p[i].hi {
			p[i] = field{}
		}
	}
	if _, ok := p.largest(); !ok {
		return nil
	}
	return p
}

// words returns the rows that could have a match, with the word and bucket of each.
func (x *Index) words(scratch *vector.Arena, b *vector.Batch) (rows []int32, words, buckets []int64) {
	possible, columns := scratch.AllRows(b.Len), fetchAll(scratch, b)
	for i, c := range x.columns {
		if !c.NullsMatch || x.packing != nil {
			keys.DropNulls(scratch, possible, columns[i])
		}
		if x.packing == nil {
			continue
		}
		columns[i] = integers(scratch, columns[i], c.Type)
		if f := x.packing[i]; columns[i].Min < f.lo || columns[i].Max > f.hi {
			inside := scratch.Mask(b.Len)
			kernel.InRange(inside, columns[i].Integers(), f.lo, f.hi)
			possible.And(inside)
		}
	}
	switch {
	case x.packing != nil:
		words = x.packing.pack(scratch, columns, b.Len)
	case isOneText(x.types):
		words = keys.TextWords(scratch, columns[0], x.types[0])
	default:
		words = kernel.Reinterpret[int64](keys.Hash(scratch, columns, x.types))
	}
	sel := scratch.Where(possible)
	if len(sel.Rows) < b.Len {
		words = vector.OfInts(scratch, words).Take(scratch, sel).Ints
	}
	buckets = words
	if x.bits > 0 {
		buckets = vector.Make[int64](scratch, len(words))
		kernel.Buckets(buckets, words, x.bits)
	}
	return sel.Rows, words, buckets
}
