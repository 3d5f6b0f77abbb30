package vector

import "mppd/internal/data/types"

// Table copies batches into one growing set of columns.
type Table struct {
	Columns []*Builder
	Len     int
}

// Capacity is the room to start a Table with, which spares it growing step by step.
type Capacity struct {
	Rows  int
	Bytes []int // of text in each column, or nil
}

// Add makes room for the rows of a batch of flat vectors.
func (c *Capacity) Add(b *Batch) {
	c.Rows += b.Len
	if c.Bytes == nil {
		c.Bytes = make([]int, len(b.Columns))
	}
	for i, column := range b.Columns {
		c.Bytes[i] += len(column.Vector.Data)
	}
}

// Scale makes it the room for so many rows like those that were added.
func (c *Capacity) Scale(rows int) {
	for i, size := range c.Bytes {
		c.Bytes[i] = size * rows / c.Rows
	}
	c.Rows = rows
}

// NewTable returns an empty table in memory from a.
func NewTable(a *Arena, columns []types.Type, room Capacity) *Table {
	t := &Table{Columns: make([]*Builder, len(columns))}
	builders := a.newBuilders(len(columns))
	for i, column := range columns {
		t.Columns[i] = builders[i].start(a, column.Class(), room.Rows)
		if room.Bytes != nil && room.Bytes[i] > 0 {
			t.Columns[i].v.Data = Make[byte](a, room.Bytes[i]+room.Bytes[i]/16+shortText)[:0]
		}
	}
	return t
}

// KeepingCodes lets each column of an empty table stay coded, for as long as its rows come with one portable dictionary.
func (t *Table) KeepingCodes() *Table { return t.KeepingLongCodes(0) }

// KeepingLongCodes is KeepingCodes, and also for a dictionary on the heap of up to so many entries.
func (t *Table) KeepingLongCodes(entries int) *Table {
	for _, column := range t.Columns {
		if column.v.Class == types.ClassBytes {
			column.mostEntries = entries
		}
	}
	return t
}

// HasOtherCodes reports whether adding a batch would flatten a column that is coded by a long dictionary.
func (t *Table) HasOtherCodes(b *Batch) bool {
	for i, column := range t.Columns {
		if dict := column.v.Dict; dict != nil && !dict.Portable && dict != b.Columns[i].Vector.Dict {
			return true
		}
	}
	return false
}

// Flatten makes every column flat.
func (t *Table) Flatten(scratch *Arena) {
	for _, column := range t.Columns {
		column.flatten(scratch)
	}
}

// Append copies the rows of b, using scratch for work.
func (t *Table) Append(scratch *Arena, b *Batch) {
	mark := scratch.Mark()
	for i, column := range t.Columns {
		column.Append(scratch, b.Columns[i])
		if scratch != column.arena { // or else the column itself may have grown there
			scratch.Rewind(mark)
		}
	}
	t.Len += b.Len
}

// Reset forgets the rows, and keeps their memory for the next.
func (t *Table) Reset() {
	for _, column := range t.Columns {
		column.Reset()
	}
	t.Len = 0
}

// Batch returns all the rows, valid until the next append.
func (t *Table) Batch(a *Arena) *Batch {
	b := a.Batch(t.Len, len(t.Columns))
	for i, column := range t.Columns {
		b.Columns[i] = Column{Vector: column.Vector()}
	}
	return b
}

// Size returns the bytes that the rows take.
func (t *Table) Size() (size int) {
	for _, column := range t.Columns {
		size += column.Vector().Size()
	}
	return size
}

// FlatSize returns the most bytes that the rows could take once flattened.
func (t *Table) FlatSize() int { return t.Size() + t.CodedText() }

// CodedText returns the most bytes that flattening could add.
func (t *Table) CodedText() (size int) {
	for _, column := range t.Columns {
		if dict := column.v.Dict; dict != nil {
			size += int(dict.longest) * t.Len
		}
	}
	return size
}

// Split passes the rows of b to emit, at most BatchRows at a time, and after
// each call frees what it allocated from a.
func (b *Batch) Split(a *Arena, emit func(*Batch) error) error {
	mark := a.Mark()
	for from := 0; from < b.Len; from += BatchRows {
		err := emit(b.Slice(a, from, min(from+BatchRows, b.Len)))
		a.Rewind(mark)
		if err != nil {
			return err
		}
	}
	return nil
}
