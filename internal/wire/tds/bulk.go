package tds

import (
	"errors"
	"io"

	"mppd/internal/data/calendar"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
	"mppd/internal/wire/tds/datatype"
	"mppd/internal/wire/tds/packet"
)

const (
	pieceBytes  = 256 << 10
	maxRowBytes = 128 << 20
	// maxColumnBytes is more than the description of one column can take.
	maxColumnBytes = 2 << 10
)

// BulkLoad implements statement.Client. It ends the response to INSERT BULK, on which the client
// sends its rows as a result is sent. The statement's own end then answers those.
func (r *reply) BulkLoad(table string, columns []schema.Column) (vector.Stream, error) {
	if r.isCall {
		return nil, sqlerr.Unsupported("INSERT BULK in a remote call")
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	r.watcher.stop()
	if next, err := r.in.Peek(); err != nil {
		return nil, err
	} else if next == packet.Attention {
		r.isAnswered = true
		return nil, packet.ErrWithdrawn
	}
	if kind, _, err := r.in.Next(); err != nil || kind != packet.BulkLoad {
		return nil, sqlerr.New(sqlerr.BadCopyFormat, "INSERT BULK was not followed by the rows of a bulk load")
	}
	b := &bulkReader{input: r.in, table: table, columns: columns, order: r.session.Settings().DateOrder}
	return b, b.readColumns(r.peer)
}

// A bulkReader is a vector.Stream of the rows of a bulk load.
type bulkReader struct {
	input   io.Reader
	table   string
	columns []schema.Column
	infos   []datatype.Info // of the columns as the client sends them
	order   calendar.Order

	data  []byte // read, and not yet given to a worker
	rows  int    // given so far
	atEnd bool   // of the message
}

// fill reads on until there are so many bytes, or the message ends. It leaves the old bytes to the workers that have them.
func (b *bulkReader) fill(size int) error {
	if b.atEnd {
		return nil
	}
	data := make([]byte, size)
	have := copy(data, b.data)
	for have < size && !b.atEnd {
		n, err := b.input.Read(data[have:])
		have += n
		switch {
		case errors.Is(err, io.EOF):
			b.atEnd = true
		case errors.Is(err, packet.ErrWithdrawn):
			return err
		case err != nil:
			return sqlerr.New(sqlerr.ConnectionFailure, "the connection was lost during a bulk load")
		}
	}
	b.data = data[:have]
	return nil
}

func (b *bulkReader) readColumns(peer datatype.Peer) (err error) {
	defer sqlerr.Recover(&err)
	if err := b.fill(maxColumnBytes * (1 + len(b.columns))); err != nil || len(b.data) == 0 || b.data[0] == doneToken {
		return err
	}
	f := packet.Fields(b.data)
	if f.Byte() != columnsToken {
		return packet.Malformed("a bulk load does not start with its columns")
	}
	if count := int(f.Uint16()); count != len(b.columns) {
		return sqlerr.New(sqlerr.BadCopyFormat, "the bulk load has %d columns, but INSERT BULK named %d", count, len(b.columns))
	}
	for _, column := range b.columns {
		f.Bytes(len(appendColumnHead(nil, peer.Version, 0)))
		info := peer.Read(&f, datatype.InRow)
		if !types.Assignable(info.Type, column.Type) {
			return sqlerr.New(sqlerr.TypeMismatch, "column %q is %s, but the client sends %s", column.Name, column.Type, info.Type)
		}
		f.Name()
		b.infos = append(b.infos, info)
	}
	b.data = f
	return nil
}

// Next implements vector.Stream. It only finds the ends of rows: workers decode them.
func (b *bulkReader) Next() (vector.Morsel, error) {
	size, rows := b.wholeRows()
	for rows < vector.BatchRows && !b.atEnd && (rows == 0 || len(b.data) < pieceBytes/2) {
		if len(b.data) > maxRowBytes {
			return nil, b.place(sqlerr.New(sqlerr.LimitExceeded, "a row is longer than %d MiB", maxRowBytes>>20), b.rows)
		}
		if err := b.fill(min(max(pieceBytes, 2*len(b.data)), maxRowBytes+1)); err != nil {
			return nil, err
		}
		size, rows = b.wholeRows()
	}
	if rows == 0 {
		return nil, b.checkEnd()
	}
	piece, first := b.data[:size:size], b.rows
	b.data, b.rows = b.data[size:], b.rows+rows
	return func(a *vector.Arena, emit func(*vector.Batch) error) error {
		batch, err := b.decode(a, piece, rows)
		if failed, ok := errors.AsType[*convert.RowError](err); ok {
			return b.place(failed.Err, first+failed.Row)
		} else if err != nil {
			return err
		}
		return emit(batch)
	}, nil
}

// wholeRows measures those at the start of the data, up to a batch of them.
func (b *bulkReader) wholeRows() (size, rows int) {
	data := b.data
	for rows < vector.BatchRows && size < len(data) && data[size] == rowToken {
		end := size + 1
		for i := range b.infos {
			if end += b.infos[i].Measure(data[end:]); end > len(data) {
				return size, rows
			}
		}
		size, rows = end, rows+1
	}
	return size, rows
}

// checkEnd fails unless all that is left is a done, which some drivers leave out.
func (b *bulkReader) checkEnd() error {
	const longestDone = 13
	if len(b.data) == 0 || b.data[0] == doneToken && len(b.data) <= longestDone {
		return nil
	}
	return b.place(sqlerr.New(sqlerr.BadCopyFormat, "the data of the bulk load is not a whole row"), b.rows)
}

func (b *bulkReader) place(err *sqlerr.Error, row int) error {
	return err.Where("bulk load of %s, row %d", b.table, row+1)
}

func (b *bulkReader) decode(a *vector.Arena, data []byte, rows int) (*vector.Batch, error) {
	columns := make([]*vector.Vector, len(b.infos))
	for i := range columns {
		columns[i] = datatype.NewValues(a, data, rows)
	}
	at := 0
	for row := range rows {
		at++ // the token
		for i, values := range columns {
			at = b.infos[i].Cut(values, row, at)
		}
	}
	for i, column := range b.columns {
		v, err := b.infos[i].Decode(a, columns[i])
		cast := convert.Cast{From: b.infos[i].Type, To: column.Type, Mode: convert.Store, Column: column.Name, Order: b.order}
		if err == nil && !cast.IsNoOp() {
			v, err = cast.Apply(a, v)
		}
		if err != nil {
			return nil, err
		}
		columns[i] = v
	}
	return a.BatchOf(rows, columns...), nil
}
