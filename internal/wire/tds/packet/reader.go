package packet

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"mppd/internal/data/sqlerr"
)

// ErrWithdrawn ends a message that the client gave up, by marking its last packet or by sending an attention.
var ErrWithdrawn = fmt.Errorf("the client withdrew its request: %w", context.Canceled)

// Reader reads one message after another.
type Reader struct {
	input *bufio.Reader
	kind  Type
	left  int // of the packet's payload
	// end is what Read returns after this packet, or nil if another follows.
	end    error
	broken error
}

// NewReader returns a reader that is between messages.
func NewReader(source io.Reader) *Reader {
	return &Reader{input: bufio.NewReaderSize(source, 64<<10), end: io.EOF}
}

// Switch goes on with another source. It fails if bytes of the old one are unread, since they would pass for the new one's.
func (r *Reader) Switch(source io.Reader) error {
	if r.input.Buffered() > 0 {
		return Malformed("data came before its turn in the handshake")
	}
	r.input.Reset(source)
	return nil
}

// Err returns the first failure to read. After it the connection can only be closed.
func (r *Reader) Err() error { return r.broken }

// HasInput reports whether some of the next message has been read already.
func (r *Reader) HasInput() bool { return r.input.Buffered() > 0 }

// Peek waits for the next packet, and returns its type.
func (r *Reader) Peek() (Type, error) {
	if r.broken != nil {
		return 0, r.broken
	}
	first, err := r.input.Peek(1)
	if err != nil {
		return 0, r.fail(err)
	}
	return Type(first[0]), nil
}

// Next starts the next message, after any rest of the last.
func (r *Reader) Next() (_ Type, _ Status, err error) {
	if err := r.Skip(); err != nil {
		return 0, 0, err
	}
	r.kind, err = r.Peek()
	if err != nil {
		return 0, 0, err
	}
	status, err := r.nextPacket()
	return r.kind, status, err
}

// Skip discards the rest of the message.
func (r *Reader) Skip() error {
	if r.left > 0 || r.end == nil {
		_, _ = io.Copy(io.Discard, r) // broken remembers a failure that matters
	}
	return r.broken
}

func (r *Reader) nextPacket() (Status, error) {
	header, err := r.input.Peek(HeaderSize)
	if err != nil {
		return 0, r.fail(err)
	}
	kind, status, size := Type(header[0]), Status(header[1]), int(binary.BigEndian.Uint16(header[2:]))
	switch {
	case kind != r.kind && kind == Attention: // which stays unread, as the next message
		r.end = ErrWithdrawn
		return 0, nil
	case kind != r.kind:
		return 0, r.fail(Malformed("a packet of type %d came inside a message of type %d", kind, r.kind))
	case size < HeaderSize || size > MaxSize:
		return 0, r.fail(Malformed("a packet claims to be %d bytes long", size))
	case status&EndOfMessage == 0:
		r.end = nil
	case status&Ignore != 0:
		r.end = ErrWithdrawn
	default:
		r.end = io.EOF
	}
	r.left = size - HeaderSize
	_, err = r.input.Discard(HeaderSize)
	return status, err
}

// fail keeps a lost connection from looking like the end of a message.
func (r *Reader) fail(err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.broken = err
	return err
}

// Read reads the payload of the message, to its end.
func (r *Reader) Read(p []byte) (int, error) {
	for r.left == 0 && r.end == nil && r.broken == nil {
		_, _ = r.nextPacket() // broken remembers
	}
	switch {
	case r.broken != nil:
		return 0, r.broken
	case r.left == 0:
		return 0, r.end
	}
	n, err := r.input.Read(p[:min(len(p), r.left)])
	r.left -= n
	if err != nil {
		return n, r.fail(err)
	}
	return n, nil
}

// ReadAll returns the message, which must not be longer than limit.
func (r *Reader) ReadAll(limit int) (data []byte, err error) {
	for err == nil {
		if len(data)+r.left > limit {
			return nil, r.fail(sqlerr.New(sqlerr.ProtocolViolation, "a message is longer than %d bytes", limit))
		}
		var n int
		data = slices.Grow(data, r.left)
		n, err = r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	if errors.Is(err, io.EOF) {
		return data, nil
	}
	return nil, err
}
