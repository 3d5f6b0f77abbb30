package postgres

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/compute"
	"mppd/internal/control/statement"
	"mppd/internal/data/convert"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/plan"
)

// A reply is the statement.Client of one statement.
type reply struct {
	*conn
	// portal is set in the extended protocol. There a result has been described before, and is completed by the portal.
	portal *portal
	tags
	completed bool
	copying   bool
	copyEnd   string // what binary COPY has yet to send, after the rows
}

// formats is the format of each of some values, as Bind gives it: none for all text, or one for all.
type formats []pgtype.Format

func (f formats) of(i int) pgtype.Format {
	if len(f) == 0 {
		return pgtype.Text
	}
	return f[min(i, len(f)-1)]
}

func rowDescription(fields []plan.Field, sent formats) pgproto3.BackendMessage {
	if fields == nil {
		return &pgproto3.NoData{}
	}
	d := &pgproto3.RowDescription{Fields: make([]pgproto3.FieldDescription, len(fields))}
	for i, f := range fields {
		t := pgtype.Of(f.Column.Type)
		d.Fields[i] = pgproto3.FieldDescription{
			Name: []byte(f.Name), DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: pgtype.Modifier(f.Column.Type), Format: sent.of(i),
		}
		if f.Table != 0 {
			d.Fields[i].TableOID, d.Fields[i].TableAttributeNumber = f.Table.OID(), uint16(f.Position+1)
		}
	}
	return d
}

// Rows implements statement.Client.
func (r *reply) Rows(fields []plan.Field) (compute.Output, error) {
	r.inResult = true
	if r.portal == nil {
		r.send(rowDescription(fields, nil))
		return rowWriter{fields, nil, r.zone(), func(data []byte, _ int) error { return r.sendEncoded(data) }}, nil
	}
	if r.results > 0 {
		return nil, errSecondResult()
	}
	r.portal.describeLate(fields)
	sameType := func(a, b plan.Field) bool { return pgtype.Of(a.Column.Type) == pgtype.Of(b.Column.Type) }
	if !slices.EqualFunc(fields, r.portal.Fields, sameType) {
		err := sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
		err.Routine = "RevalidateCachedQuery" // on which drivers prepare the statement again
		return nil, err
	}
	return rowWriter{fields, r.portal.formats, r.zone(), r.portal.deliver}, nil
}

func (c *conn) zone() *time.Location { return c.session.Settings().Zone }

// Notice implements statement.Client.
func (r *reply) Notice(severity statement.Severity, message *sqlerr.Error) {
	if severity.IsWanted(r.session.Settings()) {
		r.send((*pgproto3.NoticeResponse)(response(string(severity), message, "")))
		_ = r.flush() // a long script reports its progress so; broken remembers a failure
	}
}

// Complete implements statement.Client.
func (r *reply) Complete(done statement.Completion) {
	r.completed = true
	done, isSent := r.next(done, r.session.Settings().NoCount)
	switch {
	case !isSent:
	case r.portal != nil:
		r.portal.done = done
	default:
		r.sendCompletion(done)
	}
}

func (r *reply) sendCompletion(done statement.Completion) {
	if r.copyEnd != "" {
		r.send(&pgproto3.CopyData{Data: []byte(r.copyEnd)})
		r.copyEnd = ""
	}
	if r.copying {
		r.copying = false
		r.send(&pgproto3.CopyDone{})
	}
	r.send(&pgproto3.CommandComplete{CommandTag: commandTag(done)})
}

// A rowWriter sends DataRow messages.
type rowWriter struct {
	fields  []plan.Field
	formats formats
	zone    *time.Location
	deliver func(data []byte, rows int) error
}

// encodeColumns converts a batch a column at a time, and returns the size of all its values.
func encodeColumns(a *vector.Arena, b *vector.Batch, fields []plan.Field, sent formats, zone *time.Location) (columns []*vector.Vector, size int) {
	columns = make([]*vector.Vector, len(fields))
	for i, f := range fields {
		v, t := b.Fetch(a, i), f.Column.Type
		if sent.of(i) == pgtype.Text {
			v = convert.DisplayInZone(a, v, t, zone)
		} else {
			v = pgtype.Encode(a, v, t, sent.of(i))
		}
		for row, start := range v.Starts {
			size += int(v.Ends[row] - start)
		}
		columns[i] = v
	}
	return columns, size
}

// headerSize is a message's type and length.
const headerSize = 5

// frame fills in the header of the message from start to the end of data.
func frame(data []byte, start int, kind byte) {
	data[start] = kind
	binary.BigEndian.PutUint32(data[start+1:], uint32(len(data)-start-1))
}

func (w rowWriter) Encode(a *vector.Arena, b *vector.Batch) []byte {
	return encodeRows(a, b, w.fields, w.formats, w.zone, 'D')
}

// encodeRows makes a message of a kind for each row. DataRow and binary CopyData have the same body.
func encodeRows(a *vector.Arena, b *vector.Batch, fields []plan.Field, sent formats, zone *time.Location, kind byte) []byte {
	const null = 1<<32 - 1
	columns, size := encodeColumns(a, b, fields, sent, zone)
	data := vector.Make[byte](a, size+b.Len*(headerSize+2+4*len(columns)))[:0]
	for row := range b.Len {
		start := len(data)
		data = binary.BigEndian.AppendUint16(data[:start+headerSize], uint16(len(columns)))
		for _, v := range columns {
			if v.IsNull(row) {
				data = binary.BigEndian.AppendUint32(data, null)
			} else {
				value := v.Bytes(row)
				data = append(binary.BigEndian.AppendUint32(data, uint32(len(value))), value...)
			}
		}
		frame(data, start, kind)
	}
	return data
}

func (w rowWriter) Deliver(_ *vector.Arena, b *vector.Batch, data []byte) error {
	return w.deliver(data, b.Len)
}
