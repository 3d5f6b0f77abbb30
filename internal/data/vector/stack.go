package vector

import (
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
)

// A stacking is one vector that is being filled with the rows of several.
type stacking struct {
	*Vector
	parts []*Vector
	// rowsBefore and textBefore say where each part goes.
	rowsBefore, textBefore []int
	// firstCodes, if the parts' dictionaries were joined into one, says where each begins.
	firstCodes map[*Vector]int64
}

// Stack returns, in memory from a, a column for each list of parts, with the rows of one part after those of the other.
// The lists are alike in the number and length of their parts, which are not packed. A column stays coded if they share
// a dictionary, or theirs are short enough to be joined. An entry may then repeat.
func (c Crew) Stack(a *Arena, columns [][]*Vector) *Batch {
	stackings := make([]stacking, len(columns))
	for i, parts := range columns {
		stackings[i] = newStacking(a, c.Scratch, parts)
	}
	c.For(stackings[0].Len).Each(len(columns[0]), func(scratch *Arena, part int) {
		for _, s := range stackings {
			s.fill(scratch, part)
		}
	})
	all := a.Batch(stackings[0].Len, len(columns))
	for i, s := range stackings {
		all.Columns[i] = Column{Vector: s.Vector}
	}
	return all
}

// StackedSize returns the most bytes that Stack takes for a column.
func StackedSize(parts []*Vector) (size int) {
	const mostPerRow = 17 // a wide number and its NULL
	for _, v := range parts {
		size += mostPerRow*v.Len + len(v.Data)
		if v.Dict != nil {
			size += v.Len * int(v.Dict.longest)
		}
	}
	return size
}

func newStacking(a, scratch *Arena, parts []*Vector) stacking {
	all := a.New(Vector{Class: parts[0].Class, Dict: parts[0].Dict, ASCII: true, Min: math.MaxInt64, Max: math.MinInt64})
	s := stacking{Vector: all, parts: parts}
	for _, v := range parts {
		s.rowsBefore = append(s.rowsBefore, all.Len)
		all.Len, all.Min, all.Max = all.Len+v.Len, min(all.Min, v.Min), max(all.Max, v.Max)
		if v.Dict != all.Dict {
			all.Dict = nil
		}
		if v.Class == types.ClassWide {
			all.Class = types.ClassWide
		}
	}
	if all.Dict == nil {
		s.joinDictionaries(a, scratch)
	}
	if all.Dict == nil && slices.ContainsFunc(parts, (*Vector).MayHaveNulls) {
		all.Nulls = Make[bool](a, all.Len)
	}
	switch {
	case all.Class == types.ClassWide:
		all.Wides = Make[wide.Int](a, all.Len)
	case all.Class == types.ClassBytes && all.Dict == nil:
		s.makeRoomForText(a, scratch)
	default:
		all.Ints = Make[int64](a, all.Len)
	}
	return s
}

func (s *stacking) joinDictionaries(a, scratch *Arena) {
	const rowsPerEntry = 4
	var dicts []*Vector
	firstCodes, entries := map[*Vector]int64{}, 0
	for _, v := range s.parts {
		if v.Dict == nil {
			return
		}
		if _, isKnown := firstCodes[v.Dict]; !isKnown {
			firstCodes[v.Dict], dicts, entries = int64(entries), append(dicts, v.Dict), entries+v.Dict.Len
		}
	}
	if entries*rowsPerEntry > s.Len {
		return
	}
	joined := NewBuilder(a, s.Class, entries)
	for _, dict := range dicts {
		joined.Append(scratch, Column{Vector: dict})
	}
	s.firstCodes, s.Dict, s.Min, s.Max = firstCodes, joined.Vector().Measured(), 0, int64(entries-1)
	if s.Dict.IsFewAndShort() {
		s.Dict = NewDictionary(scratch, s.Dict)
	}
}

func (s *stacking) makeRoomForText(a, scratch *Arena) {
	size := 0
	for _, v := range s.parts {
		s.textBefore = append(s.textBefore, size)
		mark := scratch.Mark()
		v = v.Flat(scratch)
		s.ASCII = s.ASCII && v.ASCII
		if v.IsContiguous() {
			size += int(v.Ends[v.Len-1] - v.Starts[0])
		} else {
			size += v.TextSize()
		}
		scratch.Rewind(mark)
	}
	checkTextSize(size)
	offsets := Make[uint32](a, s.Len+1)
	offsets[0], s.Starts, s.Ends, s.Data = 0, offsets[:s.Len], offsets[1:], Make[byte](a, size)
}

func (s stacking) fill(scratch *Arena, part int) {
	v, at := s.parts[part], s.rowsBefore[part]
	if s.Dict == nil {
		v = v.Flat(scratch)
	}
	if s.Nulls != nil {
		nulls := s.Nulls[at:][:v.Len]
		clear(nulls[copy(nulls, v.Nulls):])
	}
	switch {
	case s.Class == types.ClassWide:
		copy(s.Wides[at:], v.Widened(scratch).Wides)
	case s.Class == types.ClassBytes && s.Dict == nil:
		v = v.Contiguous(scratch)
		copy(s.Data[s.textBefore[part]:], v.Data[v.Starts[0]:v.Ends[v.Len-1]])
		ends, shift := s.Ends[at:][:v.Len], uint32(s.textBefore[part])-v.Starts[0]
		for i, end := range v.Ends[:len(ends)] {
			ends[i] = end + shift
		}
	case s.firstCodes != nil:
		kernel.Affine(s.Ints[at:][:v.Len], v.Ints, 1, s.firstCodes[v.Dict])
	default:
		copy(s.Ints[at:], v.Ints)
	}
}
