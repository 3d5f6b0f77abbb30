// Package parquet reads and writes Parquet files.
//
// Arrow parses footers and writes files. Pages are decoded here, straight into vectors and in
// memory that counts against the budget. Arrow's column readers can do neither, nor keep a
// dictionary coded, nor pass over a page.
package parquet

import (
	"math"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	tree "github.com/apache/arrow-go/v18/parquet/schema"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Format is the format.Format of Parquet.
type Format struct{}

// A reader implements format.Footer.
type reader struct {
	footer    *metadata.FileMetaData
	size      int
	fields    []*node
	described []format.Field
	groups    []format.RowGroup
	ranges    []func() []format.Range // by field and group
	calendars
}

// Footer implements format.Columnar.
func (Format) Footer(a *vector.Arena, f *format.File) format.Footer {
	r := &reader{}
	r.footer, r.size = readFooter(a, f)
	r.calendars = findCalendars(r.footer.KeyValueMetadata())
	root, leaves := r.footer.Schema.Root(), 0
	for i := range root.NumFields() {
		field := newNode(root.Field(i), &node{}, &leaves)
		r.fields = append(r.fields, field)
		r.ranges = append(r.ranges, sync.OnceValue(func() []format.Range { return r.rangesOf(field.firstLeaf) }))
	}
	format.Expect(len(r.fields) > 0, "it has no columns")
	r.groups = r.describeGroups(leaves)
	r.described = r.describe()
	return r
}

func (r *reader) describeGroups(leaves int) (groups []format.RowGroup) {
	var rows int64
	for _, stored := range r.footer.RowGroups {
		format.Expect(0 <= stored.NumRows && stored.NumRows <= math.MaxInt64-rows, "a row group has an impossible number of rows")
		format.Expect(leaves <= len(stored.Columns), "a row group has too few columns")
		group := format.RowGroup{First: rows, Rows: stored.NumRows}
		for _, column := range stored.Columns {
			if column.MetaData != nil {
				group.Bytes += column.MetaData.TotalUncompressedSize
			}
		}
		groups, rows = append(groups, group), rows+group.Rows
	}
	// Some writers leave the total as zero.
	format.Expect(rows == r.footer.NumRows || r.footer.NumRows == 0, "its row groups do not add up to its number of rows")
	return groups
}

func (r *reader) Size() int                 { return r.size }
func (r *reader) Fields() []format.Field    { return r.described }
func (r *reader) Groups() []format.RowGroup { return r.groups }

func (r *reader) chunk(group, leaf int) *metadata.ColumnChunkMetaData {
	return must(r.footer.RowGroup(group).ColumnChunk(leaf))
}

func (r *reader) leaf(i int) *tree.Column { return r.footer.Schema.Column(i) }

func (r *reader) describe() (fields []format.Field) {
	for _, n := range r.fields {
		field := format.Field{Column: schema.Column{Name: n.Name(), Type: types.Text}, FieldID: n.fieldID()}
		if n.isFlat() {
			field.Type, field.OnlyNulls = r.meaningOf(r.leaf(n.firstLeaf)).Type, r.hasOnlyNulls(n.firstLeaf)
		}
		fields = append(fields, field)
	}
	return fields
}

// hasOnlyNulls goes by a flat column's type or, as many writers call a column of NULLs a number, by its statistics.
func (r *reader) hasOnlyNulls(leaf int) bool {
	if _, isNullType := r.leaf(leaf).LogicalType().(tree.NullLogicalType); isNullType {
		return true
	}
	for _, group := range r.footer.RowGroups {
		about := group.Columns[leaf].MetaData
		if group.NumRows > 0 && (about == nil || about.Statistics == nil || about.Statistics.GetNullCount() != group.NumRows) {
			return false
		}
	}
	return true
}

// Fields implements format.Describer.
func (Format) Fields(f *format.File) ([]format.Field, error) {
	return format.ReadFooter(Format{}, f).Fields(), nil
}

// Read implements format.Format.
func (Format) Read(f *format.File, q *format.Request) (vector.Stream, error) {
	return format.ReadColumnar(Format{}, f, q)
}

func (r *reader) Extents(_ *vector.Arena, f *format.File, group int, fields []int) (extents []format.Extent) {
	for _, field := range fields {
		for leaf := r.fields[field].firstLeaf; leaf < r.fields[field].endLeaf; leaf++ {
			extents = append(extents, extentOf(f, r.chunk(group, leaf)))
		}
	}
	return extents
}

func (r *reader) Open(lasting *vector.Arena, f *format.File, group int) func(int, *plan.StoredField) format.ColumnReader {
	open := func(leaf int) *chunk { return r.openChunk(lasting, f, group, leaf) }
	return func(position int, now *plan.StoredField) format.ColumnReader {
		field := r.fields[position]
		if !field.isFlat() {
			return format.ColumnReader{Decode: nestedDecoder(field.shaped(now), open)}
		}
		c := open(field.firstLeaf)
		format.Expect(c.left == r.groups[group].Rows, "a column does not have as many values as its row group has rows")
		return format.ColumnReader{Decode: c.decode, SkipPages: c.skipPages}
	}
}
