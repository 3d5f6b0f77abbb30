package dms

import "mppd/internal/data/vector"

// Sender is one worker's Destination in an exchange. It fills batches of its own, and takes no lock until one is full.
//
// While memory has headroom, a batch stays where it was filled. After that the
// sender fills buffers, which it writes to disk and uses again, and frees when it is closed.
type Sender struct {
	exchange   *Exchange
	kept       *vector.Arena
	buffers    *vector.Arena // nil until the sender first spills
	spilling   bool
	chunkBytes int
	open       []*vector.Table
	opened     int // buffers
	room       vector.Capacity
	coded      int // the bytes of text that the kept batches have as codes, whose dictionaries are outside the budget
}

// NewSender returns a sender, which must be closed for its last rows to arrive.
func (e *Exchange) NewSender() *Sender {
	return &Sender{exchange: e, kept: e.newArena(), chunkBytes: e.disk.ChunkBytes(), open: make([]*vector.Table, len(e.partitions))}
}

// Append implements Destination.
func (s *Sender) Append(scratch *vector.Arena, distribution int, rows *vector.Batch) error {
	if err := s.makeRoom(scratch); err != nil {
		return err
	}
	if t := s.open[distribution]; t != nil && t.Len > 0 && !s.hasRoom(t, rows) {
		s.room = vector.Capacity{}
		s.room.Add(t.Batch(scratch))
		s.room.Rows = min(t.Len+rows.Len, vector.BatchRows)
		if err := s.seal(scratch, distribution); err != nil {
			return err
		}
	}
	if s.open[distribution] == nil {
		s.open[distribution] = s.newTable(rows.Len)
	}
	s.open[distribution].Append(scratch, rows)
	return nil
}

// makeRoom turns to spilling when memory runs short, and empties the buffers when long rows have swollen them.
func (s *Sender) makeRoom(scratch *vector.Arena) error {
	e := s.exchange
	if s.spilling && s.buffers.Size() <= s.mostBuffered() || !s.spilling && e.disk.Memory.HasHeadroom() {
		return nil
	}
	if s.buffers == nil {
		s.buffers = e.newArena()
	}
	err := s.Close(scratch)
	s.spilling, s.chunkBytes = true, e.disk.ChunkBytes()
	return err
}

// mostBuffered returns the bytes that the buffers may take. Very many of them share the room of a few, and write shorter chunks.
func (s *Sender) mostBuffered() int {
	const slack, few, leastBytes = 6, 16, 16 << 10 // the slack is for columns that grow by doubling
	return max(slack*min(s.opened, few)*s.chunkBytes, s.opened*leastBytes, s.exchange.disk.BatchBytes())
}

func (s *Sender) newTable(rows int) *vector.Table {
	const entriesPerRow = 4 // past which a dictionary is not worth keeping alive
	if s.spilling {
		s.opened++
		return vector.NewTable(s.buffers, s.exchange.columns, vector.Capacity{})
	}
	t := vector.NewTable(s.kept, s.exchange.columns, s.room)
	if s.exchange.IsBuildSide && s.coded < s.exchange.disk.Memory.Floor() {
		t.KeepingLongCodes(entriesPerRow * rows)
	} else if s.exchange.KeepsCodes {
		t.KeepingCodes()
	}
	return t
}

func (s *Sender) hasRoom(t *vector.Table, rows *vector.Batch) bool {
	return t.Len+rows.Len <= vector.BatchRows && t.FlatSize() < s.chunkBytes && !t.HasOtherCodes(rows)
}

func (s *Sender) seal(scratch *vector.Arena, distribution int) error {
	e, t := s.exchange, s.open[distribution]
	if !s.spilling {
		s.coded += t.CodedText()
		e.add(distribution, Chunk{Rows: t.Len, batch: t.Batch(s.kept)})
		s.open[distribution] = nil
		return nil
	}
	chunk, err := e.disk.Write(scratch, t)
	e.add(distribution, chunk)
	t.Reset()
	return err
}

// Close delivers the batches that are not full. The sender may be used again.
func (s *Sender) Close(scratch *vector.Arena) error {
	for d, t := range s.open {
		if t != nil && t.Len > 0 {
			if err := s.seal(scratch, d); err != nil {
				return err
			}
		}
	}
	if s.spilling {
		clear(s.open)
		s.buffers.Shrink()
		s.spilling, s.opened = false, 0
	}
	return nil
}
