package format

import (
	"io"

	"mppd/internal/data/memory"
	"mppd/internal/data/vector"
)

// File is a file to read. Any number of goroutines may do so at once.
type File struct {
	io.ReaderAt
	Name string
	Size int64
	// ReadAhead is the least that is worth reading in one call.
	ReadAhead int
	// Memory is the budget that footers and pages count against.
	Memory *memory.Pool
	// Fetched has the parts of the file that are already in memory.
	Fetched []Fetched
}

// Extent is a range of a file's bytes.
type Extent struct{ Offset, Size int64 }

// End returns the offset after the extent.
func (e Extent) End() int64 { return e.Offset + e.Size }

// Fetched is the bytes of a file from some offset on.
type Fetched struct {
	Offset int64
	Data   []byte
}

// Section returns a part of the file, which must lie within it.
func (f *File) Section(offset, size int64) *io.SectionReader {
	Expect(offset >= 0 && size >= 0 && size <= f.Size-offset, "a part of it lies past its end")
	return io.NewSectionReader(f, offset, size)
}

// Bytes reads a part of the file into memory from a.
func (f *File) Bytes(a *vector.Arena, offset, size int64) []byte {
	section := f.Section(offset, size)
	data := vector.Make[byte](a, int(size))
	if fetched := f.fetched(Extent{offset, size}); fetched != nil {
		copy(data, fetched)
		return data
	}
	_, err := io.ReadFull(section, data)
	Check(err)
	return data
}

// fetched returns the bytes of an extent, or nil if they are not in memory.
func (f *File) fetched(e Extent) []byte {
	for _, part := range f.Fetched {
		if from := e.Offset - part.Offset; from >= 0 && from+e.Size <= int64(len(part.Data)) {
			return part.Data[from : from+e.Size]
		}
	}
	return nil
}

// Charge counts against the budget, for as long as an arena lasts, bytes that a parser is about to take from the heap.
func Charge(a *vector.Arena, bytes int) { vector.Make[byte](a, bytes) }

// Resize returns n elements with arbitrary contents, in the memory of a buffer if that has room.
func Resize[T any](a *vector.Arena, buffer []T, n int) []T {
	return vector.Reserve(a, buffer[:0], n)[:n]
}

// Cursor reads an extent from start to end, through a buffer in an arena.
type Cursor struct {
	file         *File
	arena        *vector.Arena
	unread       Extent
	buffer, rest []byte
}

// Cursor returns one that is at the start of an extent, which must lie within the file.
func (f *File) Cursor(a *vector.Arena, e Extent) *Cursor {
	f.Section(e.Offset, e.Size)
	if fetched := f.fetched(e); fetched != nil {
		return &Cursor{rest: fetched}
	}
	return &Cursor{file: f, arena: a, unread: e}
}

// Left counts the bytes up to the end.
func (c *Cursor) Left() int64 { return int64(len(c.rest)) + c.unread.Size }

// Take returns the next n bytes, which are valid until the next call and must not be changed.
func (c *Cursor) Take(n int) []byte {
	if n > len(c.rest) {
		c.fill(n)
	}
	data := c.rest[:n]
	c.rest = c.rest[n:]
	return data
}

func (c *Cursor) fill(n int) {
	Expect(int64(n) <= c.Left(), "it ends too soon")
	more := min(int64(max(n-len(c.rest), c.file.ReadAhead)), c.unread.Size)
	c.buffer = Resize(c.arena, c.buffer, len(c.rest)+int(more))
	kept := copy(c.buffer, c.rest)
	_, err := io.ReadFull(c.file.Section(c.unread.Offset, more), c.buffer[kept:])
	Check(err)
	c.rest, c.unread = c.buffer, Extent{c.unread.Offset + more, c.unread.Size - more}
}

// Skip moves past n bytes, and reads none of them.
func (c *Cursor) Skip(n int) {
	Expect(int64(n) <= c.Left(), "it ends too soon")
	beyond := int64(max(n-len(c.rest), 0))
	c.rest, c.unread = c.rest[min(n, len(c.rest)):], Extent{c.unread.Offset + beyond, c.unread.Size - beyond}
}

// Read implements io.Reader.
func (c *Cursor) Read(p []byte) (int, error) {
	if c.Left() == 0 {
		return 0, io.EOF
	}
	return copy(p, c.Take(int(min(int64(len(p)), c.Left())))), nil
}
