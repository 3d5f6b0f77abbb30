package segment

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/store/encoding"
)

// Extent is a run of a segment's bytes: a range of a data file, or a few that the manifest itself holds.
type Extent struct {
	File   uint64 // zero if the bytes are Inline
	Offset int64
	Size   int
	Inline []byte
}

// InlineExtent returns an extent that holds data.
func InlineExtent(data []byte) Extent { return Extent{Size: len(data), Inline: data} }

// Slice returns a part of the extent.
func (e Extent) Slice(from, to int) Extent {
	if e.File == 0 {
		return InlineExtent(e.Inline[from:to])
	}
	return Extent{File: e.File, Offset: e.Offset + int64(from), Size: to - from}
}

// Place says where the bytes of a new segment lie. All that were written for it must be in the file of the last extent.
func (s *Segment) Place(extents ...Extent) {
	if len(extents) == 1 && extents[0].File != 0 {
		s.file, s.offset, s.extents = extents[0].File, extents[0].Offset, nil
		return
	}
	list := slices.Clone(extents)
	s.file, s.offset, s.extents = extents[len(extents)-1].File, 0, &list
}

// Moved returns the same segment in other extents.
func (s *Segment) Moved(extents ...Extent) *Segment {
	moved := &Segment{ID: s.ID, Rows: s.Rows, Size: s.Size, Origin: s.Origin, byRow: s.byRow, descriptionSize: s.descriptionSize, checksum: s.checksum}
	moved.Place(extents...)
	return moved
}

// Extents yields those that are, end to end, the segment's bytes.
func (s *Segment) Extents(yield func(Extent) bool) {
	if s.extents == nil {
		yield(Extent{File: s.file, Offset: s.offset, Size: s.Size})
		return
	}
	for _, e := range *s.extents {
		if !yield(e) {
			return
		}
	}
}

// Locate appends the extents of some of the segment's bytes.
func (s *Segment) Locate(dst []Extent, from, to int) []Extent {
	for e := range s.Extents {
		if start, end := max(from, 0), min(to, e.Size); start < end {
			dst = append(dst, e.Slice(start, end))
		}
		from, to = from-e.Size, to-e.Size
	}
	return dst
}

// HomeFile returns the file that was written for the segment, or zero if there is none. Any others are older.
func (s *Segment) HomeFile() uint64 { return s.file }

// IsInline reports whether the manifest holds all the segment's bytes.
func (s *Segment) IsInline() bool {
	return s.extents != nil && !slices.ContainsFunc(*s.extents, func(e Extent) bool { return e.File != 0 })
}

// HasSameBytes reports whether two segments differ at most in where they lie.
func (s *Segment) HasSameBytes(other *Segment) bool {
	return s.ID == other.ID && s.checksum == other.checksum
}

// Equal reports whether two segments have the same bytes in the same place.
func (s *Segment) Equal(other *Segment) bool {
	return s == other || s.HasSameBytes(other) && bytes.Equal(s.Entry(), other.Entry())
}

// AppendEntry writes s as the manifest has it. Numbers are varints.
//
//	entry   id rows origin by-row description-size checksum:u64 count { extent }
//	extent  file offset size | 0 bytes
func (s *Segment) AppendEntry(dst []byte) []byte {
	dst = encoding.AppendUints(dst, s.ID, uint64(s.Rows), uint64(s.Origin), uint64(kernel.Bit(s.byRow)), uint64(s.descriptionSize))
	count := 1
	if s.extents != nil {
		count = len(*s.extents)
	}
	dst = encoding.AppendUints(binary.LittleEndian.AppendUint64(dst, s.checksum), uint64(count))
	for e := range s.Extents {
		if e.File == 0 {
			dst = encoding.AppendBytes(append(dst, 0), e.Inline)
		} else {
			dst = encoding.AppendUints(dst, e.File, uint64(e.Offset), uint64(e.Size))
		}
	}
	return dst
}

// ReadEntry is the inverse of AppendEntry.
func ReadEntry(r *encoding.Reader) *Segment {
	s := &Segment{
		ID: r.Uint(), Rows: r.Count(MaxRows), Origin: Origin(r.Count(int(Rebuilt))), byRow: r.Uint() != 0,
		descriptionSize: uint32(r.Count(math.MaxInt32)), checksum: r.Uint64(),
	}
	extents := make([]Extent, 0, 1)
	for range r.Count(len(r.Data)) {
		e := Extent{File: r.Uint()}
		if e.File == 0 {
			e = InlineExtent(slices.Clone(r.Bytes()))
		} else {
			e.Offset, e.Size = int64(r.Count(math.MaxInt64/2)), r.Count(LargestChunk)
		}
		extents, s.Size = append(extents, e), s.Size+e.Size
	}
	if len(extents) == 0 || s.Size < int(s.descriptionSize) {
		r.Fail()
		return s
	}
	s.Place(extents...)
	return s
}

// Entry returns the segment as the manifest has it.
func (s *Segment) Entry() []byte { return s.AppendEntry(nil) }

// FromEntry is the inverse of Entry.
func FromEntry(data []byte) (*Segment, error) {
	r := &encoding.Reader{Data: data}
	s := ReadEntry(r)
	return s, r.Err
}
