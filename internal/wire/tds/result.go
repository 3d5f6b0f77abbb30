package tds

import (
	"slices"
	"sync/atomic"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/wire/tds/datatype"
	"mppd/internal/wire/tds/packet"
)

// heldBytes is the size up to which a result with text is kept whole, so that its values can be looked at before its types are sent.
const heldBytes = 1 << 20

// A result sends the columns and rows of one statement. It implements compute.Output.
type result struct {
	reply  *reply
	fields []plan.Field
	// held has the rows so far, until the columns are sent. See datatype.Peer.Describe.
	held    *vector.Table
	columns atomic.Pointer[[]datatype.Column]
	failure atomic.Pointer[sqlerr.Error]
}

// Rows implements statement.Client.
func (r *reply) Rows(fields []plan.Field) (compute.Output, error) {
	r.result = &result{reply: r, fields: fields}
	if columns := expr.ColumnTypes(plan.FieldColumns(fields)); slices.ContainsFunc(columns, datatype.DependsOnValues) {
		r.result.held = vector.NewTable(nil, columns, vector.Capacity{})
	} else {
		r.result.sendColumns(nil)
	}
	return r.result, nil
}

// endResult sends any rows that are held, and reports whether a result was open.
func (r *reply) endResult() bool {
	open := r.result
	r.result = nil
	if open != nil && open.held != nil {
		_ = open.release(true) // its types are chosen to fit, and the writer remembers a failure
	}
	return open != nil
}

// sendColumns is given all the rows, or nil if more may come.
func (s *result) sendColumns(all []*vector.Vector) {
	peer := s.reply.peer
	peer.TextSize = s.reply.session.Settings().TextSize
	columns := make([]datatype.Column, len(s.fields))
	token := order.AppendUint16(append(make([]byte, 0, 32*len(columns)), columnsToken), uint16(len(columns)))
	for i, f := range s.fields {
		var values *vector.Vector
		if all != nil {
			values = all[i]
		}
		columns[i] = peer.Describe(f.Column.Type, values)
		token = appendColumnHead(token, peer.Version, columnFlags(f))
		token = packet.AppendName(peer.Append(token, columns[i].Info, datatype.InRow), f.Name)
	}
	s.reply.send(token)
	s.columns.Store(&columns)
}

func columnFlags(f plan.Field) (flags uint16) {
	if !f.NotNull {
		flags |= nullableFlag
	}
	switch {
	case f.Identity:
		flags |= identityFlag
	case f.Table != 0:
		flags |= writableFlag
	}
	return flags
}

// release sends the columns, and the rows that are held.
func (s *result) release(isWhole bool) error {
	rows, values := s.held.Len, make([]*vector.Vector, len(s.fields))
	for i, column := range s.held.Columns {
		values[i] = column.Vector()
	}
	s.held = nil
	if isWhole {
		s.sendColumns(values)
	} else {
		s.sendColumns(nil)
	}
	return s.send(s.encode(nil, rows, values))
}

// Encode implements compute.Output. It returns nil until the columns are known.
func (s *result) Encode(a *vector.Arena, b *vector.Batch) []byte {
	if s.columns.Load() == nil {
		return nil
	}
	values := make([]*vector.Vector, len(s.fields))
	for i := range values {
		values[i] = b.Fetch(a, i)
	}
	return s.encode(a, b.Len, values)
}

// encode leaves any failure for send to return.
func (s *result) encode(a *vector.Arena, rows int, values []*vector.Vector) []byte {
	if rows == 0 {
		return nil
	}
	columns, cells := *s.columns.Load(), make([]*vector.Vector, 1+len(values))
	cells[0] = vector.NewSpans(a, &rowTokens, rows)
	clear(cells[0].Starts)
	kernel.Fill(cells[0].Ends, 1)
	for i, v := range values {
		var err error
		cells[1+i], err = columns[i].Encode(a, v)
		if err != nil {
			s.failure.Store(sqlerr.From(err).Where("column %q", s.fields[i].Name))
			return nil
		}
	}
	return vector.Concat(a, cells).Data
}

// rowTokens is the text of a vector whose every row is the token. It is longer, because long moves are the quickest.
var rowTokens = vector.Vector{Data: append([]byte{rowToken}, make([]byte, 63)...)}

// Deliver implements compute.Output.
func (s *result) Deliver(a *vector.Arena, b *vector.Batch, encoded []byte) error {
	if s.held != nil {
		s.held.Append(a, b)
		if s.held.Size() <= heldBytes {
			return nil
		}
		return s.release(false)
	}
	if encoded == nil {
		encoded = s.Encode(a, b)
	}
	return s.send(encoded)
}

func (s *result) send(encoded []byte) error {
	if failure := s.failure.Load(); failure != nil {
		return failure
	}
	s.reply.send(encoded)
	return s.reply.out.Err()
}
