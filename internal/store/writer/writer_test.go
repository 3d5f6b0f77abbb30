package writer

import (
	"sync/atomic"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/segment"
	"mppd/internal/store/vfs"
)

type counter struct{ last atomic.Uint64 }

func (c *counter) TakeNumbers(count int) (uint64, error) {
	return c.last.Add(uint64(count)) - uint64(count) + 1, nil
}

// load writes so many rows of 20 integers to the first of 16 distributions, and returns the rows of each segment.
func load(t *testing.T, pool *memory.Pool, rows int) (lengths []int) {
	t.Helper()
	scratch, table := vector.NewArena(pool), &schema.Table{}
	defer scratch.Release()
	var columns []*vector.Vector
	for id := range schema.ColumnID(20) {
		table.Columns = append(table.Columns, schema.Column{ID: id + 1, Type: types.BigInt})
		columns = append(columns, vector.OfInts(nil, make([]int64, vector.BatchRows)))
	}
	w := New(Target{Blobs: blob.In(vfs.NewMemory()), Memory: pool, Distributions: 16, Numbers: &counter{}}, table)
	for range rows / vector.BatchRows {
		if err := w.Append(scratch, 0, scratch.BatchOf(vector.BatchRows, columns...)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(scratch, 0); err != nil {
		t.Fatal(err)
	}
	result, err := w.Finish()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range result.Added {
		lengths = append(lengths, change.Segment.Rows)
	}
	return lengths
}

func TestSegmentsAreShortOnlyWhileMemoryIsShared(t *testing.T) {
	pool := memory.NewPool(512 << 20)
	if lengths := load(t, pool, segment.MaxRows); len(lengths) != 1 {
		t.Errorf("a load that ran alone wrote segments of %v rows", lengths)
	}
	for range 8 {
		other := pool.Open(0)
		defer other.Close()
		if _, err := other.Admit(t.Context(), 1, 1); err != nil {
			t.Fatal(err)
		}
	}
	if lengths := load(t, pool, segment.MaxRows); len(lengths) < 4 {
		t.Errorf("a load that ran beside eight others wrote segments of %v rows", lengths)
	}
}

func TestResultsMergeTheirDeletedRows(t *testing.T) {
	merged := Result{Deleted: map[uint64]kernel.Mask{1: {0b01}}}
	merged.Merge(Result{Deleted: map[uint64]kernel.Mask{1: {0b10, 1}, 2: {1}}})
	if first, second := merged.Deleted[1], merged.Deleted[2]; first.Count() != 3 || !first.Has(64) || second.Count() != 1 {
		t.Errorf("the deleted rows are %b", merged.Deleted)
	}
}
