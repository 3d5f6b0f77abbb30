package spill

import (
	"slices"

	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// Columns is a file and an arena that some columns share.
type Columns struct {
	file  dms.File
	arena *vector.Arena
	count int
}

// NewColumns returns an empty set, which the caller must Release.
func NewColumns(space dms.Space) *Columns {
	return &Columns{file: dms.File{Space: space}, arena: vector.NewArena(space.Memory)}
}

// Release frees all the columns.
func (s *Columns) Release() {
	s.arena.Release()
	s.file.Close()
}

// Column is a vector of any length, in pages of which all but the last are on disk.
// If the disk fails, its methods panic with a SQL error, as an arena does when memory runs out.
type Column struct {
	Type       types.Type
	Len, Nulls int64
	// Bytes is the length of all its text, and Longest that of one value.
	Bytes   int64
	Longest int

	set   *Columns
	pages []dms.Chunk
	ends  []int64 // the row after each page
	last  *vector.Table
}

// New adds an empty column.
func (s *Columns) New(t types.Type) *Column {
	s.count++
	return &Column{Type: t, set: s, last: vector.NewTable(s.arena, []types.Type{t}, vector.Capacity{})}
}

// Append copies the rows of a flat vector.
func (c *Column) Append(scratch *vector.Arena, v *vector.Vector) {
	defer scratch.Rewind(scratch.Mark())
	c.Nulls, c.Bytes, c.Longest = c.Nulls+int64(v.NullRows(scratch).Count()), c.Bytes+int64(v.TextSize()), max(c.Longest, v.Longest())
	file := &c.set.file
	must(scratch.BatchOf(v.Len, v).Split(scratch, func(rows *vector.Batch) error {
		return rows.Cut(scratch, file.ChunkBytes(), func(rows *vector.Batch) error {
			c.last.Append(scratch, rows)
			c.Len += int64(rows.Len)
			if c.last.Len < c.set.pageRows() && c.last.Size() < file.ChunkBytes() && !file.Memory.ForceSpill {
				return nil
			}
			page, err := file.Write(scratch, c.last)
			c.pages, c.ends = append(c.pages, page), append(c.ends, c.Len)
			c.last.Reset()
			return err
		})
	}))
}

// pageRows is less than a batch if the columns are so many that their last pages would take too much memory.
func (s *Columns) pageRows() int {
	const fewest, bytesPerValue, batches = 64, 8, 8
	return min(max(batches*s.file.BatchBytes()/(bytesPerValue*s.count), fewest), vector.BatchRows)
}

func must(err error) {
	if err != nil {
		panic(sqlerr.From(err))
	}
}

// page returns the one that has a row, and the number of its first row.
func (c *Column) page(scratch *vector.Arena, row int64) (values *vector.Vector, first int64) {
	i, _ := slices.BinarySearch(c.ends, row+1)
	if i == len(c.pages) {
		return c.last.Columns[0].Vector(), c.Len - int64(c.last.Len)
	}
	rows, err := c.pages[i].Load(scratch)
	must(err)
	return rows.Columns[0].Vector, c.ends[i] - int64(rows.Len)
}

// Slice returns the rows from one number up to another, in memory from a.
func (c *Column) Slice(a *vector.Arena, from, to int64) *vector.Vector {
	scratch, out := vector.NewArena(c.set.file.Memory), vector.NewBuilder(a, c.Type.Class(), int(to-from))
	defer scratch.Release()
	for from < to {
		values, first := c.page(scratch, from)
		end := min(to, first+int64(values.Len))
		out.Append(scratch, vector.Column{Vector: values.Slice(scratch, int(from-first), int(end-first))})
		scratch.Rewind(vector.Mark{})
		from = end
	}
	return out.Vector()
}

// Take returns the rows with some numbers, in memory from a. It reads each page once.
func (c *Column) Take(a *vector.Arena, rows []int64) *vector.Vector {
	if slices.IsSorted(rows) {
		return c.takeRising(a, rows)
	}
	order := keys.Sort(a, []keys.SortKey{{Values: vector.OfInts(a, rows), Type: types.BigInt}}, len(rows))
	rising, places := vector.Make[int64](a, len(rows)), vector.Make[int32](a, len(rows))
	kernel.Gather(rising, rows, order)
	kernel.Scatter(places, a.Sequence(len(rows)), order)
	return c.takeRising(a, rising).Take(a, a.Pick(places))
}

func (c *Column) takeRising(a *vector.Arena, rows []int64) *vector.Vector {
	scratch, out := vector.NewArena(c.set.file.Memory), vector.NewBuilder(a, c.Type.Class(), len(rows))
	defer scratch.Release()
	for len(rows) > 0 {
		values, first := c.page(scratch, rows[0])
		count, _ := slices.BinarySearch(rows, first+int64(values.Len))
		picked := vector.Make[int32](scratch, count)
		for i := range picked {
			picked[i] = int32(rows[i] - first)
		}
		out.Append(scratch, vector.Column{Vector: values, Selection: scratch.Pick(picked)})
		scratch.Rewind(vector.Mark{})
		rows = rows[count:]
	}
	return out.Vector()
}

// RowsWithin returns how many rows of so many bytes make a batch that is fit to be copied.
func RowsWithin(space dms.Space, rowBytes int64) int {
	return int(min(max(int64(space.BatchBytes())/max(rowBytes, 1), 1), vector.BatchRows))
}
