package format

import (
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// Columnar is a Format whose files have row groups, and a footer that describes them.
type Columnar interface {
	// Footer reads that of a file, using a for work.
	Footer(a *vector.Arena, file *File) Footer
}

// Footer is what a columnar file says of itself. It does not hold the file open, and goroutines may share it.
type Footer interface {
	// Size returns about how many bytes the footer holds.
	Size() int
	// Fields returns nil for an empty file that has no schema.
	Fields() []Field
	Groups() []RowGroup
	// Range bounds the values of a field in a group, NULLs aside, if they are of ClassInt and the file has statistics.
	Range(group, field int) (Range, bool)
	// Pages is Range for each page, if the file has a page index.
	Pages(a *vector.Arena, file *File, group, field int) []PageRange
	// Extents says where the values of some fields lie.
	Extents(a *vector.Arena, file *File, group int, fields []int) []Extent
	// Open starts on a group, and returns what opens each of its fields. They keep their buffers in lasting.
	// A field of a table format is read as that table now describes it.
	Open(lasting *vector.Arena, file *File, group int) func(field int, now *plan.StoredField) ColumnReader
}

// RowGroup is a run of rows whose columns are stored apart. ORC calls it a stripe.
type RowGroup struct {
	First, Rows int64
	// Bytes is about its size once it is decompressed.
	Bytes int64
}

// Range is some values of ClassInt, ends included.
type Range struct{ Min, Max int64 }

// PageRange bounds the values of the rows from one of a group up to the first of the next page.
type PageRange struct {
	First int64
	Range
}

// ColumnReader reads one field of a row group, from its first row on.
type ColumnReader struct {
	Decode Decoder
	// SkipPages, if set, passes over at most n rows without decoding them, and says how many that was.
	SkipPages func(n int) int
}

// Skip passes over n rows.
func (r ColumnReader) Skip(a *vector.Arena, n int) {
	for mark := a.Mark(); n > 0; a.Rewind(mark) {
		if r.SkipPages != nil {
			n -= r.SkipPages(n)
		}
		if step := min(n, vector.BatchRows); step > 0 {
			r.Decode(a, step, func(int, *sqlerr.Error) {})
			n -= step
		}
	}
}

// Pairing is a columnar file, with the field that each column of a request comes from.
type Pairing struct {
	Footer
	*Request
	Positions []int // -1 for a column that was added to a table after the file
	// Defaults replaces those of some columns.
	Defaults map[int]types.Value
}

// PairWith returns how to read the request's columns from a file.
func (q *Request) PairWith(file *File, footer Footer) (*Pairing, error) {
	if footer.Fields() == nil {
		return &Pairing{Footer: footer, Request: q}, nil
	}
	positions, err := q.Pair(file, footer.Fields())
	return &Pairing{Footer: footer, Request: q, Positions: positions}, err
}

// SharesUnit reports whether a column holds the same integers as its field, so that the statistics of the one bound the other.
func (p *Pairing) SharesUnit(column int) bool {
	return p.Positions[column] >= 0 && SameUnit(p.Fields()[p.Positions[column]].Type, p.Columns[column].Type)
}

// SameUnit reports whether converting from one type to another leaves the integers as they are.
func SameUnit(from, to types.Type) bool {
	return from == to || from.IsExact() && to.IsExact() && from.Scale == to.Scale && to.Kind != types.KindBit
}

// ColumnRange bounds the values of a column in a group.
func (p *Pairing) ColumnRange(group, column int) (Range, bool) {
	if !p.SharesUnit(column) {
		return Range{}, false
	}
	r, ok := p.Range(group, p.Positions[column])
	return r, ok && r.Min <= r.Max
}

// OpenGroup returns what opens the field for each column, and gives the type of its values.
func (p *Pairing) OpenGroup(lasting *vector.Arena, file *File, group int) func(column int) (ColumnReader, types.Type) {
	open := p.Open(lasting, file, group)
	return func(column int) (ColumnReader, types.Type) {
		position, to := p.Positions[column], p.Columns[column].Type
		if position < 0 {
			value := p.DefaultOf(column)
			return ColumnReader{
				Decode:    func(a *vector.Arena, n int, _ Rejecter) *vector.Vector { return vector.Repeat(a, to, value, n).Flat(a) },
				SkipPages: func(n int) int { return n },
			}, to
		}
		now, from := p.Columns[column].Stored, p.Fields()[position].Type
		stored := open(position, now)
		if now != nil && now.IsUUID && from.IsBinary() {
			stored.Decode, from = asUUIDs(stored.Decode), types.UUID
		}
		if converts(from, to) {
			return stored, from
		}
		return ColumnReader{Decode: func(a *vector.Arena, n int, reject Rejecter) *vector.Vector {
			Expect(Present(a, stored.Decode(a, n, reject).Flat(a)).Len == 0, "a column that is said to be all NULL has a value")
			return vector.Repeat(a, to, types.Null, n)
		}}, to
	}
}

// DefaultOf returns the value of a column that the file lacks.
func (p *Pairing) DefaultOf(column int) types.Value {
	if value, ok := p.Defaults[column]; ok {
		return value
	}
	return p.Columns[column].Default
}

func asUUIDs(decode Decoder) Decoder {
	return func(a *vector.Arena, n int, reject Rejecter) *vector.Vector {
		v := decode(a, n, reject).Flat(a)
		present := Present(a, v)
		uuids := convert.Print(a, present, func(dst []byte, row int) []byte { return append(dst, convert.StoredUUID(present.Bytes(row))...) })
		if v.Nulls == nil {
			return uuids
		}
		return Spread(a, uuids, types.UUID, v.Nulls)
	}
}

// StreamGroup passes on the rows of a group a batch at a time, but for those of the file that are deleted.
func (p *Pairing) StreamGroup(a *vector.Arena, file *File, group int, deleted kernel.Mask, emit func(*vector.Batch) error) error {
	lasting := vector.NewArena(file.Memory)
	defer lasting.Release()
	open, rows := p.OpenGroup(lasting, file, group), p.Groups()[group]
	return p.ReadGroup(a, Group{File: file, First: rows.First, Rows: rows.Rows, Deleted: deleted, Open: func(column int) (Decoder, types.Type) {
		reader, from := open(column)
		return reader.Decode, from
	}}, emit)
}

// ReadFooter returns the footer of a file.
func ReadFooter(kind Columnar, file *File) Footer {
	a := vector.NewArena(file.Memory)
	defer a.Release()
	return kind.Footer(a, file)
}

// ReadColumnar is Format.Read for a columnar format. Each row group is a piece.
func ReadColumnar(kind Columnar, file *File, q *Request) (vector.Stream, error) {
	p, err := q.PairWith(file, ReadFooter(kind, file))
	return &groupStream{Pairing: p, file: file}, err
}

type groupStream struct {
	*Pairing
	file *File
	next int
}

func (s *groupStream) Next() (vector.Morsel, error) {
	group := s.next
	if group == len(s.Groups()) {
		return nil, nil
	}
	s.next++
	return func(a *vector.Arena, emit func(*vector.Batch) error) error {
		return s.StreamGroup(a, s.file, group, nil, emit)
	}, nil
}

// LiveRows returns those of n rows, from some first of a file on, that are not deleted.
func LiveRows(a *vector.Arena, deleted kernel.Mask, first int64, n int) kernel.Mask {
	live, shift := a.AllRows(n), first%64
	deleted = deleted[min(int(first/64), len(deleted)):]
	for i := range min(len(live), len(deleted)) {
		live[i] &^= deleted[i] >> shift
		if i+1 < len(deleted) {
			live[i] &^= deleted[i+1] << (64 - shift)
		}
	}
	return live
}
