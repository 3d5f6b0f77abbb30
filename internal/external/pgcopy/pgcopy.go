// Package pgcopy reads the binary format of PostgreSQL's COPY.
//
//	header   "PGCOPY\n\xff\r\n\0", 4 bytes of flags, then an extension after its length
//	row      the number of fields in 2 bytes, then each after its length in 4, or -1 for NULL
//	trailer  -1 in 2 bytes
package pgcopy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"mppd/internal/data/convert"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

const (
	signature = "PGCOPY\n\xff\r\n\x00"
	// Header comes before the rows.
	Header = signature + "\x00\x00\x00\x00\x00\x00\x00\x00"
	// Trailer comes after them.
	Trailer = "\xff\xff"

	pieceBytes  = 1 << 20
	maxRowBytes = 128 << 20
)

var (
	order   = binary.BigEndian
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

// Reader is a vector.Stream of the rows in the format.
type Reader struct {
	input   *bufio.Reader
	name    string // of what is being loaded, for errors
	columns []schema.Column

	rows           int
	started, ended bool
}

// NewReader returns a reader of rows with the given columns.
func NewReader(source io.Reader, name string, columns []schema.Column) *Reader {
	return &Reader{input: bufio.NewReaderSize(source, 64<<10), name: name, columns: columns}
}

func badFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFormat, format, args...)
}

// Next implements vector.Stream. It only finds the ends of rows: workers decode them.
func (r *Reader) Next() (vector.Morsel, error) {
	if r.ended {
		return nil, nil
	}
	data, _ := buffers.Get().(*bytes.Buffer)
	data.Reset()
	var err error
	if !r.started {
		r.started, err = true, r.readHeader()
	}
	first := r.rows
	for err == nil && !r.ended && r.rows-first < vector.BatchRows && data.Len() < pieceBytes {
		err = r.readRow(data)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = badFormat("the data of COPY ends in the middle of a row")
	}
	if err != nil {
		r.ended = true
		return nil, r.place(sqlerr.From(err), r.rows)
	}
	rows := r.rows - first
	return func(a *vector.Arena, emit func(*vector.Batch) error) error {
		defer buffers.Put(data)
		if rows == 0 {
			return nil
		}
		b, err := r.decode(a, data.Bytes(), first, rows)
		if err != nil {
			return err
		}
		return emit(b)
	}, nil
}

func (r *Reader) place(err *sqlerr.Error, row int) error {
	return err.Where("COPY %s, row %d", r.name, row+1)
}

func (r *Reader) readHeader() error {
	header, err := r.input.Peek(len(Header))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	// Only the low half of the flags may be ignored.
	if err != nil || !bytes.HasPrefix(header, []byte(signature+"\x00\x00")) {
		return badFormat("the data does not start as binary COPY does")
	}
	_, err = r.input.Discard(len(Header) + int(order.Uint32(header[len(signature)+4:])))
	return err
}

// readRow copies the fields of a row, with their lengths.
func (r *Reader) readRow(data *bytes.Buffer) error {
	count, err := r.input.Peek(len(Trailer))
	switch {
	case len(count) == 0 && errors.Is(err, io.EOF): // as in PostgreSQL, the trailer may be left out
		r.ended = true
		return nil
	case err != nil:
		return err
	case string(count) == Trailer:
		return r.readTrailer()
	case int(order.Uint16(count)) != len(r.columns):
		return badFormat("the row has %d fields, not %d", order.Uint16(count), len(r.columns))
	}
	buffered, _ := r.input.Peek(r.input.Buffered()) // which cannot fail
	size := RowSize(buffered)
	_, _ = r.input.Discard(len(count))
	if size > 0 {
		r.rows++
		return r.copy(data, size-len(count))
	}
	return r.readFields(data)
}

// RowSize measures the row at the start of data. It returns zero unless there is a whole and valid one.
func RowSize(data []byte) int {
	if len(data) < len(Trailer) || string(data[:len(Trailer)]) == Trailer {
		return 0
	}
	size := len(Trailer)
	for range order.Uint16(data) {
		if size+4 > len(data) {
			return 0
		}
		length := int(int32(order.Uint32(data[size:])))
		if length < -1 {
			return 0
		}
		size += 4 + max(length, 0)
	}
	if size > len(data) {
		return 0
	}
	return size
}

// readFields reads a row that goes on past the buffer.
func (r *Reader) readFields(data *bytes.Buffer) error {
	start := data.Len()
	for range r.columns {
		length, err := r.input.Peek(4)
		if err != nil {
			return err
		}
		size := int(int32(order.Uint32(length)))
		if size < -1 || data.Len()-start+size > maxRowBytes {
			return badFormat("a field's length is negative, or makes the row longer than %d MiB", maxRowBytes>>20)
		}
		if err := r.copy(data, len(length)+max(size, 0)); err != nil {
			return err
		}
	}
	r.rows++
	return nil
}

// copy takes n bytes as they come, so that memory grows with the data and not with a length that it claims.
func (r *Reader) copy(data *bytes.Buffer, n int) error {
	for n > 0 {
		part, err := r.input.Peek(min(n, r.input.Size()))
		if err != nil {
			return err
		}
		data.Write(part)
		n -= len(part)
		_, _ = r.input.Discard(len(part)) // they are buffered
	}
	return nil
}

func (r *Reader) readTrailer() error {
	r.ended = true
	switch _, err := r.input.Peek(len(Trailer) + 1); {
	case err == nil:
		return badFormat("data follows the end of the rows")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func (r *Reader) decode(a *vector.Arena, data []byte, first, rows int) (*vector.Batch, error) {
	fields := make([]*vector.Vector, len(r.columns))
	for i := range fields {
		fields[i] = vector.NewSpans(a, &vector.Vector{Data: data}, rows)
		fields[i].Nulls = vector.Make[bool](a, rows)
	}
	rest := data
	for row := range rows {
		for _, v := range fields {
			var value []byte
			value, rest, _ = pgtype.CutField(rest)
			end := len(data) - len(rest)
			v.Starts[row], v.Ends[row], v.Nulls[row] = uint32(end-len(value)), uint32(end), value == nil
		}
	}
	for i, column := range r.columns {
		fields[i].Nulls = vector.TrimNulls(fields[i].Nulls)
		var failed *convert.RowError
		if fields[i], failed = pgtype.DecodeColumn(a, fields[i], column.Type, column.Name); failed != nil {
			return nil, r.place(failed.Err, first+failed.Row)
		}
	}
	return a.BatchOf(rows, fields...), nil
}
