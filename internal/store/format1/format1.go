// Package format1 reads the log and checkpoints of format 1, as changes of today's format.
//
// Data files are the same in both, but for each segment's description and sketches, which format 1 kept
// in the log. Here they become an inline extent after the segment's old bytes, which stay where they are.
//
//	change       2 table distribution partition description
//	             9 table distribution partition segment        one described earlier in the record
//	description  id rows file offset origin count { column } places count { index } inline:bytes
//	column       id class size checksum min max sketch:bytes
//	places       count { size checksum }                       here, of the pages
//	index        sparse count { column descending } places
//
// The other changes are as they are today. A checkpoint is one record.
package format1

import (
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
	"mppd/internal/store/wal"
)

// ReadCheckpoint returns what a checkpoint file holds.
func ReadCheckpoint(data []byte) (*manifest.Snapshot, manifest.Counters, error) {
	record, err := wal.OnlyRecord(data)
	if err != nil {
		return nil, manifest.Counters{}, err
	}
	last, changes, err := ReadRecord(record)
	if err != nil {
		return nil, last, err
	}
	return manifest.EmptySnapshot().With(changes), last, nil
}

// ReadRecord returns the changes in a record.
func ReadRecord(payload []byte) (last manifest.Counters, changes []manifest.Change, _ error) {
	r, described := &encoding.Reader{Data: payload}, map[uint64]manifest.Change{}
	last = manifest.Counters{ID: r.Uint(), Number: r.Uint()}
	for len(r.Data) > 0 {
		c := manifest.Change{Kind: manifest.ChangeKind(r.Byte())}
		if c.Kind != manifest.Define {
			c.Table, c.Distribution = schema.ID(r.Uint()), r.Count(manifest.MaxDistributions)
		}
		switch c.Kind {
		case manifest.AddSegment:
			c.Partition = int(r.Uint())
			c.Segment, c.Totals = readSegment(r)
			described[c.Segment.ID] = c
		case manifest.ShareSegment:
			c.Partition = int(r.Uint())
			earlier, ok := described[r.Uint()]
			if !ok {
				r.Fail()
			}
			c.Segment, c.Totals = earlier.Segment, earlier.Totals
		default:
			c.ReadPlain(r)
		}
		changes = append(changes, c)
	}
	return last, changes, r.Err
}

func readSegment(r *encoding.Reader) (*segment.Segment, *segment.Totals) {
	id, d := r.Uint(), &segment.Description{Rows: r.Count(segment.MaxRows)}
	file, offset, origin := r.Uint(), int64(r.Uint()), segment.Origin(r.Count(int(segment.Rebuilt)))
	d.Chunks = make([]segment.Chunk, r.Count(len(r.Data)))
	sketches := make([]segment.Sketch, len(d.Chunks))
	for i := range d.Chunks {
		c := &d.Chunks[i]
		c.Column, c.Class, c.Size, c.Checksum = schema.ColumnID(r.Uint()), types.Class(r.Uint()), r.Count(segment.LargestChunk), r.Uint()
		c.Range, sketches[i] = segment.Range{Min: r.Int(), Max: r.Int()}, slices.Clone(r.Bytes())
	}
	d.Pages = readPlaces(r)
	d.Indexes = make([]segment.Index, r.Count(len(r.Data)))
	for i := range d.Indexes {
		x := &d.Indexes[i]
		x.Sparse, x.Keys = r.Uint() != 0, make([]schema.IndexKey, r.Count(len(r.Data)))
		for k := range x.Keys {
			x.Keys[k] = schema.IndexKey{Column: schema.ColumnID(r.Uint()), Descending: r.Uint() != 0}
		}
		x.Chunks = readPlaces(r)
	}
	s, inline := d.Seal(slices.Clone(r.Bytes()), sketches, origin)
	s.ID = id
	if file == 0 {
		s.Place(segment.InlineExtent(inline))
	} else {
		s.Place(segment.Extent{File: file, Offset: offset, Size: d.DataSize()}, segment.InlineExtent(inline))
	}
	return s, d.Totals(sketches)
}

func readPlaces(r *encoding.Reader) []segment.Chunk {
	chunks := make([]segment.Chunk, r.Count(len(r.Data)))
	for i := range chunks {
		chunks[i].Size, chunks[i].Checksum = r.Count(segment.LargestChunk), r.Uint()
	}
	return chunks
}
