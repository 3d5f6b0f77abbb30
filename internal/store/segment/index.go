package segment

import (
	"slices"
	"sort"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

// Index is a segment's share of an index: entries in order of key, as a chunk
// for each column of the key. A dense index has an entry for each row, and one
// more chunk with the rows' numbers. A sparse one is for rows that are stored
// in that order, and has an entry for the first of every PageRows.
type Index struct {
	Keys   []schema.IndexKey
	Sparse bool
	Chunks []Chunk
}

// Index returns the segment's index on a key, or nil.
func (s *Description) Index(key []schema.IndexKey, sparse bool) *Index {
	for i := range s.Indexes {
		if x := &s.Indexes[i]; x.Sparse == sparse && slices.Equal(x.Keys, key) {
			return x
		}
	}
	return nil
}

// Entries counts those of an index of a segment with so many rows.
func (x *Index) Entries(rows int) int {
	if x.Sparse {
		return (rows + PageRows - 1) / PageRows
	}
	return rows
}

// Size returns the length of the index's bytes.
func (x *Index) Size() int { return x.Chunks[len(x.Chunks)-1].End() - x.Chunks[0].Start }

// Lacks reports whether the segment should have a dense index for x, and has
// none. One page is as quickly filtered as searched, but a unique key is checked by searching.
func (s *Description) Lacks(x schema.Index) bool {
	wanted := x.Unique || x.Kind == schema.Nonclustered && s.Rows > PageRows
	return wanted && !x.Disabled && s.Index(x.Keys, false) == nil
}

// SortKeys returns what sorts flat rows of a table in the order of a key.
func SortKeys(table *schema.Table, key []schema.IndexKey, rows *vector.Batch) []keys.SortKey {
	by := make([]keys.SortKey, len(key))
	for i, k := range key {
		c := table.Position(k.Column)
		by[i] = keys.SortKey{Values: rows.Columns[c].Vector, Type: table.Columns[c].Type, Order: OrderOf(k)}
	}
	return by
}

// OrderOf returns the direction of a column of an index.
func OrderOf(k schema.IndexKey) keys.Order {
	return keys.Order{Descending: k.Descending, NullsFirst: !k.Descending}
}

func (s *Description) appendIndexes(a *vector.Arena, dst []byte, table *schema.Table, rows *vector.Batch) []byte {
	if table.Storage.Keys != nil && s.Rows > PageRows {
		dst = s.appendIndex(a, dst, Index{Keys: table.Storage.Keys, Sparse: true}, table, rows)
	}
	for _, x := range table.AllIndexes() {
		if s.Lacks(x) {
			dst = s.appendIndex(a, dst, Index{Keys: x.Keys}, table, rows)
		}
	}
	return dst
}

func (s *Description) appendIndex(a *vector.Arena, dst []byte, x Index, table *schema.Table, rows *vector.Batch) []byte {
	defer a.Rewind(a.Mark())
	by := SortKeys(table, x.Keys, rows)
	var order []int32
	if x.Sparse {
		order = a.Sequence(x.Entries(s.Rows))
		for i := range order {
			order[i] *= PageRows
		}
	} else {
		order = keys.Sort(a, by, s.Rows)
	}
	var columns []*vector.Vector
	for _, key := range by {
		b := vector.NewBuilder(a, key.Values.Class, len(order))
		b.Append(a, vector.Column{Vector: key.Values, Selection: a.Pick(order)})
		columns = append(columns, b.Vector())
	}
	if !x.Sparse {
		numbers := vector.NewInts(a, s.Rows)
		for i, row := range order {
			numbers.Ints[i] = int64(row)
		}
		columns = append(columns, numbers)
	}
	x.Chunks = make([]Chunk, len(columns))
	for i, v := range columns {
		dst, _ = x.Chunks[i].encode(a, dst, v)
	}
	s.Indexes = append(s.Indexes, x)
	return dst
}

// Sought is one column of an index's entries, and the set of values to find in it.
type Sought struct {
	Column     *vector.Vector
	Type       types.Type
	Descending bool
	Values     []keys.Interval
}

// Span is the entries from one up to another. An empty one still says where they would be.
type Span struct{ From, To int }

// Search adds to found the entries within a span that have the values sought, for the first columns of the key.
func Search(found []Span, key []Sought, within Span) []Span {
	k := &key[0]
	place := func(cut keys.Cut) int {
		return within.From + sort.Search(within.To-within.From, func(i int) bool {
			return cut.Precedes(keys.CellAt(k.Column, within.From+i), k.Type) != k.Descending
		})
	}
	for _, values := range k.Values {
		span := Span{place(values.From), place(values.To)}
		if k.Descending {
			span = Span{span.To, span.From}
		}
		// Only entries that tie on this column are in order of the next.
		if len(key) > 1 && span.To-span.From > len(key[1].Values) && values.IsPoint(k.Type) {
			found = Search(found, key[1:], span)
		} else {
			found = append(found, span)
		}
	}
	return found
}
