package dms

import (
	"sync"

	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/store/vfs"
)

// Space is where a request keeps rows: in memory while there is room, and then on disk.
type Space struct {
	Memory *memory.Pool
	// TempFile returns an empty file that goes when it is closed, or when the process dies.
	TempFile func() (vfs.File, error)
}

// ChunkBytes is the size past which a chunk takes no more rows. Each worker has many chunks open at once.
func (s Space) ChunkBytes() int { return max(s.Memory.Floor()/16, 64<<10) }

// BatchBytes is the most text in a batch that is to be copied, unless it has only one row.
func (s Space) BatchBytes() int { return int(min(max(s.Memory.Limit()/512, 256<<10), 16<<20)) }

// A Chunk is a batch, in memory or in a spill file.
type Chunk struct {
	Rows int

	batch  *vector.Batch
	file   vfs.File
	offset int64
	size   int
}

// File is a spill file, which is made when the first chunk is written. It must be closed.
type File struct {
	Space

	mu   sync.Mutex
	file vfs.File
	size int64
}

func (f *File) place(c *Chunk) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = f.TempFile(); err != nil {
			return err
		}
	}
	c.file, c.offset = f.file, f.size
	f.size += int64(c.size)
	return nil
}

// Close deletes all the chunks. The file may be used again.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
		f.file, f.size = nil, 0
	}
}

// Reset lets new chunks take the place of those so far.
func (f *File) Reset() { f.size = 0 }

// WriteBatch is Write for a batch with some types.
func (f *File) WriteBatch(scratch *vector.Arena, columns []types.Type, rows *vector.Batch) (Chunk, error) {
	defer scratch.Rewind(scratch.Mark())
	return f.put(Encode(scratch, columns, rows), rows.Len)
}

// Write stores some rows as one chunk. Workers may call it side by side.
func (f *File) Write(scratch *vector.Arena, rows *vector.Table) (Chunk, error) {
	defer scratch.Rewind(scratch.Mark())
	return f.put(encodeTable(scratch, rows), rows.Len)
}

func (f *File) put(data []byte, rows int) (Chunk, error) {
	c := Chunk{Rows: rows, size: len(data)}
	if err := f.place(&c); err != nil {
		return c, err
	}
	_, err := c.file.WriteAt(data, c.offset)
	return c, err
}

// Size returns the bytes that Load reads.
func (c Chunk) Size() int { return c.size }

// Load returns the chunk's rows, reading them into scratch if they were spilled.
func (c Chunk) Load(scratch *vector.Arena) (*vector.Batch, error) {
	if c.batch != nil {
		return c.batch.Slice(scratch, 0, c.Rows), nil
	}
	data := vector.Make[byte](scratch, c.size)
	if _, err := c.file.ReadAt(data, c.offset); err != nil {
		return nil, err
	}
	return decode(scratch, data, nil), nil
}
