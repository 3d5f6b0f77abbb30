package dms

import (
	"slices"
	"sync"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Exchange holds the rows that one step moved, for later steps to read.
type Exchange struct {
	columns []types.Type
	disk    File
	// KeepsCodes lets chunks have coded vectors.
	KeepsCodes bool
	// IsBuildSide lets them have long dictionaries too, which a join merges once for all its rows.
	IsBuildSide bool

	mu         sync.Mutex
	partitions [][]Chunk
	arenas     []*vector.Arena
	rows       int
}

// NewExchange returns an empty exchange with a partition for each distribution.
func NewExchange(space Space, columns []types.Type, distributions int) *Exchange {
	return &Exchange{columns: columns, disk: File{Space: space}, partitions: make([][]Chunk, distributions)}
}

// Partition returns the rows for a distribution, once all senders have closed.
func (e *Exchange) Partition(distribution int) []Chunk { return e.partitions[distribution] }

// All returns the rows of each distribution in turn.
func (e *Exchange) All() []Chunk { return slices.Concat(e.partitions...) }

// Sample returns some evenly spaced rows of one column, in memory from a. It takes fewer if they are long.
func (e *Exchange) Sample(a *vector.Arena, position int) (*vector.Vector, error) {
	const mostChunks, rowsOfEach = 128, 32
	scratch, chunks := vector.NewArena(e.disk.Memory), e.All()
	defer scratch.Release()
	sample := vector.NewBuilder(a, e.columns[position].Class(), 0)
	for i := 0; i < len(chunks); i += len(chunks)/mostChunks + 1 {
		rows, err := chunks[i].Load(scratch)
		if err != nil {
			return nil, err
		}
		if sample.Vector().Size() <= e.disk.Memory.Floor()*(i+1)/len(chunks) {
			picked := scratch.EvenlySpaced(rowsOfEach, rows.Len)
			sample.Append(scratch, vector.Column{Vector: rows.Columns[position].Vector, Selection: scratch.Pick(picked)})
		}
		scratch.Rewind(vector.Mark{})
	}
	return sample.Vector(), nil
}

// Column returns one column of all the rows, or false if some were spilled.
func (e *Exchange) Column(position int) (vectors []*vector.Vector, ok bool) {
	for _, chunks := range e.partitions {
		for _, c := range chunks {
			if c.batch == nil {
				return nil, false
			}
			vectors = append(vectors, c.batch.Columns[position].Vector)
		}
	}
	return vectors, true
}

// Borrow adds the rows that another exchange has for a distribution, without copying them. That one must be released later than e.
func (e *Exchange) Borrow(other *Exchange, distribution int) {
	for _, chunk := range other.partitions[distribution] {
		e.partitions[distribution], e.rows = append(e.partitions[distribution], chunk), e.rows+chunk.Rows
	}
}

// Rows counts the rows in all partitions.
func (e *Exchange) Rows() int { return e.rows }

// Release frees the rows. It may be called again.
func (e *Exchange) Release() {
	for _, a := range e.arenas {
		a.Release()
	}
	e.disk.Close()
	e.arenas, e.partitions = nil, nil
}

// newArena returns one that lasts as long as the exchange.
func (e *Exchange) newArena() *vector.Arena {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.arenas = append(e.arenas, vector.NewArena(e.disk.Memory))
	return e.arenas[len(e.arenas)-1]
}

func (e *Exchange) add(distribution int, chunk Chunk) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.partitions[distribution], e.rows = append(e.partitions[distribution], chunk), e.rows+chunk.Rows
}
