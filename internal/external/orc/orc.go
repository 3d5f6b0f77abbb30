// Package orc reads and writes ORC files.
//
//	file   = "ORC", stripes, statistics of the stripes, footer, postscript, one byte: the postscript's length
//	stripe = index streams, data streams, stripe footer
//
// The footers and the postscript are protocol buffers. A column is a few
// streams in each stripe: one says which rows are present, and the others
// hold only those rows. Each stripe is a piece, whose streams are decompressed
// a chunk at a time, so memory does not grow with the size of a stripe.
package orc

import (
	"cmp"
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/data/wide"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

const magic = "ORC"

// Format is the format.Format of ORC.
type Format struct{}

// A reader implements format.Footer.
type reader struct {
	compression uint64
	footer      message
	size        int
	calendar    format.Calendar
	fields      []*column
	described   []format.Field
	stripes     []message
	groups      []format.RowGroup

	writerVersion uint64
	statistics    []protoField // by stripe; nil if they cannot be used
}

// A column is a node of the schema.
type column struct {
	id       int
	name     string
	kind     uint64
	sqlType  types.Type
	children []*column
}

// Footer implements format.Columnar.
func (Format) Footer(a *vector.Arena, f *format.File) format.Footer {
	if f.Size == 0 { // as Hive leaves for a bucket with no rows
		return &reader{}
	}
	format.Expect(f.Size > int64(len(magic)) && string(f.Bytes(nil, 0, int64(len(magic)))) == magic, "it does not start with ORC")
	length := int64(f.Bytes(nil, f.Size-1, 1)[0])
	end := f.Size - 1 - length
	postscript := parse(f.Bytes(nil, end, length))
	r := &reader{compression: postscript.number(postscriptCompression), writerVersion: postscript.number(postscriptWriterVersion)}
	if r.compression == lzo || r.compression > zstandard {
		panic(sqlerr.Unsupported("the compression of ORC file %q", f.Name))
	}
	footerSize := postscript.size(postscriptFooterLength)
	footer := r.metadata(a, f, end-footerSize, footerSize)
	r.footer, r.size = parse(slices.Clone(footer)), parsedGain*len(footer)
	calendar := r.footer.number(footerCalendar)
	r.calendar = format.Calendar(calendar == julianGregorian || calendar == 0 && r.isFromJava())

	next := 0
	root := newColumn(r.footer.messages(footerTypes), &next, "_col0", 0)
	r.fields = root.children
	if root.kind != structKind {
		r.fields = []*column{root}
	}
	format.Expect(len(r.fields) > 0, "it has no columns")
	r.described = r.describe()
	r.describeStripes()
	if size := postscript.size(postscriptMetadataLength); r.writerVersion != originalWriter && parsedGain*size < f.Memory.Limit()/statisticsShare {
		statistics := r.metadata(a, f, end-footerSize-size, size)
		r.statistics, r.size = parse(slices.Clone(statistics)).all(metadataStripes), r.size+len(statistics)
	}
	return r
}

const (
	// parsedGain is the most bytes that a byte of a protocol buffer takes once it is parsed.
	parsedGain = 20
	// Statistics only save work, so they are read only if they take less than one part in so many of the budget.
	statisticsShare = 32
)

func (r *reader) describeStripes() {
	const usualGain = 4 // of compression
	var rows int64
	r.stripes = r.footer.messages(footerStripes)
	for _, about := range r.stripes {
		group := format.RowGroup{First: rows, Rows: about.size(stripeRows), Bytes: about.size(stripeDataLength)}
		if r.compression != uncompressed {
			group.Bytes *= usualGain
		}
		r.groups, rows = append(r.groups, group), rows+group.Rows
	}
	format.Expect(rows == cmp.Or(r.footer.size(footerRows), rows), "its stripes do not add up to its number of rows")
}

func (r *reader) Size() int                 { return r.size }
func (r *reader) Fields() []format.Field    { return r.described }
func (r *reader) Groups() []format.RowGroup { return r.groups }

func (r *reader) isFromJava() bool { return r.footer.number(footerWriter) == javaWriter }

// metadata returns the plain bytes of a footer in memory from a, which is also charged for parsing them.
func (r *reader) metadata(a *vector.Arena, f *format.File, offset, size int64) []byte {
	plain := r.stream(&decompressor{lasting: a}, f, format.Extent{Offset: offset, Size: size}).all()
	format.Charge(a, parsedGain*len(plain))
	return plain
}

// newColumn reads the next type of the footer's list, which has a parent before its children.
func newColumn(list []message, next *int, name string, depth int) *column {
	format.Expect(*next < len(list) && depth <= format.MaxDepth, "its schema is cut short or nested too deep")
	t := list[*next]
	c := &column{id: *next, name: name, kind: t.number(typeKind)}
	*next++
	names := t.all(typeFieldNames)
	for i, id := range t.numbers(typeSubtypes) {
		format.Expect(id == uint64(*next) && (c.kind != structKind || i < len(names)), "its schema is out of order")
		name = ""
		if c.kind == structKind {
			name = string(names[i].data)
		}
		c.children = append(c.children, newColumn(list, next, name, depth+1))
	}
	var known bool
	if c.sqlType, known = sqlTypes[c.kind]; !known {
		format.Fail("a column has the unknown type %d", c.kind)
	}
	if precision, scale := t.number(typePrecision), t.number(typeScale); c.kind == decimalKind && precision > 0 {
		format.Expect(scale <= precision && precision <= wide.MaxDigits, "a decimal has too many digits")
		c.sqlType = types.Decimal(int(precision), int(scale))
	}
	return c
}

var sqlTypes = map[uint64]types.Type{
	booleanKind: types.Bit, byteKind: types.SmallInt, shortKind: types.SmallInt, intKind: types.Int, longKind: types.BigInt,
	floatKind: types.Real, doubleKind: types.Float, decimalKind: types.Decimal(wide.MaxDigits, 10),
	stringKind: types.Text, varcharKind: types.Text, charKind: types.Text, binaryKind: types.Varbinary,
	dateKind: types.Date, timestampKind: types.DateTime2, instantKind: types.DateTime2,
	listKind: types.Text, mapKind: types.Text, structKind: types.Text, unionKind: types.Text,
}

func (r *reader) describe() (fields []format.Field) {
	statistics := r.footer.all(footerStatistics)
	for _, c := range r.fields {
		field := format.Field{Column: schema.Column{Name: c.name, Type: c.sqlType}}
		if c.id < len(statistics) && c.children == nil && r.writerVersion != originalWriter {
			counts := parse(statistics[c.id].data)
			field.OnlyNulls = counts.all(statisticsValues) != nil && counts.number(statisticsValues) == 0 && counts.number(statisticsHasNull) != 0
		}
		fields = append(fields, field)
	}
	return fields
}

// Fields implements format.Describer.
func (Format) Fields(f *format.File) ([]format.Field, error) {
	return format.ReadFooter(Format{}, f).Fields(), nil
}

// Read implements format.Format.
func (Format) Read(f *format.File, q *format.Request) (vector.Stream, error) {
	return format.ReadColumnar(Format{}, f, q)
}

func (r *reader) Open(lasting *vector.Arena, f *format.File, group int) func(int, *plan.StoredField) format.ColumnReader {
	s := r.openStripe(lasting, f, group)
	return func(field int, _ *plan.StoredField) format.ColumnReader {
		return format.ColumnReader{Decode: s.decoder(r.fields[field])}
	}
}

func (r *reader) Extents(a *vector.Arena, f *format.File, group int, fields []int) (extents []format.Extent) {
	for key, extent := range r.openStripe(a, f, group).spans {
		holds := func(field int) bool { return r.fields[field].holds(int(key.column)) }
		if key.kind <= secondaryStream && slices.ContainsFunc(fields, holds) {
			extents = append(extents, extent)
		}
	}
	return extents
}

// holds reports whether a column, or one within it, has an ID.
func (c *column) holds(id int) bool {
	return c.id == id || slices.ContainsFunc(c.children, func(child *column) bool { return child.holds(id) })
}

// Pages returns nil: the row index is not used.
func (*reader) Pages(*vector.Arena, *format.File, int, int) []format.PageRange { return nil }

func (r *reader) Range(group, position int) (format.Range, bool) {
	field := r.fields[position]
	if group >= len(r.statistics) {
		return format.Range{}, false
	}
	columns := parse(r.statistics[group].data).all(stripeStatisticsColumns)
	if field.id >= len(columns) {
		return format.Range{}, false
	}
	m := parse(parse(columns[field.id].data).last(extremesField(field.kind)).data)
	values := format.Range{Min: unzigzag(m.number(extremesMin)), Max: unzigzag(m.number(extremesMax))}
	isJulian := field.kind == dateKind && values.Min < format.FirstGregorianDay
	return values, m.all(extremesMin) != nil && m.all(extremesMax) != nil && !isJulian
}
