package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
)

const (
	pieceBytes = 512 << 10
	// MaxRowBytes limits one row. It also stops an unclosed quote from swallowing a whole file.
	MaxRowBytes = 128 << 20

	byteOrderMark = "\ufeff"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A syntax is the rules for where fields and rows end.
type syntax interface {
	// inspect looks at the start of the input.
	inspect(text []byte) (signs, *sqlerr.Error)
	// lastBreak returns the offset after the last line end that is neither quoted nor escaped, or zero.
	lastBreak(text []byte) int
	// finished makes the last of the input end with a line end.
	finished(text []byte) []byte
	countLines(text []byte) int
	// decodeField removes the quotes or escapes of the field at p.at, in place, and moves past its terminator.
	decodeField(p *piece) field
}

// signs is what the splitting of plain fields needs to know of a syntax.
type signs struct {
	marks [4]byte // the bytes that may end a field or make it need decoding
	ends  [256]ending

	delimiter, terminator, null string
	escapes                     bool // so decoding may turn ASCII into other bytes
	keepsCharacters             bool // no terminator or quote is a part of one
}

// An ending says what a terminator ends.
type ending uint8

const (
	endOfNothing ending = iota // for a marked byte: it takes a syntax to tell
	endOfField
	endOfLine
)

// An input is what all the pieces of one text share.
type input struct {
	*format.Request
	syntax syntax
	signs
	habits
	options optionNames
	pattern calendar.Pattern

	table, file string // one of them names the input in errors
	firstLine   int    // that may hold a row
}

func (in *input) place(line int) string {
	if in.file == "" {
		return fmt.Sprintf("COPY %s, line %d", in.table, line)
	}
	return fmt.Sprintf("file %q, line %d", in.file, line)
}

// errorAt places an error that no reject limit excuses.
func (in *input) errorAt(line int, err *sqlerr.Error) *sqlerr.Error {
	if in.file == "" {
		return err.Where("%s", in.place(line))
	}
	err.Message = in.place(line) + ": " + err.Message
	return err
}

// Reader is a vector.Stream of the rows in some text.
//
// A byte-order mark is skipped, and so are empty lines, unless rows have only one column.
type Reader struct {
	input
	source     io.Reader
	header     bool
	endMarker  func(rows []byte) int // finds the line after which the input is ignored; nil for a file
	pieceBytes int

	rest     []byte // read, but not yet in a piece
	lines    int
	ended    bool
	previous *verdict
}

// Next implements vector.Stream.
func (r *Reader) Next() (vector.Morsel, error) {
	if r.ended {
		return nil, nil
	}
	buffer, _ := buffers.Get().(*[]byte)
	before := r.previous
	text, end, err := r.fill(append((*buffer)[:0], r.rest...))
	if err == nil && r.endMarker != nil {
		end, err = r.stopAtMarker(text[:end])
	}
	*buffer = text
	if err != nil {
		r.ended = true
		return nil, err
	}
	r.rest, text = append(r.rest[:0], text[end:]...), text[:end]
	if before == nil {
		r.firstLine = r.lines + 1
	}
	p := &piece{input: &r.input, text: text, line: r.lines + 1, atHeader: before == nil && r.header}
	own := &verdict{before: before, done: make(chan struct{})}
	r.previous, r.lines = own, r.lines+r.syntax.countLines(text)
	return func(scratch *vector.Arena, emit func(*vector.Batch) error) error {
		defer close(own.done)
		defer buffers.Put(buffer)
		own.err = p.read(scratch, emit)
		return own.firstError()
	}, nil
}

// stopAtMarker returns where the data in some whole rows ends. Past a marker it reads on, since the client may yet fail the COPY.
func (r *Reader) stopAtMarker(rows []byte) (end int, err error) {
	end = r.endMarker(rows)
	if end < len(rows) && !r.ended {
		r.ended = true
		_, err = io.Copy(io.Discard, r.source)
	}
	return end, err
}

// A verdict is how the reading of one piece ended.
type verdict struct {
	before *verdict
	done   chan struct{}
	err    error
}

// firstError waits, if the piece failed, for all those before it. Whichever
// worker is quicker, the error to report is the first in the input.
func (v *verdict) firstError() error {
	first := v.err
	for earlier := v.before; first != nil && earlier != nil; earlier = earlier.before {
		<-earlier.done
		if earlier.err != nil {
			first = earlier.err
		}
	}
	return first
}

// fill reads on until text holds some whole rows, and returns where the last one ends.
func (r *Reader) fill(text []byte) (_ []byte, end int, err error) {
	for atStart := r.previous == nil; end == 0; atStart = false {
		if len(text) > MaxRowBytes {
			if err := r.checkTerminator(text); err != nil {
				return text, 0, err
			}
			tooLong := sqlerr.New(sqlerr.LimitExceeded, "a row is longer than %d MiB", MaxRowBytes>>20)
			return text, 0, r.errorAt(r.lines+1, tooLong.Hint("A quote may be left open."))
		}
		if text, err = r.readMore(text); err != nil {
			return text, 0, err
		}
		if atStart && bytes.HasPrefix(text, []byte(byteOrderMark)) {
			text = slices.Delete(text, 0, len(byteOrderMark))
		}
		if r.previous == nil {
			var fault *sqlerr.Error
			if r.signs, fault = r.syntax.inspect(text); fault != nil {
				return text, 0, r.errorAt(r.lines+1, fault)
			}
		}
		if r.ended {
			if err := r.checkTerminator(text); err != nil {
				return text, 0, err
			}
			text = r.syntax.finished(text)
			return text, len(text), nil
		}
		end = r.syntax.lastBreak(text[:len(text)-1]) // the last line stays, in case it ends the input
	}
	return text, end, nil
}

// checkTerminator keeps all the lines of a file from being read as one row.
func (r *Reader) checkTerminator(text []byte) error {
	if s, isFile := r.syntax.(*fileSyntax); isFile && r.previous == nil && s.lacksTerminator(text) {
		return r.missingTerminator(s)
	}
	return nil
}

// readMore is not io.ReadFull, after which a source that was cut short looks like one that ended.
func (r *Reader) readMore(text []byte) ([]byte, error) {
	full := len(text) + max(r.pieceBytes, len(text))
	text = slices.Grow(text, full-len(text)+1)
	for len(text) < full && !r.ended {
		n, err := r.source.Read(text[len(text):full])
		text, r.ended = text[:len(text)+n], errors.Is(err, io.EOF)
		if err != nil && !r.ended {
			return text, err
		}
	}
	return text, nil
}

func hasUTF16Mark(text []byte) bool {
	return bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff"))
}
