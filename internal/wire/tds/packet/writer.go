package packet

import (
	"encoding/binary"
	"io"
)

// flushAt is how much output may wait for more.
const flushAt = 64 << 10

// Writer writes one message after another.
type Writer struct {
	To   io.Writer
	Type Type
	// Size is that of every packet but a message's last. It may change between messages.
	Size    int
	Session uint16

	// output is whole packets and then, from open, one that is being filled.
	output   []byte
	open     int
	sequence byte
	broken   error
}

// Err returns the first failure to write. After it the connection can only be closed.
func (w *Writer) Err() error { return w.broken }

// Add adds to the message. Err tells of a failure.
func (w *Writer) Add(data []byte) {
	for len(data) > 0 {
		if len(w.output)-w.open == w.Size {
			w.seal(0)
		}
		if w.open >= flushAt {
			w.send()
		}
		w.begin()
		n := min(len(data), w.open+w.Size-len(w.output))
		w.output, data = append(w.output, data[:n]...), data[n:]
	}
}

// Flush sends what has been added, and leaves the message open.
func (w *Writer) Flush() {
	if len(w.output) > w.open {
		w.seal(0)
	}
	w.send()
}

// End sends the rest of the message.
func (w *Writer) End() error {
	w.begin()
	w.seal(EndOfMessage)
	w.sequence = 0
	w.send()
	return w.broken
}

func (w *Writer) begin() {
	if len(w.output) == w.open {
		w.output = append(w.output, make([]byte, HeaderSize)...)
	}
}

func (w *Writer) seal(status Status) {
	header := w.output[w.open:]
	w.sequence++
	header[0], header[1], header[6] = byte(w.Type), byte(status), w.sequence
	binary.BigEndian.PutUint16(header[2:], uint16(len(header)))
	binary.BigEndian.PutUint16(header[4:], w.Session)
	w.open = len(w.output)
}

func (w *Writer) send() {
	if w.broken == nil && len(w.output) > 0 {
		_, w.broken = w.To.Write(w.output)
	}
	w.output, w.open = w.output[:0], 0
}
