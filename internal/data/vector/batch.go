package vector

import "mppd/internal/data/kernel"

// BatchRows is the usual length of a batch: long enough to spread the cost of
// a call, short enough for its vectors to stay in the processor's cache.
const BatchRows = 2048

// Selection picks rows of a vector, in any order and perhaps more than once.
type Selection struct {
	Rows []int32
	Mask kernel.Mask // the same rows, if they rise; otherwise nil
}

// Pick returns the selection of rows.
func (a *Arena) Pick(rows []int32) *Selection {
	s := &a.selections.take(1)[0]
	*s = Selection{Rows: rows}
	return s
}

// Where returns the selection of the rows in mask, which must not change while it is in use.
func (a *Arena) Where(mask kernel.Mask) *Selection {
	s := a.Pick(Make[int32](a, mask.Count()))
	mask.Rows(s.Rows)
	s.Mask = mask
	return s
}

// Sequence returns the numbers from zero up to n.
func (a *Arena) Sequence(n int) []int32 { return a.Where(a.AllRows(n)).Rows }

// Column is a vector and the rows of it that a batch has. A nil Selection means all.
type Column struct {
	Vector    *Vector
	Selection *Selection
}

// EvenlySpaced returns the numbers of at most count rows out of n.
func (a *Arena) EvenlySpaced(count, n int) []int32 {
	rows := Make[int32](a, min(count, n))
	for i := range rows {
		rows[i] = int32(i * n / len(rows))
	}
	return rows
}

// Batch is some rows of some columns.
type Batch struct {
	Len     int
	Columns []Column
}

// Batch returns a batch of n rows, whose columns are to be filled in.
func (a *Arena) Batch(n, columns int) *Batch {
	b := &a.batches.take(1)[0]
	*b = Batch{n, a.columns.take(columns)}
	return b
}

// BatchOf returns a batch of n rows of whole vectors.
func (a *Arena) BatchOf(n int, vectors ...*Vector) *Batch {
	b := a.Batch(n, len(vectors))
	for i, v := range vectors {
		b.Columns[i] = Column{Vector: v}
	}
	return b
}

// Fetch returns the batch's rows of column i, which may be packed or coded.
// The batch remembers them, so a must not be rewound while b is in use.
func (b *Batch) Fetch(a *Arena, i int) *Vector {
	c := &b.Columns[i]
	if c.Selection != nil {
		*c = Column{Vector: c.Vector.Take(a, c.Selection)}
	}
	return c.Vector
}

// Flat is Fetch, for a flat vector.
func (b *Batch) Flat(a *Arena, i int) *Vector {
	v := b.Fetch(a, i).Unpacked(a)
	b.Columns[i].Vector = v
	return v.Flat(a)
}

// Project returns the given columns.
func (b *Batch) Project(a *Arena, columns []int) *Batch {
	out := a.Batch(b.Len, len(columns))
	for i, c := range columns {
		out.Columns[i] = b.Columns[c]
	}
	return out
}

// Select returns the selected rows, fetching no values.
func (b *Batch) Select(a *Arena, sel *Selection) *Batch {
	out := a.Batch(len(sel.Rows), len(b.Columns))
	for i, c := range b.Columns {
		out.Columns[i] = Column{c.Vector, b.narrow(a, i, sel, out)}
	}
	return out
}

// Only returns b with just some columns filled in, so that selecting from it costs nothing for the others.
func (b *Batch) Only(a *Arena, columns []int) *Batch {
	out := a.Batch(b.Len, len(b.Columns))
	clear(out.Columns)
	for _, c := range columns {
		out.Columns[c] = b.Columns[c]
	}
	return out
}

// narrow applies sel to the selection of column i, once for all the columns that share it.
func (b *Batch) narrow(a *Arena, i int, sel *Selection, done *Batch) *Selection {
	own := b.Columns[i].Selection
	if own == nil {
		return sel
	}
	for j := i - 1; j >= 0; j-- {
		if b.Columns[j].Selection == own {
			return done.Columns[j].Selection
		}
	}
	narrowed := a.Pick(Make[int32](a, len(sel.Rows)))
	kernel.Gather(narrowed.Rows, own.Rows, sel.Rows)
	return narrowed
}

// Filter returns the rows in mask.
func (b *Batch) Filter(a *Arena, mask kernel.Mask) *Batch {
	if mask.Count() == b.Len {
		return b
	}
	return b.Select(a, a.Where(mask))
}

// Slice returns the rows from one position up to another.
func (b *Batch) Slice(a *Arena, from, to int) *Batch {
	out := a.Batch(to-from, len(b.Columns))
	for i, c := range b.Columns {
		if c.Selection == nil {
			out.Columns[i] = Column{Vector: c.Vector.Slice(a, from, to)}
		} else {
			out.Columns[i] = Column{c.Vector, a.Pick(c.Selection.Rows[from:to])}
		}
	}
	return out
}
