package keys

import (
	"encoding/binary"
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
	counts  []int32          // for the buckets of each level of radix
	steps   int              // since the last breath
}

// Span is the places from one up to another.
type Span struct{ From, To int }

// after returns the span as seen from a later start.
func (s Span) after(start int) Span { return Span{s.From - start, s.To - start} }

func (s Span) misses(entries []entry) bool {
	return len(entries) < 2 || s.To <= 0 || s.From >= len(entries)
}

// Sort returns the numbers of n rows in key order. Rows that tie keep their order.
func Sort(a *vector.Arena, keys []SortKey, n int) []int32 { return Select(a, keys, n, Span{0, n}) }

// Select is Sort for when only some places matter. The rows before those, and the rows after, are in any order.
func Select(a *vector.Arena, keys []SortKey, n int, wanted Span) []int32 {
	s := sorter{arena: a, keys: slices.Clone(keys), spare: vector.Make[entry](a, n), sortKey: make([]*vector.Vector, len(keys))}
	s.counts = vector.Make[int32](a, min(n, 1<<widestDigit)*64/narrowestDigit)
	for i, k := range keys {
		s.keys[i].Values = sortable(a, k.Values, k.Type)
	}
	entries := vector.Make[entry](a, n)
	for i := range entries {
		s.pace(1)
		entries[i].row = int32(i)
	}
	s.byKey(entries, 0, wanted)
	rows := vector.Make[int32](a, n)
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows
}

// sortable is Normal, but gives coded text the ranks of its entries, so that those are sorted only once.
func sortable(a *vector.Arena, v *vector.Vector, t types.Type) *vector.Vector {
	dict := v.Dict
	if dict == nil || dict.Len > v.Len {
		return Normal(a, v, t)
	}
	ranks, order := vector.NewInts(a, dict.Len), Sort(a, []SortKey{{Values: dict, Type: t}}, dict.Len)
	ranks.Nulls = dict.Nulls
	for i, rank := 0, int64(0); i < len(order); i++ {
		if i > 0 && CellAt(dict, int(order[i-1])).Compare(CellAt(dict, int(order[i])), t) != 0 {
			rank++
		}
		ranks.Ints[order[i]] = rank
	}
	return v.Recoded(a, ranks).Flat(a)
}

func (s *sorter) byKey(entries []entry, key int, wanted Span) {
	if key == len(s.keys) || wanted.misses(entries) {
		return
	}
	k := s.keys[key]
	if k.Values.Nulls == nil {
		s.byWord(entries, key, 0, wanted)
		return
	}
	split := 0
	for i, e := range entries {
		later := kernel.Bit(k.Values.Nulls[e.row] != k.NullsFirst)
		entries[i].word = uint64(later)
		split += 1 - later
	}
	s.radix(entries, Span{0, len(entries)})
	if k.NullsFirst {
		s.byKey(entries[:split], key+1, wanted)
		s.byWord(entries[split:], key, 0, wanted.after(split))
	} else {
		s.byWord(entries[:split], key, 0, wanted)
		s.byKey(entries[split:], key+1, wanted.after(split))
	}
}

func (s *sorter) byWord(entries []entry, key, word int, wanted Span) {
	if wanted.misses(entries) {
		return
	}
	more := s.load(entries, key, word)
	for more && allTie(entries) { // a long common prefix must not deepen the stack
		word++
		more = s.load(entries, key, word)
	}
	s.radix(entries, wanted)
	if !more && key+1 == len(s.keys) {
		return
	}
	for start, end := 0, 1; start < min(wanted.To, len(entries)); start, end = end, end+1 {
		for end < len(entries) && entries[end].word == entries[start].word {
			end++
		}
		if more {
			s.byWord(entries[start:end], key, word+1, wanted.after(start))
		} else {
			s.byKey(entries[start:end], key+1, wanted.after(start))
		}
	}
}

const stepsPerBreath = 1 << 14

// pace counts steps of work, and breathes every so many.
func (s *sorter) pace(steps int) {
	s.steps += steps
	if s.steps >= stepsPerBreath {
		s.steps = 0
		s.arena.Checkpoint()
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
			s.pace(1)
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
		w := vector.NewTextWriter(s.arena, k.Values.Len, k.Values.TextSize()+4*k.Values.Longest()+3) // most keys are as long as their text
		for i := range k.Values.Len {
			s.pace(1)
			text := k.Values.Bytes(i)
			w.End(k.Type.Collation.AppendSortKey(w.Room(4*len(text)+3), text))
		}
		s.sortKey[key] = w.Vector()
	}
	return s.sortKey[key]
}
