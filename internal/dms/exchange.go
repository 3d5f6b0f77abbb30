package dms

import (
	"sync"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Exchange holds the rows that one step moved, for later steps to read.
type Exchange struct {
	pool    *memory.Pool
	columns []types.Type

	mu         sync.Mutex
	partitions [][]*vector.Batch
	arenas     []*vector.Arena
	rows       int
}

// NewExchange returns an empty exchange with a partition for each distribution.
func NewExchange(pool *memory.Pool, columns []types.Type, distributions int) *Exchange {
	return &Exchange{pool: pool, columns: columns, partitions: make([][]*vector.Batch, distributions)}
}

// Partition returns the batches for a distribution, once all senders have closed. Their vectors are flat.
func (e *Exchange) Partition(distribution int) []*vector.Batch { return e.partitions[distribution] }

// Column returns one column of all the batches.
func (e *Exchange) Column(position int) (vectors []*vector.Vector) {
	for _, batches := range e.partitions {
		for _, b := range batches {
			vectors = append(vectors, b.Columns[position].Vector)
		}
	}
	return vectors
}

// Rows counts the rows in all partitions.
func (e *Exchange) Rows() int { return e.rows }

// Release frees the rows.
func (e *Exchange) Release() {
	for _, a := range e.arenas {
		a.Release()
	}
	e.arenas, e.partitions = nil, nil
}

// Sender is one worker's Destination in an exchange. It fills batches of its own, and takes no lock until one is full.
type Sender struct {
	exchange *Exchange
	arena    *vector.Arena
	open     []*vector.Table
	room     vector.Capacity
}

// NewSender returns a sender, which must be closed for its last rows to arrive.
func (e *Exchange) NewSender() *Sender {
	s := &Sender{exchange: e, arena: vector.NewArena(e.pool), open: make([]*vector.Table, len(e.partitions))}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.arenas = append(e.arenas, s.arena)
	return s
}

// Append implements Destination.
func (s *Sender) Append(scratch *vector.Arena, distribution int, rows *vector.Batch) error {
	if t := s.open[distribution]; t != nil && t.Len+rows.Len > vector.BatchRows {
		s.room = vector.Capacity{}
		s.room.Add(s.seal(distribution))
		s.room.Rows = vector.BatchRows
	}
	if s.open[distribution] == nil {
		s.open[distribution] = vector.NewTable(s.arena, s.exchange.columns, s.room)
	}
	s.open[distribution].Append(scratch, rows)
	return nil
}

func (s *Sender) seal(distribution int) *vector.Batch {
	e, b := s.exchange, s.open[distribution].Batch(s.arena)
	s.open[distribution] = nil
	e.mu.Lock()
	defer e.mu.Unlock()
	e.partitions[distribution], e.rows = append(e.partitions[distribution], b), e.rows+b.Len
	return b
}

// Close delivers the batches that are not full.
func (s *Sender) Close() {
	for d, t := range s.open {
		if t != nil {
			s.seal(d)
		}
	}
}

// Stream is rows from outside the warehouse, in pieces that workers can read side by side.
type Stream interface {
	// Next returns the next piece, or nil at the end. It may block, and is never called concurrently.
	Next() (Piece, error)
}

// Piece passes its rows to emit, using scratch for them. Each piece must be run once.
type Piece func(scratch *vector.Arena, emit func(*vector.Batch) error) error
