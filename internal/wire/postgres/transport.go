package postgres

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgproto3/v2"

	"mppd/internal/data/sqlerr"
	"mppd/internal/wire/server"
)

// flushAt is how much output may wait for more.
const flushAt = 32 << 10

// transport is a socket, read and written a message at a time.
type transport struct {
	socket net.Conn
	// encrypted, once set, is what is read and written. Deadlines and closing stay with the socket.
	encrypted *tls.Conn
	input     *bufio.Reader
	backend   *pgproto3.Backend
	limit     int
	output    []byte
	// broken is the first failure to read or write. After it the connection can only be closed.
	broken, readFailure error
}

func newTransport(socket net.Conn) *transport {
	t := &transport{socket: socket, input: bufio.NewReaderSize(socket, 68<<10), limit: server.MaxLoginMessage}
	t.backend = pgproto3.NewBackend(t, io.Discard)
	return t
}

// Next implements pgproto3.ChunkReader, with a limit. The bytes are valid until the next call.
func (t *transport) Next(n int) (data []byte, err error) {
	defer func() { t.readFailure = err }()
	if n < 0 || n > t.limit {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "a message is longer than %d bytes", t.limit)
	}
	if n <= t.input.Size() {
		if data, err = t.input.Peek(n); err == nil {
			_, err = t.input.Discard(n)
		}
		return data, err
	}
	for len(data) < n && err == nil { // memory grows with what has come, not with what was promised
		step := min(max(len(data), t.input.Size()), n-len(data))
		data = slices.Grow(data, step)[:len(data)+step]
		_, err = io.ReadFull(t.input, data[len(data)-step:])
	}
	return data, err
}

func (t *transport) receive() (pgproto3.FrontendMessage, error) {
	return t.receiveBy(t.backend.Receive)
}

func (t *transport) receiveBy(read func() (pgproto3.FrontendMessage, error)) (message pgproto3.FrontendMessage, err error) {
	defer func() {
		// The library's decoders trust the lengths inside a message.
		if recover() != nil || err != nil && t.readFailure == nil {
			err = sqlerr.New(sqlerr.ProtocolViolation, "a message is malformed, or is not of protocol 3.0")
		}
		if err != nil {
			t.broken = err
		}
	}()
	if t.broken != nil {
		t.readFailure = t.broken
		return nil, t.broken
	}
	return read()
}

// send queues a message.
func (t *transport) send(message pgproto3.BackendMessage) {
	output, err := message.Encode(t.output)
	if err != nil {
		t.broken = err
		return
	}
	t.output = output
	if len(output) >= flushAt {
		_ = t.flush() // broken remembers
	}
}

// sendEncoded queues whole messages.
func (t *transport) sendEncoded(data []byte) error {
	if len(t.output)+len(data) < flushAt {
		t.output = append(t.output, data...)
		return t.broken
	}
	if err := t.flush(); err != nil {
		return err
	}
	return t.write(data)
}

func (t *transport) flush() error {
	data := t.output
	t.output = t.output[:0]
	if len(data) == 0 {
		return t.broken
	}
	return t.write(data)
}

func (t *transport) write(data []byte) error {
	var to io.Writer = t.socket
	if t.encrypted != nil {
		to = t.encrypted
	}
	_, err := to.Write(data)
	if t.broken == nil {
		t.broken = err
	}
	return t.broken
}
