package manifest

import (
	"encoding/json"

	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
	"mppd/internal/store/segment"
	"mppd/internal/store/wal"
)

// A record is the payload of one frame of the log or of a checkpoint.
//
//	record  lastID:uvarint lastNumber:uvarint { change }
//	change  1 key:bytes json:bytes                          empty to remove
//	        2 table distribution partition totals entry
//	        3 table distribution segment rows mask
//	        4 table distribution segment
//	        5 table 0
//	        6-8 table 0 partition target partition
//	        9 table distribution partition totals segment   one whose entry came earlier in the record or checkpoint
//	        10 table distribution entry
//	        11 table 0 totals
//
// A checkpoint is records of a bounded size, and then an empty one, which shows that none is missing.

// Counters is the last object ID, and the last number of a segment or file, that were given out.
type Counters struct{ ID, Number uint64 }

func (c Counters) append(dst []byte) []byte { return encoding.AppendUints(dst, c.ID, c.Number) }

// entries has, by ID, the segments whose entries have been written or read. Tables that share one then do so again.
type entries map[uint64]*segment.Segment

// AppendRecord adds the record of some changes to dst.
func AppendRecord(dst []byte, last Counters, changes []Change) (_ []byte, err error) {
	dst, known := last.append(dst), entries{}
	for _, c := range changes {
		if dst, err = known.appendChange(dst, c); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// Checkpoint returns the frames of all that s holds.
func (s *Snapshot) Checkpoint(last Counters) (frames []byte, err error) {
	const recordBytes = 256 << 10
	record, known := last.append(nil), entries{}
	for c := range s.Changes {
		if record, err = known.appendChange(record, c); err != nil {
			return nil, err
		}
		if len(record) >= recordBytes {
			frames, record = wal.AppendRecord(frames, record), last.append(record[:0])
		}
	}
	return wal.AppendRecord(wal.AppendRecord(frames, record), nil), nil
}

func (known entries) appendChange(dst []byte, c Change) (_ []byte, err error) {
	if c.Kind == AddSegment || c.Kind == ShareSegment {
		c.Kind = AddSegment
		if earlier := known[c.Segment.ID]; earlier != nil && earlier.Equal(c.Segment) {
			c.Kind = ShareSegment
		}
		known[c.Segment.ID] = c.Segment
	}
	dst = append(dst, byte(c.Kind))
	if c.Kind != Define {
		dst = encoding.AppendUints(dst, uint64(c.Table), uint64(c.Distribution))
	}
	switch c.Kind {
	case Define:
		var text []byte
		if c.Entry != nil {
			text, err = json.Marshal(c.Entry)
		}
		dst = encoding.AppendBytes(encoding.AppendBytes(dst, []byte(c.Key)), text)
	case AddSegment:
		dst = c.Segment.AppendEntry(c.Totals.Append(encoding.AppendUints(dst, uint64(c.Partition))))
	case ShareSegment:
		dst = encoding.AppendUints(c.Totals.Append(encoding.AppendUints(dst, uint64(c.Partition))), c.Segment.ID)
	case ClearPartition, MovePartition, RenumberPartitions:
		dst = encoding.AppendUints(dst, uint64(c.Partition), uint64(c.Target), uint64(c.TargetPartition))
	case DeleteRows:
		dst = encoding.AppendUints(dst, c.SegmentID, uint64(c.Rows.Room()))
		dst = encoding.AppendMask(nil, dst, c.Rows, c.Rows.Room())
	case RemoveSegment:
		dst = encoding.AppendUints(dst, c.SegmentID)
	case RelocateSegment:
		dst = c.Segment.AppendEntry(dst)
	case Recount:
		dst = c.Totals.Append(dst)
	}
	return dst, err
}

// ReadRecord is the inverse of AppendRecord.
func ReadRecord(payload []byte) (Counters, []Change, error) {
	return entries{}.readRecord(nil, payload)
}

// ReadCheckpoint is the inverse of Checkpoint.
func ReadCheckpoint(frames []byte) (s *Snapshot, last Counters, _ error) {
	s, known, whole := EmptySnapshot(), entries{}, false
	var changes []Change
	end, err := wal.Records(frames, func(record []byte) (err error) {
		whole = len(record) == 0
		if whole {
			return nil
		}
		if last, changes, err = known.readRecord(changes[:0], record); err == nil {
			s = s.With(changes)
		}
		return err
	})
	if err == nil && (!whole || end < len(frames)) {
		err = wal.ErrDamaged
	}
	return s, last, err
}

func (known entries) readRecord(changes []Change, payload []byte) (Counters, []Change, error) {
	r := &encoding.Reader{Data: payload}
	last := Counters{r.Uint(), r.Uint()}
	for len(r.Data) > 0 {
		c := Change{Kind: ChangeKind(r.Byte())}
		if c.Kind != Define {
			c.Table, c.Distribution = schema.ID(r.Uint()), r.Count(MaxDistributions)
		}
		switch c.Kind {
		case AddSegment:
			c.Partition, c.Totals, c.Segment = int(r.Uint()), segment.ReadTotals(r), segment.ReadEntry(r)
			known[c.Segment.ID] = c.Segment
		case ShareSegment:
			c.Partition, c.Totals, c.Segment = int(r.Uint()), segment.ReadTotals(r), known[r.Uint()]
			if c.Segment == nil {
				r.Fail()
			}
		case RelocateSegment:
			c.Segment = segment.ReadEntry(r)
		case Recount:
			c.Totals = segment.ReadTotals(r)
		default:
			c.ReadPlain(r)
		}
		changes = append(changes, c)
	}
	return last, changes, r.Err
}

// ReadPlain reads the rest of a change that holds no segment or totals. Those are the same in every format.
func (c *Change) ReadPlain(r *encoding.Reader) {
	switch c.Kind {
	case Define:
		c.Key = string(r.Bytes())
		if text := r.Bytes(); len(text) > 0 && json.Unmarshal(text, &c.Entry) != nil {
			r.Fail()
		}
	case ClearPartition, MovePartition, RenumberPartitions:
		c.Partition, c.Target, c.TargetPartition = int(r.Uint()), schema.ID(r.Uint()), int(r.Uint())
	case DeleteRows:
		c.SegmentID, c.Rows = r.Uint(), r.Mask(nil, r.Count(segment.MaxRows))
	case RemoveSegment:
		c.SegmentID = r.Uint()
	case ClearTable:
	default:
		r.Fail()
	}
}
