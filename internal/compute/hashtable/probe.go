package hashtable

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Probe is a search for the matches of a batch. It follows all their chains in step.
type Probe struct {
	index   *Index
	scratch *vector.Arena
	batch   *vector.Batch
	// For each row still looking: its number, its word, and the next row of its chain.
	// If there are no words, at has the one row that may match.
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
		return probeArray(scratch, x.heads, rows, words)
	}
	isExact := x.packing != nil || isOneText(x.types) && textHashes(scratch, words).Count() == 0
	p := Probe{index: x, scratch: scratch, batch: b, isExact: isExact}
	at := vector.Make[int32](scratch, len(rows))
	kernel.Gather(at, x.heads, buckets)
	if x.unique {
		x.findOnly(scratch, at, words)
		p.rows, p.at = withoutMisses(scratch, rows, at)
		return p
	}
	n := 0
	for i, head := range at {
		rows[n], words[n], at[n] = rows[i], words[i], head
		n += kernel.Bit(head != 0)
	}
	p.rows, p.at, p.words = rows[:n], at[:n], words[:n]
	return p
}

// findOnly replaces the head of each word's chain with the one row that has it, from zero, or with -1.
// The rows keep their order, so a join on a foreign key need not select from its left side.
func (x *Index) findOnly(scratch *vector.Arena, at []int32, words []int64) {
	links, words := x.links, words[:len(at)]
	for i, row := range at {
		at[i] = links[row].step(row, words[i])
	}
	for x.follow(scratch, at, words) {
	}
	for i := range at {
		at[i]--
	}
}

// step returns the link's own row if it has the word, or else the negative of the next.
func (l *link) step(row int32, word int64) int32 {
	next := -l.next
	if l.word == word {
		next = row
	}
	return next
}

// follow takes a step for each negative row, and reports whether there was any.
func (x *Index) follow(scratch *vector.Arena, at []int32, words []int64) bool {
	defer scratch.Rewind(scratch.Mark())
	links, looking := x.links, scratch.Where(signed(scratch, at, math.MinInt32, -1)).Rows
	for _, i := range looking {
		at[i] = links[-at[i]].step(-at[i], words[i])
	}
	return len(looking) > 0
}

// signed returns the rows whose value is from lo to hi, which have the same sign.
func signed(scratch *vector.Arena, values []int32, lo, hi int32) kernel.Mask {
	mask := scratch.Mask(len(values))
	kernel.InRange(mask, kernel.Packed{Data: kernel.Reinterpret[byte](values), Width: 4}, int64(uint32(lo)), int64(uint32(hi)))
	return mask
}

// probeArray finds all the matches at once, in an array that has the one row of each word.
func probeArray(scratch *vector.Arena, heads, rows []int32, words []int64) Probe {
	at := vector.Make[int32](scratch, len(words))
	if !lookUpAll(at, heads, words) {
		rows, at = withoutMisses(scratch, rows, at)
	}
	return Probe{rows: rows, at: at, isExact: true}
}

// withoutMisses drops the pairs whose match is -1.
func withoutMisses(scratch *vector.Arena, rows, matches []int32) ([]int32, []int32) {
	return KeepPairs(scratch, rows, matches, signed(scratch, matches, 0, math.MaxInt32))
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
	if p.words == nil {
		probing, indexed, p.rows = p.rows, p.at, nil
	} else {
		probing, indexed = p.nextInChains()
	}
	if p.isExact {
		return probing, indexed
	}
	s := p.scratch
	equal := same(s, p.batch.Select(s, s.Pick(probing)), p.index.values.Select(s, s.Pick(indexed)), p.index.types)
	return KeepPairs(s, probing, indexed, equal)
}

func (p *Probe) nextInChains() (probing, indexed []int32) {
	room := len(p.rows) + vector.BatchRows/2
	probing, indexed = vector.Make[int32](p.scratch, room), vector.Make[int32](p.scratch, room)
	found := 0
	for len(p.rows) > 0 && found+len(p.rows) <= room {
		found += p.advance(probing[found:], indexed[found:])
	}
	return probing[:found], indexed[:found]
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

// KeepPairs drops, in place, the pairs of rows whose position is not in mask.
func KeepPairs(scratch *vector.Arena, left, right []int32, mask kernel.Mask) ([]int32, []int32) {
	if mask.Count() == len(left) {
		return left, right
	}
	kept := scratch.Where(mask).Rows
	kernel.Gather(left, left, kept)
	kernel.Gather(right, right, kept)
	return left[:len(kept)], right[:len(kept)]
}
