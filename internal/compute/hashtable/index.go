package hashtable

import (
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
	unique bool   // no chain has a second row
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
	x.insertAll(crew)
	return x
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

// Probe is a search for the matches of a batch. It follows all their chains in step.
type Probe struct {
	index   *Index // nil if rows and at are all the matches
	scratch *vector.Arena
	batch   *vector.Batch
	// For each row still looking: its number, its word, and the next row of its chain.
	rows, at []int32
	words    []int64
	isExact  bool // equal words are equal keys

	// In an Ordered index, at is a place and words has ceilings. The places of each row of the batch end at ends.
	ordered *Ordered
	ends    []int32
}

// Probe starts a search for the keys in b.
func (x *Index) Probe(scratch *vector.Arena, b *vector.Batch) Probe {
	rows, words, buckets := x.words(scratch, b)
	if x.links == nil {
		return probeUnique(scratch, x.heads, rows, words)
	}
	at, heads, n := vector.Make[int32](scratch, len(rows)), x.heads, 0
	kernel.Gather(at, heads, buckets)
	for i, head := range at {
		rows[n], words[n], at[n] = rows[i], words[i], head
		n += kernel.Bit(head != 0)
	}
	isExact := x.packing != nil || isOneText(x.types) && textHashes(scratch, words[:n]).Count() == 0
	return Probe{index: x, scratch: scratch, batch: b, rows: rows[:n], at: at[:n], words: words[:n], isExact: isExact}
}

// probeUnique finds all the matches at once, which Next then has only to hand over.
func probeUnique(scratch *vector.Arena, heads, rows []int32, words []int64) Probe {
	at := vector.Make[int32](scratch, len(words))
	if lookUpAll(at, heads, words) {
		return Probe{rows: rows, at: at}
	}
	n := 0
	for i, row := range at {
		rows[n], at[n] = rows[i], row
		n += kernel.Bit(row >= 0)
	}
	return Probe{rows: rows[:n], at: at[:n]}
}

// MatchesOnce reports whether Next is sure to give each row of a batch at most once, and in order.
func (x *Index) MatchesOnce() bool { return x.unique }

// Done reports whether Next has no more to give.
func (p *Probe) Done() bool { return len(p.rows) == 0 }

// Next returns some matches, as rows of the batch and of the index. They may be none, and yet not the last.
func (p *Probe) Next() (probing, indexed []int32) {
	if p.ordered != nil {
		return p.nextInOrder()
	}
	if p.index == nil {
		probing, indexed, p.rows = p.rows, p.at, nil
		return probing, indexed
	}
	room := len(p.rows) + vector.BatchRows/2
	probing, indexed = vector.Make[int32](p.scratch, room), vector.Make[int32](p.scratch, room)
	found := 0
	for len(p.rows) > 0 && found+len(p.rows) <= room {
		found += p.advance(probing[found:], indexed[found:])
	}
	probing, indexed = probing[:found], indexed[:found]
	if p.isExact {
		return probing, indexed
	}
	s := p.scratch
	equal := same(s, p.batch.Select(s, s.Pick(probing)), p.index.values.Select(s, s.Pick(indexed)), p.index.types)
	return Keep(probing, equal), Keep(indexed, equal)
}

// advance takes each chain one link further.
func (p *Probe) advance(probing, indexed []int32) (found int) {
	defer p.scratch.Rewind(p.scratch.Mark())
	rows, looking := p.rows, 0
	at, words, links := p.at[:len(rows)], p.words[:len(rows)], vector.Make[link](p.scratch, len(rows))[:len(rows)]
	// The misses come first, in a loop of their own: below, where to store depends on what was loaded.
	kernel.Gather(links, p.index.links, at)
	for i, row := range rows {
		here, word, l := at[i], words[i], links[i]
		probing[found], indexed[found] = row, here-1
		found += kernel.Bit(l.word == word)
		rows[looking], at[looking], words[looking] = row, l.next, word
		looking += kernel.Bit(l.next != 0)
	}
	p.rows = rows[:looking]
	return found
}

// Drop ends the search for some rows of the batch.
func (p *Probe) Drop(rows kernel.Mask) {
	looking := 0
	for i, row := range p.rows {
		p.rows[looking], p.at[looking], p.words[looking] = row, p.at[i], p.words[i]
		looking += kernel.Bit(!rows.Has(int(row)))
	}
	p.rows = p.rows[:looking]
}

// Matched returns the rows of b that have any match.
func (x *Index) Matched(scratch *vector.Arena, b *vector.Batch) kernel.Mask {
	matched := scratch.NoRows(b.Len)
	for p := x.Probe(scratch, b); !p.Done(); p.Drop(matched) {
		mark := scratch.Mark()
		rows, _ := p.Next()
		for _, row := range rows {
			matched.Set(int(row))
		}
		scratch.Rewind(mark)
	}
	return matched
}

// Keep drops, in place, the rows whose position is not in mask.
func Keep(rows []int32, mask kernel.Mask) []int32 {
	if mask.Count() == len(rows) {
		return rows
	}
	kept := 0
	for i := range mask.All() {
		rows[kept] = rows[i]
		kept++
	}
	return rows[:kept]
}
