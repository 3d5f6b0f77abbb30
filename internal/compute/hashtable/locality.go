package hashtable

import (
	"math"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Rows are often stored in about the order of a key. An order-preserving hash then walks through a large table, where
// the usual one would miss the cache for each key. It suits only keys that are evenly spread, so it is used while it works.

// orderedSpan returns the range of a table's words if they are many and came in about their order, or else zero.
func (t *wordTable) orderedSpan() uint64 {
	const leastWords, trials, nearBits = 1 << 16, 64, 10
	if t.count < leastWords || t.direct != nil || t.expected.isClustered {
		return 0
	}
	words := t.words[1:]
	lo, hi := kernel.MinMax(words)
	span, near := uint64(hi-lo), 0
	for trial := range trials {
		pair := words[trial*(len(words)/trials):]
		near += kernel.Bit(uint64(max(pair[0], pair[1])-min(pair[0], pair[1])) < span>>nearBits)
	}
	if near < trials*3/4 {
		return 0
	}
	return span
}

// hashes returns 32 bits for each word.
func (t *wordTable) hashes(scratch *vector.Arena, words []int64) []int64 {
	hashes := vector.Make[int64](scratch, len(words))[:len(words)]
	if t.span == 0 {
		kernel.Buckets(hashes, words, 32)
		return hashes
	}
	scale := math.MaxUint64 / t.span
	for i, word := range words {
		hashes[i] = int64(uint64(word) * scale >> 32)
	}
	return hashes
}

// scatterIfClustered gives up the order-preserving hash for good, if so many searches took too many steps.
func (t *wordTable) scatterIfClustered(scratch *vector.Arena, searches, steps int) {
	const stepsPerSearch, chance = 4, 256
	if t.span != 0 && steps > stepsPerSearch*searches+chance {
		t.span, t.expected.orderedSpan, t.expected.isClustered = 0, 0, true
		clear(t.slots)
		t.putAll(scratch)
	}
}
