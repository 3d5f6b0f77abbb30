// Package writer turns the rows that a statement inserts into segments in data files, and notes those that it deletes.
package writer

import (
	"sync"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// Target is where a writer's segments go.
type Target struct {
	Blobs         *blob.Folder
	Memory        *memory.Pool
	Distributions int
	Numbers       blob.Numbers
}

// Writer is one node's share of a statement's changes to a table.
// Any number of goroutines may append and delete at once. Its segments share
// files, so a load costs few syncs however many distributions and partitions it touches.
type Writer struct {
	target  Target
	table   *schema.Table
	buffers []buffer
	// bufferRows is a segment's worth, unless the rows are to be sorted or partitioned, which is best done on many.
	bufferRows int
	// filling is how many of the buffers fill at once. Together they take one part in so many of the statement's memory.
	filling, shareOfMemory int
	mostBytes              int // of one buffer
	origin                 segment.Origin
	files                  *blob.Appender

	mu      sync.Mutex
	totals  *segment.Totals
	changes []manifest.Change
	carried []manifest.Change      // the deletions that patches take over from their old segments
	deleted map[uint64]kernel.Mask // by segment
}

// A buffer is the rows for the next segments of one distribution.
type buffer struct {
	mu sync.Mutex
	pending
	room vector.Capacity // what rows was made with: at first that of the segment before, as a guess at this one
}

type pending struct {
	arena *vector.Arena
	rows  *vector.Table
}

// New starts changing a table. The caller must call Finish or Abort.
func New(target Target, table *schema.Table) *Writer {
	const mostBytes = 64 << 20
	w := &Writer{target: target, table: table, buffers: make([]buffer, target.Distributions), bufferRows: segment.MaxRows}
	w.filling, w.shareOfMemory, w.mostBytes = target.Distributions, 2, mostBytes
	w.files = target.Blobs.NewAppender(target.Numbers)
	if isArranged(table) {
		w.bufferRows = mostBytes / 32 // what sorting them takes
	}
	return w
}

// NewRewriter is New for copying segments. It fills one distribution at a time, which can so have the room of many.
func NewRewriter(target Target, table *schema.Table, origin segment.Origin) *Writer {
	w := New(target, table)
	w.origin, w.filling, w.shareOfMemory, w.mostBytes = origin, 1, 16, 512<<20
	return w
}

// bufferBytes cuts a segment short, so that the buffers of all statements fit in memory together.
// One that runs alone writes long segments, which the tuple mover need not merge.
func (w *Writer) bufferBytes() int {
	const leastParts = 8 // since growing or encoding a buffer takes several times its size
	return min(w.target.Memory.FairShare()/max(w.shareOfMemory*w.filling, leastParts), w.mostBytes)
}

// Append adds rows, which have the table's columns, to a distribution.
func (w *Writer) Append(scratch *vector.Arena, distribution int, rows *vector.Batch) error {
	for {
		scratch.Checkpoint() // the buffers of all distributions tend to grow in the same batch
		taken, full := w.buffer(scratch, &w.buffers[distribution], rows)
		if err := w.write(scratch, distribution, full); err != nil || taken == rows.Len {
			return err
		}
		rows = rows.Slice(scratch, taken, rows.Len)
	}
}

// buffer takes as many rows as fit, and hands over the buffer's contents if it is then full.
func (w *Writer) buffer(scratch *vector.Arena, b *buffer, rows *vector.Batch) (taken int, full pending) {
	checkpoint := scratch.SetCheckpoint(nil) // a worker must not yield under the lock
	defer func() { scratch.SetCheckpoint(checkpoint) }()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rows == nil {
		b.pending = w.newPending(b.room)
	}
	if taken = min(rows.Len, w.bufferRows-b.rows.Len); taken < rows.Len {
		rows = rows.Slice(scratch, 0, taken)
	}
	if b.rows.Len >= vector.BatchRows && b.rows.Len+taken > b.room.Rows && w.target.Memory.HasRoomFor(2*b.rows.Size()) {
		w.enlarge(scratch, b)
	}
	b.rows.Append(scratch, rows)
	if b.rows.CodedText() > w.bufferBytes() { // or else its size would hide what encoding may take
		b.rows.Flatten(scratch)
	}
	if b.rows.Len == w.bufferRows || b.rows.Size() >= w.bufferBytes() || w.isSqueezed(b) {
		full, b.pending, b.room = b.pending, pending{}, vector.Capacity{}
		if !isArranged(w.table) {
			b.room.Add(full.rows.Batch(scratch))
		}
	}
	return taken, full
}

// isSqueezed reports whether memory is so short that a buffer must be written as a short segment.
func (w *Writer) isSqueezed(b *buffer) bool {
	const leastBytes, buffersPerTable = 128 << 10, 4
	isWorthWriting := b.rows.Len >= vector.BatchRows || b.rows.Size() >= leastBytes
	isOverItsShare := 2*b.arena.Held()*w.filling > int(w.target.Memory.Limit()) // with a great many distributions
	return (isWorthWriting || isOverItsShare) && !w.target.Memory.HasRoomFor(b.arena.Size()*max(w.filling/buffersPerTable, 1))
}

func (w *Writer) newPending(room vector.Capacity) pending {
	arena := vector.NewArena(w.target.Memory)
	rows := vector.NewTable(arena, w.table.Types(), room)
	if !isArranged(w.table) && !w.table.HasPages() {
		rows.KeepingCodes()
	}
	return pending{arena, rows}
}

// enlarge moves a buffer's rows to more room. Columns that grew by themselves would leave as much again unused in the arena.
func (w *Writer) enlarge(scratch *vector.Arena, b *buffer) {
	const growth = 4
	old := b.pending
	rows := min(old.rows.Len*w.bufferBytes()/max(old.rows.Size(), 1)+vector.BatchRows, w.bufferRows)
	for rows > growth*(old.rows.Len+vector.BatchRows) { // so that the last step ends just at a full buffer
		rows /= growth
	}
	b.room = vector.Capacity{}
	b.room.Add(old.rows.Batch(scratch))
	b.room.Scale(rows)
	b.pending = w.newPending(b.room)
	defer old.arena.Release()
	b.rows.Append(scratch, old.rows.Batch(scratch))
}

// Buffered counts the rows that Flush would write for a distribution.
func (w *Writer) Buffered(distribution int) int {
	if rows := w.buffers[distribution].rows; rows != nil {
		return rows.Len
	}
	return 0
}

// Flush writes the rows that are buffered for a distribution.
func (w *Writer) Flush(scratch *vector.Arena, distribution int) error {
	b := &w.buffers[distribution]
	b.mu.Lock()
	rest := b.pending
	b.pending = pending{}
	b.mu.Unlock()
	return w.write(scratch, distribution, rest)
}

func (w *Writer) write(scratch *vector.Arena, distribution int, p pending) error {
	if p.arena == nil {
		return nil
	}
	defer p.arena.Release()
	defer scratch.Rewind(scratch.Mark())
	return arrange(scratch, w.table, p.rows.Batch(scratch), func(partition int, rows *vector.Batch) error {
		return w.writeSegment(scratch, manifest.Change{Kind: manifest.AddSegment, Table: w.table.ID, Distribution: distribution, Partition: partition}, rows)
	})
}

func (w *Writer) writeSegment(scratch *vector.Arena, addition manifest.Change, rows *vector.Batch) (err error) {
	seg, data, totals := segment.Encode(scratch, w.table, rows, w.origin)
	if seg.ID, err = w.target.Numbers.TakeNumbers(1); err != nil {
		return err
	}
	extent, err := w.files.Append(data)
	if err != nil {
		return err
	}
	seg.Place(extent)
	addition.Segment = seg
	w.mu.Lock()
	defer w.mu.Unlock()
	w.changes, w.totals = append(w.changes, addition), w.totals.Union(totals)
	return nil
}

// Delete marks rows as deleted, and sets in fresh those that it had not marked before.
func (w *Writer) Delete(rowIDs []int64, fresh kernel.Mask) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.deleted == nil {
		w.deleted = map[uint64]kernel.Mask{}
	}
	var current uint64
	var rows kernel.Mask
	for i, id := range rowIDs {
		seg, row := segment.SplitRowID(id)
		if seg != current {
			current, rows = seg, w.deleted[seg]
		}
		if words := kernel.MaskWords(row + 1); len(rows) < words {
			rows = append(rows, make(kernel.Mask, words-len(rows))...)
			w.deleted[seg] = rows
		}
		fresh.SetIf(i, !rows.Has(row))
		rows.Set(row)
	}
}
