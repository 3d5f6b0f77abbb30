package format

import (
	"fmt"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// Pair returns the field of a file that each column comes from.
func (q *Request) Pair(file *File, fields []Field) ([]int, error) {
	positions, byName := q.byName(fields)
	switch {
	case q.Match == plan.StoredFields:
		for i, c := range q.Columns {
			if c.Stored.NeedsID && !hasIDs(fields) {
				return nil, sqlerr.New(sqlerr.BadCopyFormat, "file %q has no field IDs, which its table needs", file.Name)
			}
			positions[i] = FindStored(fields, c.Stored)
		}
	case q.Match == plan.NamedFields && !byName:
		missing := q.Columns[slices.Index(positions, -1)].Name
		return nil, sqlerr.New(sqlerr.BadCopyFormat, "file %q has no column named %q", file.Name, missing)
	case q.Match == plan.NamedFields, q.Match != plan.ListedFields && byName && len(fields) == len(q.Columns):
	default:
		if err := q.CheckWidth(file, len(fields)); err != nil {
			return nil, err
		}
		for i, c := range q.Columns {
			positions[i] = c.Field
		}
	}
	for i, c := range q.Columns {
		if positions[i] < 0 {
			continue
		}
		field := fields[positions[i]]
		if field.OnlyNulls || converts(field.Type, c.Type) {
			continue
		}
		err := sqlerr.New(sqlerr.BadCopyFormat, "column %q of file %q is %s, which does not convert to %s for column %q",
			field.Name, file.Name, field.Type, c.Type, c.Name)
		if field.Type.IsNumber() && c.Type.IsTemporal() {
			return nil, err.Hint("The file does not say what the number counts. Read it as a number, and use DATEADD.")
		}
		return nil, err.Hint("Columns are matched by position.")
	}
	return positions, nil
}

func hasIDs(fields []Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool { return f.FieldID != 0 })
}

// FindStored returns the position of a table's field among those of a file, or -1.
func FindStored(fields []Field, stored *plan.StoredField) int {
	if stored.ID != 0 && hasIDs(fields) {
		return slices.IndexFunc(fields, func(f Field) bool { return f.FieldID == stored.ID })
	}
	if i := slices.IndexFunc(fields, func(f Field) bool { return slices.Contains(stored.Names, f.Name) }); i >= 0 || stored.ID != 0 {
		return i
	}
	return slices.IndexFunc(fields, func(f Field) bool { return collate.SameName(f.Name, stored.Names[0]) }) // as Delta's names have no case
}

// converts reports whether a field's values can go into a column. A number is
// no time: it might count days from 1900, as a cast has it, or any unit from 1970.
func converts(field, column types.Type) bool {
	return types.Assignable(readAs(field, column), column) && (!field.IsNumber() || !column.IsTemporal())
}

// HasNames reports whether every column has the name of some field.
func (q *Request) HasNames(fields []Field) bool {
	_, found := q.byName(fields)
	return found
}

func (q *Request) byName(fields []Field) (positions []int, found bool) {
	named := map[string]int{}
	for i, f := range slices.Backward(fields) {
		named[collate.FoldName(f.Name)] = i + 1
	}
	for _, c := range q.Columns {
		positions = append(positions, named[collate.FoldName(c.Name)]-1)
	}
	return positions, !slices.Contains(positions, -1)
}

// Width returns how many fields a row must have.
func (q *Request) Width() (n int) {
	for _, c := range q.Columns {
		n = max(n, c.Field+1)
	}
	return n
}

// CheckWidth returns an error if a file with so many columns cannot be read by position.
func (q *Request) CheckWidth(file *File, columns int) error {
	width := q.Width()
	if columns < width || columns > width && q.Match == plan.AllFields {
		return sqlerr.New(sqlerr.BadCopyFormat, "file %q has %d columns, but %d are expected", file.Name, columns, width)
	}
	if columns > width && q.Match == plan.LeadingFields {
		q.Tally.Warn("surplus", sqlerr.New(sqlerr.BadCopyFormat, "only %d of the %d columns of file %q were loaded", width, columns, file.Name))
	}
	return nil
}

// readAs returns the type to give a field's values. Older writers leave their strings as plain bytes.
func readAs(field, column types.Type) types.Type {
	if field.IsBinary() && !column.IsBinary() && column.Kind != types.KindUUID {
		return types.Text
	}
	return field
}

// Decoder returns the next n values of a column as a flat or coded vector, and calls reject for those that no SQL type holds.
type Decoder func(a *vector.Arena, n int, reject Rejecter) *vector.Vector

// Rejecter rejects a row of the values being decoded.
type Rejecter func(row int, cause *sqlerr.Error)

// Group is some rows of a columnar file: a row group or a stripe.
type Group struct {
	File        *File
	First, Rows int64
	Deleted     kernel.Mask // among the rows of the file; nil if none is
	// Open starts on the field for one of the request's columns, and gives the type of its values.
	Open func(column int) (Decoder, types.Type)
}

// ReadGroup passes on the rows of a group.
func (q *Request) ReadGroup(a *vector.Arena, g Group, emit func(*vector.Batch) error) error {
	decoders, from := make([]Decoder, len(q.Columns)), make([]types.Type, len(q.Columns))
	for i, needed := range q.Needed {
		if needed {
			decoders[i], from[i] = g.Open(i)
		}
	}
	values := make([]*vector.Vector, len(q.Columns))
	for done, mark := int64(0), a.Mark(); done < g.Rows; a.Rewind(mark) {
		n := int(min(vector.BatchRows, g.Rows-done))
		rows := q.NewRows(a, n)
		rows.omit(g.Deleted, g.First+done)
		for i, decode := range decoders {
			if decode != nil {
				values[i] = decode(a, n, func(row int, cause *sqlerr.Error) { rows.Reject(row, i, cause) })
				rows.Set(i, values[i], readAs(from[i], q.Columns[i].Type))
			}
		}
		err := rows.Emit(func(row int) Origin {
			return Origin{g.place(done + int64(row)), q.rowText(a, values, from, row)}
		}, emit)
		if err != nil {
			return err
		}
		done += int64(n)
	}
	return nil
}

func (g Group) place(row int64) string {
	return fmt.Sprintf("file %q, row %d", g.File.Name, g.First+row+1)
}

// ReadColumn returns one column for all the rows of a group, for a request that skips no row.
// It reports too whether every row converted, which deleted rows need not.
func (q *Request) ReadColumn(a *vector.Arena, g Group, column int) (v *vector.Vector, isWhole bool, err error) {
	decode, from := g.Open(column)
	rows := q.NewRows(a, int(g.Rows))
	values := decode(a, int(g.Rows), func(row int, cause *sqlerr.Error) { rows.Reject(row, column, cause) })
	rows.Set(column, values, readAs(from, q.Columns[column].Type))
	if rows.rejects != nil {
		rows.omit(g.Deleted, g.First)
		err = rows.Emit(func(row int) Origin { return Origin{Place: g.place(int64(row))} }, func(*vector.Batch) error { return nil })
	}
	return rows.batch.Columns[column].Vector, rows.rejects == nil, err
}

// rowText spells a rejected row as a JSON array.
func (q *Request) rowText(a *vector.Arena, values []*vector.Vector, from []types.Type, row int) (text []byte) {
	if q.RejectsTo.URL == "" {
		return nil
	}
	for i, v := range values {
		text = append(append(text, ','), JSON(a, v.Slice(a, row, row+1).Flat(a), from[i]).Bytes(0)...)
	}
	text[0] = '['
	return append(text, ']')
}
