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
	// expected is about how many words will come, or zero.
	expected int
	// Either direct is indexed by the word, or slots by its hash, with linear
	// probing. Both hold a number plus one, so that zero means empty.
	direct []int32
	// The bits of a slot that the number does not need hold more of the hash.
	// Slots are that small, with the words apart, so that most tables fit in the cache.
	slots []uint32
	words []int64 // by number plus one
}

// reserve makes room in slots for n words.
func (t *wordTable) reserve(scratch *vector.Arena, n int) {
	const roomyBelow = 1 << 15 // a table that fits in the cache may as well be mostly empty
	const leap = 8
	if t.direct != nil || 2*n <= len(t.slots) {
		return
	}
	if n > MostReserved { // the estimate has held so far, and each doubling would leave its old table in the arena
		n = max(n, min(t.expected/4*3, leap*n))
		n = 1<<bits.Len(uint(n)) - 1 // all that the slots will take
	}
	size := 2 << bits.Len(uint(n))
	if size < roomyBelow {
		size *= 4
	}
	t.slots, t.words = vector.Zeroed[uint32](t.arena, size), vector.GrowTo(t.arena, t.words, 1, 0)
	t.words = vector.Reserve(t.arena, t.words, n+1-len(t.words))
	for i, hash := range hashesOf(scratch, t.words[1:]) {
		t.put(hash, t.words[i+1], int32(i))
	}
}

func hashesOf(scratch *vector.Arena, words []int64) []int64 {
	hashes := vector.Make[int64](scratch, len(words))
	kernel.Buckets(hashes, words, 32)
	return hashes
}

// split returns the slot at which the search for a hash starts, and the rest of the hash, above the bits of a number.
func split(hash int64, slots int) (home int, tag uint32) {
	product := uint64(hash) * uint64(slots)
	return int(product >> 32), uint32(product)
}

// find returns the slot that has a word, or the empty one where it belongs, and the word's tag.
func (t *wordTable) find(hash, word int64) (slot *uint32, tag uint32) {
	at, tag := split(hash, len(t.slots))
	for last := uint32(len(t.slots) - 1); ; at = (at + 1) & int(last) {
		if slot = &t.slots[at]; *slot == 0 || *slot^tag <= last && t.words[*slot^tag] == word {
			return slot, tag
		}
	}
}

// put gives a word a number, for which words has room, unless it has one already.
func (t *wordTable) put(hash, word int64, number int32) (isNew bool) {
	slot, tag := t.find(hash, word)
	if isNew = *slot == 0; isNew {
		*slot, t.words[number+1] = tag|uint32(number+1), word
	}
	return isNew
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
	hashes := hashesOf(scratch, words)
	numbers = t.lookNear(scratch, hashes, words)
	fresh = unnumbered(scratch, numbers)
	t.words = vector.Reserve(t.arena, t.words, len(fresh))
	before := t.count
	for _, row := range fresh {
		slot, tag := t.find(hashes[row], words[row])
		if *slot == 0 {
			fresh[t.count-before] = row
			t.count++
			*slot, t.words = tag|uint32(t.count), append(t.words, words[row])
		}
		numbers[row] = int64(*slot^tag) - 1
	}
	return numbers, fresh[:t.count-before]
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
