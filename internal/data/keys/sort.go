package keys

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Order is the direction of one sort key.
type Order struct{ Descending, NullsFirst bool }

// SortKey is a column to sort by.
type SortKey struct {
	Values *vector.Vector
	Type   types.Type
	Order
}

// An entry is a row with the 64 bits of its key that are being sorted on.
type entry struct {
	word uint64
	row  int32
}

// A sorter works through the key a word at a time, most significant first,
// and looks at a later word only for rows that tie on the earlier ones.
type sorter struct {
	arena   *vector.Arena
	keys    []SortKey
	spare   []entry
	sortKey []*vector.Vector // of each text key, made when first needed
}

// Sort returns the numbers of n rows in key order. Only the first so many need
// be right. Rows that tie keep their order.
func Sort(a *vector.Arena, keys []SortKey, n, first int) []int32 {
	s := sorter{a, slices.Clone(keys), vector.Make[entry](a, n), make([]*vector.Vector, len(keys))}
	for i, k := range keys {
		s.keys[i].Values = Normal(a, k.Values, k.Type)
	}
	entries := vector.Make[entry](a, n)
	for i := range entries {
		entries[i].row = int32(i)
	}
	s.byKey(entries, 0, first)
	rows := vector.Make[int32](a, n)
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

func (s *sorter) byKey(entries []entry, key, first int) {
	if key == len(s.keys) || len(entries) < 2 || first <= 0 {
		return
	}
	k := s.keys[key]
	if k.Values.Nulls == nil {
		s.byWord(entries, key, 0, first)
		return
	}
	split := 0
	for i, e := range entries {
		later := kernel.Bit(k.Values.Nulls[e.row] != k.NullsFirst)
		entries[i].word = uint64(later)
		split += 1 - later
	}
	s.radix(entries, len(entries))
	if k.NullsFirst {
		s.byKey(entries[:split], key+1, first)
		s.byWord(entries[split:], key, 0, first-split)
	} else {
		s.byWord(entries[:split], key, 0, first)
		s.byKey(entries[split:], key+1, first-split)
	}
}

func (s *sorter) byWord(entries []entry, key, word, first int) {
	if len(entries) < 2 || first <= 0 {
		return
	}
	more := s.load(entries, key, word)
	for more && allTie(entries) { // a long common prefix must not deepen the stack
		word++
		more = s.load(entries, key, word)
	}
	s.radix(entries, first)
	if !more && key+1 == len(s.keys) {
		return
	}
	for start, end := 0, 1; start < min(first, len(entries)); start, end = end, end+1 {
		for end < len(entries) && entries[end].word == entries[start].word {
			end++
		}
		if more {
			s.byWord(entries[start:end], key, word+1, first-start)
		} else {
			s.byKey(entries[start:end], key+1, first-start)
		}
	}
}

func allTie(entries []entry) bool {
	return !slices.ContainsFunc(entries, func(e entry) bool { return e.word != entries[0].word })
}

// load puts one word of a key in each entry, and reports whether more words follow.
func (s *sorter) load(entries []entry, key, word int) (more bool) {
	const signBit = 1 << 63
	v, flip := s.keys[key].Values, -uint64(kernel.Bit(s.keys[key].Descending))
	switch v.Class {
	case types.ClassInt:
		for i, e := range entries {
			entries[i].word = uint64(v.Ints[e.row]) ^ signBit ^ flip
		}
	case types.ClassWide:
		for i, e := range entries {
			w := v.Wides[e.row]
			entries[i].word = [2]uint64{uint64(w.Hi) ^ signBit, w.Lo}[word] ^ flip
		}
		return word == 0
	default:
		// Seven bytes and a count of them, so that a prefix sorts first.
		v = s.textKeys(key)
		for i, e := range entries {
			var buf [8]byte
			text := v.Bytes(int(e.row))
			text = text[min(7*word, len(text)):]
			copy(buf[:7], text)
			buf[7] = byte(min(len(text), 8))
			entries[i].word, more = binary.BigEndian.Uint64(buf[:])^flip, more || len(text) > 7
		}
	}
	return more
}

func (s *sorter) textKeys(key int) *vector.Vector {
	if s.sortKey[key] == nil {
		k := s.keys[key]
		w := vector.NewTextWriter(s.arena, k.Values.Len, 0)
		for i := range k.Values.Len {
			text := k.Values.Bytes(i)
			w.End(k.Type.Collation.AppendSortKey(w.Room(4*len(text)+3), text))
		}
		s.sortKey[key] = w.Vector()
	}
	return s.sortKey[key]
}

// radix sorts entries by word, stably, from the highest bit in which any
// differ. It leaves buckets past the first so many entries unsorted.
func (s *sorter) radix(entries []entry, first int) {
	const short = 48
	if len(entries) <= short {
		insertionSort(entries)
		return
	}
	lo, hi := entries[0].word, entries[0].word
	for _, e := range entries {
		lo, hi = min(lo, e.word), max(hi, e.word)
	}
	if lo == hi {
		return
	}
	shift := max(bits.Len64(hi-lo)-8, 0) & 63
	var ends [256]int
	for _, e := range entries {
		ends[byte((e.word-lo)>>shift)]++
	}
	total := 0
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	for _, e := range entries {
		bucket := byte((e.word - lo) >> shift)
		s.spare[ends[bucket]] = e
		ends[bucket]++
	}
	copy(entries, s.spare)
	for i, start := 0, 0; shift > 0 && i < len(ends) && start < first; i, start = i+1, ends[i] {
		s.radix(entries[start:ends[i]], first-start)
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && cmp.Less(e.word, entries[j-1].word); j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}
