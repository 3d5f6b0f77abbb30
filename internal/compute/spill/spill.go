// Package spill has the structures in which operators keep rows that may not fit in memory.
//
//	Buffer   rows that are read back in the order they came
//	Sorter   rows that are read back in the order of a key
//	Column   values that are read back by their numbers
//
// Each holds a bounded amount of memory however many rows it takes, and belongs to one
// worker. Its files go when it is released. The scratch arenas that its methods take are
// the worker's, whose checkpoints let other requests run, and fail if this one is cancelled.
package spill

import (
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// Buffer keeps rows in memory while there is room, and then on disk.
type Buffer struct {
	Len int

	columns []types.Type
	file    dms.File
	chunks  []dms.Chunk
	arena   *vector.Arena
	rows    *vector.Table // which come after the chunks
}

// NewBuffer returns an empty buffer, which the caller must Release.
func NewBuffer(space dms.Space, columns []types.Type) *Buffer {
	b := &Buffer{columns: columns, file: dms.File{Space: space}, arena: vector.NewArena(space.Memory)}
	b.Reset()
	return b
}

// Reset forgets the rows.
func (b *Buffer) Reset() {
	b.Len, b.chunks = 0, b.chunks[:0]
	b.file.Reset()
	b.newTable()
}

func (b *Buffer) newTable() {
	b.arena.Rewind(vector.Mark{})
	b.rows = vector.NewTable(b.arena, b.columns, vector.Capacity{})
}

// Add copies some rows.
func (b *Buffer) Add(scratch *vector.Arena, rows *vector.Batch) (err error) {
	b.rows.Append(scratch, rows)
	b.Len += rows.Len
	if b.file.Memory.HasRoomFor(b.arena.Size()) {
		return nil
	}
	defer b.newTable()
	b.chunks, err = appendChunks(scratch, b.chunks, &b.file, b.columns, b.rows.Batch(scratch))
	return err
}

// Replay passes all the rows to out, a batch at a time.
func (b *Buffer) Replay(scratch *vector.Arena, out func(*vector.Batch) error) error {
	mark := scratch.Mark()
	for _, chunk := range b.chunks {
		scratch.Checkpoint()
		rows, err := chunk.Load(scratch)
		if err == nil {
			err = out(rows)
		}
		if err != nil {
			return err
		}
		scratch.Rewind(mark)
	}
	return b.rows.Batch(scratch).Split(scratch, func(rows *vector.Batch) error {
		scratch.Checkpoint()
		return out(rows)
	})
}

// Release frees the rows.
func (b *Buffer) Release() {
	b.arena.Release()
	b.file.Close()
}

// appendChunks writes any number of rows to a file, in chunks of about its ChunkBytes.
func appendChunks(scratch *vector.Arena, chunks []dms.Chunk, file *dms.File, columns []types.Type, rows *vector.Batch) ([]dms.Chunk, error) {
	const fewestRows, bytesPerValue = 16, 8
	bytes := file.ChunkBytes()
	most := min(max(bytes/(bytesPerValue*max(len(columns), 1)), fewestRows), vector.BatchRows)
	for from, mark := 0, scratch.Mark(); from < rows.Len; from += most {
		scratch.Checkpoint()
		err := rows.Slice(scratch, from, min(from+most, rows.Len)).Cut(scratch, bytes, func(b *vector.Batch) error {
			chunk, err := file.WriteBatch(scratch, columns, b)
			chunks = append(chunks, chunk)
			return err
		})
		scratch.Rewind(mark)
		if err != nil {
			return nil, err
		}
	}
	return chunks, nil
}
