package postgres

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/compute"
	"mppd/internal/control/statement"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/external/delimited"
	"mppd/internal/external/pgcopy"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// CopyIn implements statement.Client.
func (r *reply) CopyIn(columns int, isBinary bool) (io.Reader, error) {
	overall, each := copyFormats(columns, isBinary)
	r.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{transport: r.transport}, r.flush()
}

// BulkLoad implements statement.Client.
func (*reply) BulkLoad(string, []schema.Column) (vector.Stream, error) {
	return nil, sqlerr.Unsupported("INSERT BULK over PostgreSQL's protocol").Hint("Use COPY FROM STDIN.")
}

func copyFormats(columns int, isBinary bool) (overall byte, each []uint16) {
	if isBinary {
		overall = byte(pgtype.Binary)
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// copyReader reads the CopyData messages of a client as one stream.
type copyReader struct {
	*transport
	rest []byte
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		message, err := r.receive()
		switch m := message.(type) {
		case *pgproto3.CopyData:
			r.rest = m.Data
		case *pgproto3.CopyDone:
			return 0, io.EOF
		case *pgproto3.CopyFail:
			return 0, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", m.Message)
		case *pgproto3.Flush, *pgproto3.Sync: // a driver sends these without knowing that the statement is COPY
		default:
			// Not err itself: a lost connection must not look like the end of the data.
			if err == nil {
				return 0, sqlerr.New(sqlerr.ProtocolViolation, "unexpected message during COPY")
			}
			return 0, sqlerr.New(sqlerr.ConnectionFailure, "the connection was lost during COPY")
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// CopyOut implements statement.Client.
func (r *reply) CopyOut(fields []plan.Field, format statement.CopyFormat) (compute.Output, error) {
	r.copying, r.inResult = true, true
	overall, each := copyFormats(len(fields), format.Binary)
	r.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	if format.Parquet {
		return fileCopyWriter{r.transport}, nil
	}
	if format.Binary {
		r.copyEnd = pgcopy.Header + pgcopy.Trailer
		return binaryCopyWriter{r, fields}, nil
	}
	w := copyWriter{r.transport, fields, delimited.NewWriter(format.Format), r.zone()}
	if format.Header {
		names := make([]*vector.Vector, len(fields))
		for i, f := range fields {
			names[i] = vector.Repeat(nil, types.Text, types.Value{Bytes: f.Name}, 1)
		}
		r.send(&pgproto3.CopyData{Data: w.lines.AppendRow(nil, names, 0)})
	}
	return w, nil
}

// A copyWriter sends a CopyData message for each row.
type copyWriter struct {
	*transport
	fields []plan.Field
	lines  *delimited.Writer
	zone   *time.Location
}

func (w copyWriter) Encode(a *vector.Arena, b *vector.Batch) []byte {
	columns, size := encodeColumns(a, b, w.fields, nil, w.zone)
	data := vector.Make[byte](a, size+size/8+b.Len*(headerSize+3*len(columns)))[:0]
	for row := range b.Len {
		start := len(data)
		data = w.lines.AppendRow(append(data, make([]byte, headerSize)...), columns, row)
		frame(data, start, 'd')
	}
	return data
}

func (w copyWriter) Deliver(_ *vector.Arena, _ *vector.Batch, data []byte) error {
	return w.sendEncoded(data)
}

// A fileCopyWriter sends a CopyData message for each piece of a file.
type fileCopyWriter struct{ *transport }

func (fileCopyWriter) Encode(*vector.Arena, *vector.Batch) []byte { return nil }

func (w fileCopyWriter) Deliver(_ *vector.Arena, _ *vector.Batch, piece []byte) error {
	message := append(make([]byte, headerSize, headerSize+len(piece)), piece...)
	frame(message, 0, 'd')
	return w.sendEncoded(message)
}

// A binaryCopyWriter sends a CopyData message for each row. As clients expect, the header shares the first.
type binaryCopyWriter struct {
	*reply
	fields []plan.Field
}

func (w binaryCopyWriter) Encode(a *vector.Arena, b *vector.Batch) []byte {
	return encodeRows(a, b, w.fields, formats{pgtype.Binary}, nil, 'd')
}

func (w binaryCopyWriter) Deliver(_ *vector.Arena, b *vector.Batch, data []byte) error {
	if b.Len > 0 && w.copyEnd != pgcopy.Trailer {
		end := 1 + binary.BigEndian.Uint32(data[1:])
		w.send(&pgproto3.CopyData{Data: append([]byte(pgcopy.Header), data[headerSize:end]...)})
		data, w.copyEnd = data[end:], pgcopy.Trailer
	}
	return w.sendEncoded(data)
}
