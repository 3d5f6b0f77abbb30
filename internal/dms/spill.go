package dms

import (
	"sync"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/store/vfs"
)

// Space is where a request keeps rows: in memory while there is room, and then on disk.
type Space struct {
	Memory *memory.Pool
	// TempFile returns an empty file that goes when it is closed, or when the process dies.
	TempFile func() (vfs.File, error)
}

// ChunkBytes is the size past which a chunk takes no more rows. Each worker has many chunks open at once.
func (s Space) ChunkBytes() int { return max(int(s.Memory.Limit()/1024), 64<<10) }

// A Chunk is a batch, in memory or in a spill file.
type Chunk struct {
	Rows int

	batch   *vector.Batch
	file    vfs.File
	offset  int64
	size    int
	columns []shape
}

// A shape is what a spilled vector was, but for its buffers. Those are written
// as they lie in memory: the file is read back only by the process that wrote it.
type shape struct {
	class        types.Class
	ascii, nulls bool
	min, max     int64
	textBytes    int
}

// spillFile is a file that is made when the first chunk is written.
type spillFile struct {
	mu   sync.Mutex
	file vfs.File
	size int64
}

// aligned rounds up a buffer's size, so that the next one can be read as integers.
func aligned(size int) int { return (size + 7) &^ 7 }

func (f *spillFile) write(scratch *vector.Arena, space Space, rows *vector.Table) (Chunk, error) {
	defer scratch.Rewind(scratch.Mark())
	rows.Flatten(scratch)
	b := rows.Batch(scratch)
	c := Chunk{Rows: b.Len, columns: make([]shape, len(b.Columns))}
	var buffers [][]byte
	for i, column := range b.Columns {
		v := column.Vector
		c.columns[i] = shape{v.Class, v.ASCII, v.Nulls != nil, v.Min, v.Max, len(v.Data)}
		buffers = append(buffers, kernel.Reinterpret[byte](v.Nulls), kernel.Reinterpret[byte](v.Ints), kernel.Reinterpret[byte](v.Wides))
		if v.Class == types.ClassBytes {
			buffers = append(buffers, kernel.Reinterpret[byte](v.Starts[:v.Len+1]), v.Data)
		}
	}
	for _, buffer := range buffers {
		c.size += aligned(len(buffer))
	}
	data, at := vector.Make[byte](scratch, c.size), 0
	for _, buffer := range buffers {
		at += aligned(copy(data[at:], buffer))
	}
	if err := f.place(space, &c); err != nil {
		return c, err
	}
	_, err := c.file.WriteAt(data, c.offset)
	return c, err
}

func (f *spillFile) place(space Space, c *Chunk) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = space.TempFile(); err != nil {
			return err
		}
	}
	c.file, c.offset = f.file, f.size
	f.size += int64(c.size)
	return nil
}

func (f *spillFile) close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted
		f.file = nil
	}
}

// Load returns the chunk's rows, reading them into scratch if they were spilled.
func (c Chunk) Load(scratch *vector.Arena) (*vector.Batch, error) {
	if c.batch != nil {
		return c.batch.Slice(scratch, 0, c.Rows), nil
	}
	data := vector.Make[byte](scratch, c.size)
	if _, err := c.file.ReadAt(data, c.offset); err != nil {
		return nil, err
	}
	b := scratch.Batch(c.Rows, len(c.columns))
	for i, s := range c.columns {
		var nulls []bool
		if s.nulls {
			nulls = take[bool](&data, c.Rows)
		}
		v := scratch.New(vector.Vector{Class: s.class, Len: c.Rows, Min: s.min, Max: s.max})
		switch s.class {
		case types.ClassBytes:
			offsets := take[uint32](&data, c.Rows+1)
			v = vector.OfOffsets(scratch, offsets, take[byte](&data, s.textBytes), s.ascii)
		case types.ClassWide:
			v.Wides = take[wide.Int](&data, c.Rows)
		default:
			v.Ints = take[int64](&data, c.Rows)
		}
		v.Nulls = nulls
		b.Columns[i] = vector.Column{Vector: v}
	}
	return b, nil
}

// take returns the next buffer, of n elements.
func take[T any](data *[]byte, n int) []T {
	buffer := kernel.Reinterpret[T](*data)[:n:n]
	*data = (*data)[aligned(len(kernel.Reinterpret[byte](buffer))):]
	return buffer
}
