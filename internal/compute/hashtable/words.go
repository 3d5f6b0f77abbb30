package hashtable

import (
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// A wordTable numbers words in order of first appearance.
type wordTable struct {
	arena *vector.Arena
	count int32
	// Either direct is indexed by the word, or slots by its hash, with linear
	// probing. Both hold a number plus one, so that zero means empty.
	direct []int32
	slots  []slot
}

type slot struct {
	word   int64
	number int32
}

// reserve makes room in slots for n words.
func (t *wordTable) reserve(scratch *vector.Arena, n int) {
	const roomyBelow = 1 << 14 // a table that fits in the cache may as well be mostly empty
	if t.direct != nil || 3*n <= 2*len(t.slots) {
		return
	}
	old, size := t.slots, 1<<bits.Len(uint(n+n/2))
	if size < roomyBelow {
		size *= 4
	}
	t.slots = vector.Zeroed[slot](t.arena, size)
	words, numbers := vector.Make[int64](scratch, len(old)+1), vector.Make[int32](scratch, len(old)+1)
	used := 0
	for _, s := range old {
		words[used], numbers[used] = s.word, s.number
		used += kernel.Bit(s.number != 0)
	}
	for i, at := range t.buckets(scratch, words[:used]) {
		*t.find(at, words[i]) = slot{words[i], numbers[i]}
	}
}

func (t *wordTable) buckets(scratch *vector.Arena, words []int64) []int64 {
	buckets := vector.Make[int64](scratch, len(words))
	kernel.Buckets(buckets, words, bits.Len(uint(len(t.slots)-1)))
	return buckets
}

// find returns the slot that has a word, or the empty one where it belongs.
func (t *wordTable) find(at, word int64) *slot {
	for {
		s := &t.slots[at]
		if kernel.Bit(s.number == 0)|kernel.Bit(s.word == word) != 0 {
			return s
		}
		at = (at + 1) & int64(len(t.slots)-1)
	}
}

// number returns the number of each word, and the rows that had a new one.
func (t *wordTable) number(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	if t.direct != nil {
		return t.numberDirectly(scratch, words)
	}
	// Stored rows often come in runs of one key, and then only the last of each is looked up.
	ends := scratch.NoRows(len(words))
	kernel.Equal(ends[:kernel.MaskWords(len(words)-1)], words[:len(words)-1], words[1:])
	if ends.Count() < len(words)/3 {
		return t.numberByHash(scratch, words)
	}
	ends.Not(len(words))
	lasts := scratch.Where(ends)
	ofRuns, fresh := t.numberByHash(scratch, vector.OfInts(scratch, words).Take(scratch, lasts).Ints)
	kernel.Gather(fresh, lasts.Rows, fresh)
	numbers, run := vector.Make[int64](scratch, len(words)), 0
	for i := range numbers {
		numbers[i] = ofRuns[run]
		run += kernel.Bit(ends.Has(i))
	}
	return numbers, fresh
}

func (t *wordTable) numberByHash(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	t.reserve(scratch, int(t.count)+len(words))
	buckets, slots := t.buckets(scratch, words)[:len(words)], t.slots
	numbers = vector.Make[int64](scratch, len(words))[:len(words)]
	// Most words are in their own slot or the next. This loop has no branch to mispredict, so its cache misses all overlap.
	for i, word := range words {
		own, next := &slots[buckets[i]], &slots[(buckets[i]+1)&int64(len(slots)-1)]
		numbers[i] = int64(own.number&-int32(kernel.Bit(own.word == word))|next.number&-int32(kernel.Bit(next.word == word))) - 1
	}
	fresh = unnumbered(scratch, numbers)
	before, count := t.count, t.count
	for _, row := range fresh {
		s := t.find(buckets[row], words[row])
		isNew := int32(kernel.Bit(s.number == 0))
		fresh[count-before] = row
		count += isNew
		number := s.number | count&-isNew
		*s, numbers[row] = slot{words[row], number}, int64(number-1)
	}
	t.count = count
	return numbers, fresh[:count-before]
}

func unnumbered(scratch *vector.Arena, numbers []int64) []int32 {
	missing := scratch.Mask(len(numbers))
	kernel.InRange(missing, kernel.Whole(numbers), -1, -1)
	return scratch.Where(missing).Rows
}

func (t *wordTable) numberDirectly(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	direct := t.direct
	numbers = vector.Make[int64](scratch, len(words))[:len(words)]
	for i, word := range words {
		numbers[i] = int64(direct[word]) - 1
	}
	fresh = unnumbered(scratch, numbers)
	before, count := t.count, t.count
	for _, row := range fresh {
		entry := &direct[words[row]]
		isNew := int32(kernel.Bit(*entry == 0))
		fresh[count-before] = row
		count += isNew
		*entry |= count & -isNew
		numbers[row] = int64(*entry - 1)
	}
	t.count = count
	return numbers, fresh[:count-before]
}
