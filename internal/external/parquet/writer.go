package parquet

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	tree "github.com/apache/arrow-go/v18/parquet/schema"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/schema"
)

// A row group ends at either of these sizes. It is held in memory until then.
const (
	groupRows  = 1 << 18
	groupBytes = 64 << 20
)

var compressions = map[schema.Codec]compress.Compression{schema.Snappy: compress.Codecs.Snappy, schema.Gzip: compress.Codecs.Gzip}

// Extension implements format.Format.
func (Format) Extension(schema.FileFormat) string { return ".parquet" }

type writer struct {
	format.Layout
	file        *file.Writer
	group       file.BufferedRowGroupWriter
	rows, bytes int // in the group

	byteArrays []parquet.ByteArray
	fixed      []parquet.FixedLenByteArray
}

// NewWriter implements format.Format.
func (Format) NewWriter(out io.Writer, layout format.Layout) (format.Writer, error) {
	var fields tree.FieldList
	for i, c := range layout.Columns {
		id := int32(-1)
		if layout.HasFieldIDs {
			id = int32(i + 1)
		}
		logical, physical, length := storage(c.Type, layout.FineTimes)
		field, err := tree.NewPrimitiveNodeLogical(c.Name, parquet.Repetitions.Optional, logical, physical, length, id)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	root, err := tree.NewGroupNode("schema", parquet.Repetitions.Required, fields, -1)
	if err != nil {
		return nil, err
	}
	properties := parquet.NewWriterProperties(parquet.WithCompression(compressions[layout.Format.Codec]))
	f, err := file.NewParquetWriterWithError(out, root, file.WithWriterProps(properties))
	return &writer{Layout: layout, file: f}, err
}

// storage chooses how to store a type so that every value reads back. The length is -1 where it is not fixed.
func storage(t types.Type, fineTimes bool) (tree.LogicalType, parquet.Type, int) {
	physical, none := parquet.Types, tree.NoLogicalType{}
	switch {
	case t.Kind == types.KindBit:
		return none, physical.Boolean, -1
	case t.Kind == types.KindTinyInt:
		return tree.NewIntLogicalType(8, false), physical.Int32, -1
	case t.Kind == types.KindSmallInt:
		return tree.NewIntLogicalType(16, true), physical.Int32, -1
	case t.Kind == types.KindInt:
		return none, physical.Int32, -1
	case t.Kind == types.KindBigInt:
		return none, physical.Int64, -1
	case t.IsExact():
		return decimalStorage(t)
	case t.Kind == types.KindReal:
		return none, physical.Float, -1
	case t.Kind == types.KindFloat:
		return none, physical.Double, -1
	case t.Kind == types.KindDate:
		return tree.DateLogicalType{}, physical.Int32, -1
	case t.Kind == types.KindTime && fineTimes:
		return tree.NewTimeLogicalType(false, tree.TimeUnitNanos), physical.Int64, -1
	case t.Kind == types.KindTime:
		return tree.NewTimeLogicalType(false, tree.TimeUnitMicros), physical.Int64, -1
	case t.IsTimestamp() && t.Scale == 7 && fineTimes: // 64 bits of nanoseconds reach only from 1677 to 2262
		return none, physical.Int96, -1
	case t.IsTimestamp():
		return tree.NewTimestampLogicalTypeForce(false, tree.TimeUnitMicros), physical.Int64, -1
	case t.Kind == types.KindUUID:
		return tree.UUIDLogicalType{}, physical.FixedLenByteArray, 16
	case t.IsBinary():
		return none, physical.ByteArray, -1
	}
	return tree.StringLogicalType{}, physical.ByteArray, -1 // datetimeoffset too, as no Parquet type keeps an offset
}

func decimalStorage(t types.Type) (tree.LogicalType, parquet.Type, int) {
	logical := tree.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale))
	switch {
	case t.Precision <= 9:
		return logical, parquet.Types.Int32, -1
	case t.Precision <= 18:
		return logical, parquet.Types.Int64, -1
	default:
		return logical, parquet.Types.FixedLenByteArray, 16
	}
}

func (w *writer) Write(a *vector.Arena, columns []*vector.Vector) (err error) {
	if w.group == nil {
		if w.group, err = w.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	for i, v := range columns {
		column, err := w.group.Column(i)
		if err != nil {
			return err
		}
		levels := vector.Make[int16](a, v.Len)
		for row := range levels {
			levels[row] = 1
			if v.IsNull(row) {
				levels[row] = 0
			}
		}
		if err := w.writeColumn(a, column, format.Present(a, v), w.Columns[i].Type, levels); err != nil {
			return err
		}
		w.bytes += 8 * v.Len
	}
	w.rows += columns[0].Len
	if w.rows >= groupRows || w.bytes >= groupBytes {
		err = w.group.Close()
		w.group, w.rows, w.bytes = nil, 0, 0
	}
	return err
}

// writeColumn writes the values of a vector that has no NULLs.
func (w *writer) writeColumn(a *vector.Arena, column file.ColumnChunkWriter, v *vector.Vector, t types.Type, levels []int16) (err error) {
	switch column := column.(type) {
	case *file.BooleanColumnChunkWriter:
		_, err = column.WriteBatch(each(a, v.Len, func(i int) bool { return v.Ints[i] != 0 }), levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = column.WriteBatch(each(a, v.Len, func(i int) int32 { return int32(v.Wide(i).Int64()) }), levels, nil)
	case *file.Int64ColumnChunkWriter:
		var values []int64
		if values, err = w.longs(a, v, t); err == nil {
			_, err = column.WriteBatch(values, levels, nil)
		}
	case *file.Int96ColumnChunkWriter:
		_, err = column.WriteBatch(each(a, v.Len, func(i int) parquet.Int96 { return int96(v.Ints[i]) }), levels, nil)
	case *file.Float32ColumnChunkWriter:
		_, err = column.WriteBatch(each(a, v.Len, func(i int) float32 { return float32(v.Floats()[i]) }), levels, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = column.WriteBatch(v.Floats(), levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		if !t.IsBinary() {
			v = format.Print(a, v, t)
		}
		w.byteArrays = rowsOf(w.byteArrays[:0], v, &w.bytes)
		_, err = column.WriteBatch(w.byteArrays, levels, nil)
	case *file.FixedLenByteArrayColumnChunkWriter:
		stored := convert.Print(a, v, func(dst []byte, i int) []byte {
			if t.Kind == types.KindUUID {
				return convert.AppendUUID(dst, v.Bytes(i))
			}
			return format.AppendBigEndian(dst, v.Wide(i))
		})
		w.fixed = rowsOf(w.fixed[:0], stored, &w.bytes)
		_, err = column.WriteBatch(w.fixed, levels, nil)
	}
	return err
}

func (w *writer) longs(a *vector.Arena, v *vector.Vector, t types.Type) (values []int64, err error) {
	switch {
	case !t.IsTemporal():
		return each(a, v.Len, func(i int) int64 { return v.Wide(i).Int64() }), nil
	case t.Kind == types.KindTime && w.FineTimes:
		return each(a, v.Len, func(i int) int64 { return v.Ints[i] * format.NanosPerTick }), nil
	}
	values = each(a, v.Len, func(i int) int64 {
		if v.Ints[i]%calendar.Microsecond != 0 {
			err = format.ErrFineTimes
		}
		return v.Ints[i] / calendar.Microsecond
	})
	return values, err
}

func int96(ticks int64) (x parquet.Int96) {
	days, clock := calendar.Split(ticks)
	binary.LittleEndian.PutUint64(x[:], uint64(clock*format.NanosPerTick))
	binary.LittleEndian.PutUint32(x[8:], uint32(days+julianDay1970))
	return x
}

func each[T any](a *vector.Arena, n int, value func(i int) T) []T {
	values := vector.Make[T](a, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

// rowsOf lists the rows of v, and adds their size to a count. It copies them, because Arrow's statistics hold on to some.
func rowsOf[T ~[]byte](dst []T, v *vector.Vector, count *int) []T {
	size := 0
	for i := range v.Len {
		size += len(v.Bytes(i))
	}
	data := make([]byte, 0, size)
	for i := range v.Len {
		start := len(data)
		data = append(data, v.Bytes(i)...)
		dst = append(dst, data[start:len(data):len(data)])
	}
	*count += size
	return dst
}

func (w *writer) Close() (err error) {
	if w.group != nil {
		err = w.group.Close()
	}
	return cmp.Or(err, w.file.Close())
}
