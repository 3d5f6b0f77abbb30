package delimited

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/schema"
)

const (
	pieceBytes = 512 << 10
	// MaxRowBytes limits one row. It also stops an unclosed quote from swallowing a whole file.
	MaxRowBytes = 128 << 20
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Reader is a dms.Stream of the rows in some text.
//
// Lines may end in LF, CRLF or CR. A byte-order mark is skipped, and so are
// empty lines, unless rows have only one column.
type Reader struct {
	format  Format
	columns []schema.Column
	name    string // of what is being loaded, for errors
	source  io.Reader

	rest     []byte // read, but not yet in a piece
	newline  byte
	lines    int
	ended    bool
	previous *piece
}

// NewReader returns a reader of rows with the given columns.
func NewReader(source io.Reader, format Format, name string, columns []schema.Column) *Reader {
	return &Reader{format: format, columns: columns, name: name, source: source}
}

// Next implements dms.Stream.
func (r *Reader) Next() (dms.Piece, error) {
	if r.ended {
		return nil, nil
	}
	buffer, _ := buffers.Get().(*[]byte)
	first := r.previous == nil
	text, end, err := r.fill(append((*buffer)[:0], r.rest...))
	if *buffer = text; err != nil {
		r.ended = true
		return nil, err
	}
	r.rest, text = append(r.rest[:0], text[end:]...), text[:end]
	if first {
		text = bytes.TrimPrefix(text, []byte("\ufeff"))
	}
	p := &piece{
		format: r.format, columns: r.columns, name: r.name, newline: r.newline,
		text: text, line: r.lines + 1, atHeader: first && r.format.Header, done: make(chan struct{}),
	}
	before := r.previous
	r.previous, r.lines = p, r.lines+bytes.Count(text, []byte{r.newline})
	return func(scratch *vector.Arena, emit func(*vector.Batch) error) error {
		defer close(p.done)
		defer buffers.Put(buffer)
		// Whichever worker is quicker, the error to report is the first in the input.
		if p.err = p.read(scratch, emit); p.err != nil && before != nil {
			if <-before.done; before.err != nil {
				p.err = before.err
			}
		}
		return p.err
	}, nil
}

// fill reads on until text holds some whole rows, and returns where the last one ends.
func (r *Reader) fill(text []byte) (_ []byte, end int, err error) {
	for end == 0 {
		if len(text) > MaxRowBytes {
			return text, 0, sqlerr.New(sqlerr.LimitExceeded, "a row is longer than %d MiB", MaxRowBytes>>20).
				Hint("A quote may be left open.").Where("COPY %s, line %d", r.name, r.lines+1)
		}
		want := max(pieceBytes, len(text))
		text = slices.Grow(text, want+1)
		n, err := io.ReadFull(r.source, text[len(text):][:want])
		text, r.ended = text[:len(text)+n], errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !r.ended {
			return text, 0, err
		}
		if r.previous == nil {
			if err := r.inspect(text); err != nil {
				return text, 0, err
			}
		}
		if r.ended {
			text = r.finished(text)
			return text, len(text), nil
		}
		end = r.lastBreak(text[:len(text)-1]) // the last line stays, in case it is the end marker
	}
	return text, end, nil
}

// inspect learns from the start of the input how its lines end.
func (r *Reader) inspect(text []byte) error {
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return sqlerr.New(sqlerr.InvalidEncoding, "the input is UTF-16 text").Hint("Save it as UTF-8.").Where("COPY %s, line 1", r.name)
	}
	if r.newline = '\n'; bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text[:max(len(text)-1, 0)], '\r') >= 0 {
		r.newline = '\r'
	}
	return nil
}

// finished ends the last line, and drops the \. with which psql marks the end of inline data.
func (r *Reader) finished(text []byte) []byte {
	if len(text) > 0 && text[len(text)-1] != r.newline {
		text = append(text, r.newline)
	}
	start := bytes.LastIndexByte(text[:max(len(text)-1, 0)], r.newline) + 1
	if string(bytes.TrimRight(text[start:], "\r\n")) == `\.` {
		return text[:start]
	}
	return text
}

// lastBreak returns the offset after the last line end that is neither quoted nor escaped, or zero.
func (r *Reader) lastBreak(text []byte) (end int) {
	f := r.format
	if f.CSV && f.Escape != f.Quote {
		for i, quoted := 0, false; i < len(text); i++ {
			switch c := text[i]; {
			case c == f.Escape && quoted:
				i++
			case c == f.Quote:
				quoted = !quoted
			case c == r.newline && !quoted:
				end = i + 1
			}
		}
		return end
	}
	special := []byte{f.special()}
	for odd := bytes.Count(text, special); ; {
		at := bytes.LastIndexByte(text, r.newline)
		if at < 0 {
			return 0
		}
		if odd, text = odd-bytes.Count(text[at:], special), text[:at]; !f.CSV {
			odd = len(text) - len(bytes.TrimRight(text, `\`))
		}
		if odd%2 == 0 {
			return at + 1
		}
	}
}
