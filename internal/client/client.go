// Package client runs scripts over a connection, for mppd sql and for a server's first start.
//
// It reads the protocol's messages itself, because a batch may mix results,
// notices and COPY in any order, and none of them is held in memory.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"mppd/internal/client/render"
	"mppd/internal/client/script"
)

const (
	chunkSize  = 64 << 10 // of output, and of COPY's input
	cancelTime = 5 * time.Second
)

// Client sends batches to a server and prints what comes back.
type Client struct {
	Conn   *pgconn.PgConn
	Format render.Format
	// Results takes rows, and Messages takes notices.
	Results, Messages io.Writer
	// CopyInput is the input of COPY FROM STDIN. It may be nil.
	CopyInput io.Reader
	// Progress may be nil.
	Progress *Progress
	// Failures counts the batches that failed without ending the run.
	Failures int

	out      bytes.Buffer
	inResult bool
	copying  bool // the output is data, which a command tag would spoil
}

// Error is the server's refusal of a batch. The connection is still good.
type Error struct {
	Place script.Place
	*pgconn.PgError
}

// Error gives one line, in the form that editors follow.
func (e *Error) Error() string {
	text := fmt.Sprintf("%s: %s %s: %s", e.Place, strings.ToLower(e.Severity), e.Code, e.Message)
	for _, more := range []string{e.Where, e.Detail, e.Hint} {
		if more != "" {
			text = strings.TrimSuffix(text, ".") + ". " + more
		}
	}
	return render.Printable(strings.ReplaceAll(text, "\n", " "))
}

// Run runs a batch. The end of ctx cancels it. If the batch says to keep going, a refusal is only printed and counted.
func (c *Client) Run(ctx context.Context, batch script.Batch) error {
	err := c.run(ctx, batch)
	if _, refused := errors.AsType[*Error](err); refused && batch.KeepGoing && ctx.Err() == nil {
		c.Failures++
		_, err = fmt.Fprintln(c.Messages, err)
	}
	return err
}

func (c *Client) run(ctx context.Context, batch script.Batch) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, c.cancel)()
	defer c.Progress.start(batch.PlaceOf(1))()
	var refusal error
	for err := c.send(&pgproto3.Query{String: batch.Text}); ; {
		var message pgproto3.BackendMessage
		if err == nil {
			message, err = c.Conn.ReceiveMessage(context.WithoutCancel(ctx))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", batch.PlaceOf(1), err)
		}
		switch m := message.(type) {
		case *pgproto3.ReadyForQuery:
			return refusal
		case *pgproto3.ErrorResponse:
			refusal = &Error{batch.PlaceOf(int(m.Position)), pgconn.ErrorResponseToPgError(m)}
			if c.inResult {
				c.Format.Break(&c.out)
				c.inResult = false
			}
			err = c.endStatement("")
		default:
			err = c.handle(message)
		}
	}
}

// Finish fails if the scripts have left a transaction open, whose work goes with the connection.
func (c *Client) Finish() error {
	if c.Conn.TxStatus() != 'I' {
		return errors.New("the script ends inside a transaction, which is rolled back; end it with COMMIT or ROLLBACK")
	}
	return nil
}

func (c *Client) cancel() {
	ctx, stop := context.WithTimeout(context.Background(), cancelTime)
	defer stop()
	if err := c.Conn.CancelRequest(ctx); err != nil {
		_ = c.Conn.Conn().Close() // which ends the wait for the batch
	}
}

func (c *Client) send(message pgproto3.FrontendMessage) error {
	c.Conn.Frontend().Send(message)
	return c.Conn.Frontend().Flush()
}

func (c *Client) handle(message pgproto3.BackendMessage) error {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		c.endResult()
		c.inResult = true
		c.Format.Start(&c.out, columnsOf(m))
	case *pgproto3.DataRow:
		c.Progress.addRow()
		c.Format.Row(&c.out, m.Values)
	case *pgproto3.CopyOutResponse:
		c.copying = true
	case *pgproto3.CopyData:
		c.out.Write(m.Data)
	case *pgproto3.CopyInResponse:
		return c.copyIn()
	case *pgproto3.CommandComplete:
		c.Progress.addStatement()
		return c.endStatement(string(m.CommandTag))
	case *pgproto3.NoticeResponse:
		return c.notice(m)
	}
	if c.out.Len() < chunkSize {
		return nil
	}
	_, err := c.out.WriteTo(c.Results)
	return err
}

func (c *Client) endResult() {
	if c.inResult {
		c.Format.End(&c.out)
	}
	c.inResult = false
}

func (c *Client) endStatement(tag string) error {
	if !c.inResult && !c.copying && tag != "" {
		c.Format.Done(&c.out, tag)
	}
	c.endResult()
	c.copying = false
	_, err := c.out.WriteTo(c.Results)
	return err
}

func (c *Client) notice(m *pgproto3.NoticeResponse) error {
	text := m.Message
	if m.Severity == "WARNING" {
		text = "warning: " + text
	}
	_, err := fmt.Fprintln(c.Messages, render.Printable(text))
	return err
}

func (c *Client) copyIn() error {
	if c.CopyInput == nil {
		return c.send(&pgproto3.CopyFail{Message: "COPY FROM STDIN needs data on standard input, and the script elsewhere"})
	}
	chunk := make([]byte, chunkSize)
	for {
		n, readErr := c.CopyInput.Read(chunk)
		if err := c.send(&pgproto3.CopyData{Data: chunk[:n]}); err != nil {
			return err
		}
		if readErr == io.EOF {
			return c.send(&pgproto3.CopyDone{})
		} else if readErr != nil {
			return c.send(&pgproto3.CopyFail{Message: readErr.Error()})
		}
	}
}

func columnsOf(description *pgproto3.RowDescription) []render.Column {
	columns := make([]render.Column, len(description.Fields))
	for i, field := range description.Fields {
		columns[i].Name = string(field.Name)
		switch field.DataTypeOID {
		case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID, pgtype.NumericOID, pgtype.Float4OID, pgtype.Float8OID:
			columns[i].Kind = render.Number
		case pgtype.BoolOID:
			columns[i].Kind = render.Boolean
		case pgtype.JSONOID:
			columns[i].Kind = render.Document
		}
	}
	return columns
}
