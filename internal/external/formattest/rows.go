package formattest

import (
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

// Rows is some rows, each with a value for each column.
type Rows [][]types.Value

// examples has a value of each kind of type that a table can have.
var examples = []struct {
	types.Type
	text string
}{
	{types.Text, "Zoë \"Z\", a\\b\n|\t"}, {types.Int, "-70000"}, {types.Date, "2024-02-29"}, {types.Decimal(9, 2), "9.95"},
	{types.Bit, "1"}, {types.TinyInt, "200"}, {types.SmallInt, "-300"}, {types.BigInt, "9007199254740993"},
	{types.Decimal(38, 10), "-1234567890123456789012.5"}, {types.Money, "1999.99"}, {types.SmallMoney, "-0.0001"},
	{types.Real, "1.5"}, {types.Float, "-2.5e100"}, {types.Time, "23:59:59.123456"}, {types.SmallDateTime, "2001-02-03 04:05"},
	{types.DateTime, "1969-12-31 23:59:59.997"}, {types.DateTime2, "1500-01-01 00:00:00.000001"},
	{types.DateTimeOffset, "2024-02-29 23:59:59+01:00"}, {types.UUID, "6f9619ff-8b86-d011-b42d-00c04fc964ff"},
	{types.Varbinary, `\x00ff`}, {types.Type{Kind: types.KindBinary, Length: 2}, `\x01`},
	{types.Type{Kind: types.KindChar, Length: 3, Collation: collate.Default}, "é"},
}

// Tables is how many tables Table knows.
var Tables = uint8(len(examples))

// Table returns one of some small tables, which between them have every type. The first has only a column of text.
func Table(n uint8) (columns []schema.Column, rows Rows) {
	const mostColumns = 3
	first := int(n % Tables)
	rows = make(Rows, 5)
	for i := range min(first+1, mostColumns) {
		example := examples[first-i]
		value, err := convert.Cast{From: types.Text, To: example.Type, Mode: convert.Input}.Value(types.Value{Bytes: example.text})
		if err != nil {
			panic(err)
		}
		columns = append(columns, schema.Column{Name: fmt.Sprint("c", i), Type: example.Type})
		for row := range rows {
			rows[row] = append(rows[row], value)
		}
		rows[i][i] = types.Null
	}
	return columns, rows
}

// Vectors returns a flat vector for each column.
func (r Rows) Vectors(a *vector.Arena, columns []schema.Column) (vectors []*vector.Vector) {
	for i, c := range columns {
		b := vector.NewBuilder(a, c.Type.Class(), len(r))
		for _, row := range r {
			b.AppendValue(a, c.Type, row[i])
		}
		vectors = append(vectors, b.Vector().Flat(a))
	}
	return vectors
}

// Expect fails the test unless the rows, which were read from some data, are the ones wanted.
func (r Rows) Expect(t *testing.T, want Rows, data []byte) {
	t.Helper()
	for i := range min(len(r), len(want)) {
		if !slices.Equal(r[i], want[i]) {
			t.Fatalf("row %d of %q is %+v, not %+v", i+1, data, r[i], want[i])
		}
	}
	if len(r) != len(want) {
		t.Fatalf("%q has %d rows, not %d", data, len(r), len(want))
	}
}

func (r Rows) appendBatch(t *testing.T, a *vector.Arena, b *vector.Batch, columns []schema.Column) Rows {
	first := len(r)
	for range b.Len {
		r = append(r, make([]types.Value, len(columns)))
	}
	for i, c := range columns {
		v := b.Flat(a, i)
		for row := range b.Len {
			r[first+row][i] = v.Value(row)
			if !isSound(v, row, c.Type) {
				t.Fatalf("row %d has %+v, which %s cannot hold or its vector's hints deny", first+row+1, v.Value(row), c.Type)
			}
		}
	}
	return r
}

// isSound reports whether a row of a flat vector keeps the promises that operators rely on.
func isSound(v *vector.Vector, row int, t types.Type) bool {
	lo, hi := t.Range()
	switch {
	case v.Class != t.Class() && (!t.MayBeWide() || v.Class != types.ClassWide):
		return false
	case v.Class == types.ClassInt && (v.Ints[row] < v.Min || v.Ints[row] > v.Max):
		return false
	case v.IsNull(row):
		return true
	case v.Class == types.ClassBytes:
		return isSoundBytes(v.Bytes(row), t) && (!t.IsText() || !v.ASCII || collate.IsASCII(v.Bytes(row)))
	case t.IsExact():
		return t.Holds(v.Wide(row))
	case t.IsFloat():
		return v.Class == types.ClassFloat
	case t.Kind == types.KindDateTimeOffset:
		return lo <= types.InstantOf(v.Wides[row]).UTC && types.InstantOf(v.Wides[row]).UTC <= hi
	default:
		return lo <= v.Ints[row] && v.Ints[row] <= hi
	}
}

func isSoundBytes(value []byte, t types.Type) bool {
	switch {
	case t.IsText():
		return utf8.Valid(value) && (t.Length == 0 || utf8.RuneCount(value) <= t.Length)
	case t.Kind == types.KindUUID:
		return len(value) == 16
	}
	return t.Length == 0 || len(value) == t.Length
}
