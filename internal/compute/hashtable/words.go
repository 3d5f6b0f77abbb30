package hashtable

import (
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// A wordTable numbers words in order of first appearance.
type wordTable struct {
	arena    *vector.Arena
	count    int32
	expected *Forecast // which it corrects
	// Either direct is indexed by the word, or slots by its hash, with linear
	// probing. Both hold a number plus one, so that zero means empty.
	direct []int32
	// The bits of a slot that the number does not need hold more of the hash.
	// Slots are that small, with the words apart, so that most tables fit in the cache.
	slots []uint32
	words []int64 // by number plus one
	// span, if it is not zero, is the range of words over which the hash preserves their order.
	span uint64
}

// reserve makes room in slots for n words.
func (t *wordTable) reserve(scratch *vector.Arena, n int) {
	const roomyBelow = 1 << 15 // a table that fits in the cache may as well be mostly empty
	const leap = 8
	if t.direct != nil || 2*n <= len(t.slots) {
		return
	}
	n = max(n, t.expected.Room())
	if n > mostReserved && n > t.expected.Room() { // the estimate has held so far, and each doubling would leave its old table in the arena
		n = max(n, min(t.expected.Groups/4*3, leap*n))
		n = 1<<bits.Len(uint(n)) - 1 // all that the slots will take
	}
	size := 2 << bits.Len(uint(n))
	if size < roomyBelow {
		size *= 4
	}
	t.slots, t.words = vector.Zeroed[uint32](t.arena, size), vector.GrowTo(t.arena, t.words, 1, 0)
	t.words = vector.Reserve(t.arena, t.words, n+1-len(t.words))
	t.putAll(scratch)
}

// putAll fills empty slots with the words so far.
func (t *wordTable) putAll(scratch *vector.Arena) {
	for i, hash := range t.hashes(scratch, t.words[1:]) {
		t.put(hash, t.words[i+1], int32(i))
	}
}

// split returns the slot at which the search for a hash starts, and the rest of the hash, above the bits of a number.
func split(hash int64, slots int) (home int, tag uint32) {
	product := uint64(hash) * uint64(slots)
	return int(product >> 32), uint32(product)
}

// find returns the slot that has a word, or the empty one where it belongs, with the word's tag and how many slots it passed.
func find(slots []uint32, known []int64, hash, word int64) (_ *uint32, tag uint32, steps int) {
	last := uint32(len(slots) - 1)
	home, tag := split(hash, len(slots))
	for ; ; steps++ {
		if slot := &slots[(home+steps)&int(last)]; *slot == 0 || *slot^tag <= last && known[*slot^tag] == word {
			return slot, tag, steps
		}
	}
}

// put gives a word a number, for which words has room, unless it has one already.
func (t *wordTable) put(hash, word int64, number int32) (isNew bool) {
	slot, tag, _ := find(t.slots, t.words, hash, word)
	if isNew = *slot == 0; isNew {
		*slot, t.words[number+1] = tag|uint32(number+1), word
	}
	return isNew
}

// number returns the number of each word, and the rows that had a new one.
func (t *wordTable) number(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	// Stored rows often come in runs of one key, and then only the first of each is looked up.
	lookUp, leastRun := t.numberByHash, 1.5
	if t.direct != nil {
		lookUp, leastRun = t.numberDirectly, 16
	}
	starts := Runs(scratch, words, leastRun)
	if starts == nil {
		return lookUp(scratch, words)
	}
	ofRuns, fresh := lookUp(scratch, vector.OfInts(scratch, words).Take(scratch, starts).Ints)
	kernel.Gather(fresh, starts.Rows, fresh)
	numbers = vector.Make[int64](scratch, len(words))
	kernel.Spread(numbers, ofRuns, starts.Mask)
	return numbers, fresh
}

// Runs returns the first row of each run of equal values, or nil unless they have so many rows on average.
func Runs(scratch *vector.Arena, values []int64, leastRows float64) *vector.Selection {
	const trial = 65 // which has one block of neighbours
	for _, n := range [...]int{trial, len(values)} {
		if n < trial || n > len(values) {
			break
		}
		starts := scratch.Mask(n)
		kernel.RunStarts(starts, values[:n])
		if float64(starts.Count()-1)*leastRows > float64(n) {
			break
		}
		if n == len(values) {
			return scratch.Where(starts)
		}
	}
	return nil
}

func (t *wordTable) numberByHash(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	t.reserve(scratch, int(t.count)+len(words))
	hashes := t.hashes(scratch, words)
	numbers = t.lookNear(scratch, hashes, words)
	rows := unnumbered(scratch, numbers)
	if len(rows) == len(words) {
		return hashes, t.insert(scratch, hashes, words, rows)
	}
	theirs, theirWords := hashes[:len(rows)], vector.Make[int64](scratch, len(rows))
	kernel.Gather(theirs, hashes, rows)
	kernel.Gather(theirWords, words, rows)
	fresh = t.insert(scratch, theirs, theirWords, rows)
	kernel.Scatter(numbers, theirs, rows)
	return numbers, fresh
}

// insert replaces the hash of each of some rows with its number, and returns the rows that had a new word.
func (t *wordTable) insert(scratch *vector.Arena, hashes, words []int64, rows []int32) (fresh []int32) {
	before := t.count
	known := vector.Reserve(t.arena, t.words, len(words))[:len(t.words)+len(words)]
	count, steps := insertAll(t.slots, known, before, hashes, words)
	t.count, t.words = count, known[:count+1]
	t.scatterIfClustered(scratch, len(words), steps)
	if int(count-before) == len(rows) {
		return rows
	}
	fresh, next := vector.Make[int32](scratch, len(rows)), int64(before)
	for i, number := range hashes {
		fresh[next-int64(before)] = rows[i]
		next += int64(kernel.Bit(number == next))
	}
	return fresh[:count-before]
}

// insertAll is the loop of insert, with few enough values for the registers. It returns the new count, and the slots that it passed.
//
//go:noinline
func insertAll(slots []uint32, known []int64, count int32, hashes, words []int64) (_ int32, allSteps int) {
	for i, word := range words[:len(hashes)] {
		slot, tag, steps := find(slots, known, hashes[i], word)
		number := int32(*slot ^ tag)
		if *slot == 0 {
			count++
			number, *slot, known[count] = count, tag|uint32(count), word
		}
		hashes[i], allSteps = int64(number)-1, allSteps+steps
	}
	return count, allSteps
}

// lookNear numbers the words that are in their own slot or the next, as most are, and gives
// the others -1. Its loops have no branch to mispredict, so their cache misses all overlap.
func (t *wordTable) lookNear(scratch *vector.Arena, hashes, words []int64) []int64 {
	numbers, found := vector.Make[int64](scratch, len(words))[:len(hashes)], vector.Make[int64](scratch, len(words))
	slots, last := t.slots, uint32(len(t.slots)-1)
	for i, hash := range hashes {
		home, tag := split(hash, len(slots))
		// A slot with another tag comes out above any number.
		number := min(slots[home]^tag, slots[(home+1)&int(last)]^tag)
		numbers[i] = int64(number & -uint32(kernel.Bit(number <= last)))
	}
	kernel.Gather(found, t.words, numbers)
	others := scratch.Mask(len(words))
	kernel.Equal(others, found, words)
	others.Not(len(words))
	kernel.Affine(numbers, numbers, 1, -1)
	kernel.FillWhere(numbers, -1, others)
	return numbers
}

func unnumbered(scratch *vector.Arena, numbers []int64) []int32 {
	missing := scratch.Mask(len(numbers))
	kernel.InRange(missing, kernel.Whole(numbers), -1, -1)
	return scratch.Where(missing).Rows
}

func (t *wordTable) numberDirectly(scratch *vector.Arena, words []int64) (numbers []int64, fresh []int32) {
	direct := t.direct
	numbers = vector.Make[int64](scratch, len(words))
	if lookUpAll(numbers, direct, words) {
		return numbers, nil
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

// lookUpAll sets each of dst to the entry of a word less one, and reports whether no entry was zero.
//
//go:noinline
func lookUpAll[T int32 | int64](dst []T, entries []int32, words []int64) bool {
	dst = dst[:len(words)]
	var signs T
	for i, word := range words {
		number := T(entries[word]) - 1
		dst[i], signs = number, signs|number
	}
	return signs >= 0
}
