package segment

import (
	"fmt"
	"testing"

	"mppd/internal/data/kernel"
	"mppd/internal/data/memory"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/store/encoding"
)

func seed(kind schema.IndexKind, rows int) (description, data []byte) {
	table := &schema.Table{Design: schema.Design{Storage: schema.Index{Kind: kind}}}
	for i, t := range []types.Type{types.BigInt, types.BigInt, types.Float, types.Decimal(38, 0), types.Text, types.Text} {
		table.Columns = append(table.Columns, schema.Column{ID: schema.ColumnID(i + 1), Type: t})
	}
	table.Indexes = []schema.Index{{Kind: schema.Nonclustered, Keys: []schema.IndexKey{{Column: 1}}}}
	values := vector.NewTable(nil, table.Types(), vector.Capacity{})
	for ; values.Len < rows; values.Len++ {
		n := int64(values.Len)
		huge := types.IntValue(n)
		huge.Number.Hi = n
		row := []types.Value{types.IntValue(n * 1000), types.IntValue(n / 50), types.FloatValue(float64(n%9/8) * 1.25), huge,
			{Bytes: fmt.Sprint(n % 3)}, {Bytes: fmt.Sprint("row ", n)}}
		if n%7 == 0 {
			row[n/7%6] = types.Null
		}
		for i, value := range row {
			values.Columns[i].AppendValue(nil, table.Columns[i].Type, value)
		}
	}
	a := vector.NewArena(memory.NewPool(1 << 30))
	s, data, _ := Encode(a, table, values.Batch(a), Rebuilt)
	return append(encoding.AppendUints(nil, uint64(rows)), data[s.DescriptionChunk().Start:]...), data
}

// FuzzSegment wants any bytes to decode to the rows promised, or to fail. It mends the checksums, to get past them.
func FuzzSegment(f *testing.F) {
	for _, kind := range []schema.IndexKind{schema.Columnstore, schema.Heap} {
		for _, rows := range []int{3, PageRows + 20, kernel.BitGroup + 20} {
			description, data := seed(kind, rows)
			f.Add(description, data)
		}
	}
	f.Fuzz(func(t *testing.T, description, data []byte) {
		r := &encoding.Reader{Data: description}
		s := readDescription(r, r.Count(MaxRows))
		if r.Err != nil || s.layOut() > len(data) {
			return
		}
		a := vector.NewArena(memory.NewPool(1 << 30))
		defer a.Release()
		for c := range s.AllChunks {
			c.seal(data[:c.End()], c.Start)
			if column, err := c.Decode(a, a, data[c.Start:c.End()], s.Rows); err == nil && column.Vector.Len != s.Rows {
				t.Fatalf("a chunk has %d rows of %d", column.Vector.Len, s.Rows)
			}
		}
		if !s.IsRows() {
			return
		}
		home := vector.NewArena(memory.NewPool(1 << 30))
		defer home.Release()
		for position := range s.Chunks {
			columns, err := s.DecodePages(a, home, data[s.Pages[0].Start:], 0, len(s.Pages)-1, []int{position})
			if err == nil && columns[0].Len != s.Rows {
				t.Fatalf("the pages have %d rows of %d", columns[0].Len, s.Rows)
			}
		}
	})
}
