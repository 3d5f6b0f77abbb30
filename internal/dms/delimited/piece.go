package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/schema"
)

// A piece is some whole lines.
type piece struct {
	format  Format
	columns []schema.Column
	name    string
	newline byte

	text     []byte
	marks    kernel.Mask // where text has a delimiter, a line end or a special byte
	at, line int
	atHeader bool

	done chan struct{}
	err  error
}

// fields is the fields of some rows, as spans of the piece's text.
type fields struct {
	columns []*vector.Vector
	lines   []int
}

func (p *piece) read(a *vector.Arena, emit func(*vector.Batch) error) error {
	f := p.format
	p.marks = a.Mask(len(p.text))
	kernel.AnyByte(p.marks, p.text, [4]byte{f.Delimiter, p.newline, f.special(), f.special()})
	text := &vector.Vector{Data: p.text, ASCII: collate.IsASCII(p.text) && (f.CSV || bytes.IndexByte(p.text, '\\') < 0)}
	for mark := a.Mark(); p.at < len(p.text); a.Rewind(mark) {
		most := min(vector.BatchRows, len(p.text)-p.at)
		rows := fields{make([]*vector.Vector, len(p.columns)), vector.Make[int](a, most)[:0]}
		for i := range rows.columns {
			rows.columns[i] = vector.NewSpans(a, text, most)
			rows.columns[i].Nulls = vector.Zeroed[bool](a, most)
		}
		var malformed error
		for malformed == nil && len(rows.lines) < most && p.at < len(p.text) {
			malformed = p.splitLine(&rows)
		}
		b, err := p.convert(a, rows)
		if err = cmp.Or(err, malformed); err == nil && b.Len > 0 {
			err = emit(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nextMark returns the first marked offset from at on. The text ends with a line end, so there is one.
func (p *piece) nextMark(at int) int {
	word, w := at>>6, p.marks[at>>6]>>(at&63)<<(at&63)
	for w == 0 {
		word++
		w = p.marks[word]
	}
	return word<<6 + bits.TrailingZeros64(w)
}

// splitLine adds the next line to rows, unless it is the header or empty.
func (p *piece) splitLine(rows *fields) error {
	text, null, special := p.text, p.format.Null, p.format.special()
	row, line, lineStart, column := len(rows.lines), p.line, p.at, 0
	for last := false; !last; column++ {
		start, end := p.at, p.nextMark(p.at)
		var isNull bool
		if text[end] == special {
			var ok bool
			if end, isNull, ok = p.decodeField(); !ok {
				return p.errorAt(line, sqlerr.New(sqlerr.BadCopyFormat, "a quote or an escape is not closed"))
			}
		} else {
			if p.at = end; end > start && text[end] == '\n' && text[end-1] == '\r' {
				end--
			}
			isNull = end-start == len(null) && string(text[start:end]) == null
		}
		last = text[p.at] == p.newline
		if p.at++; column < len(rows.columns) {
			v := rows.columns[column]
			v.Starts[row], v.Ends[row], v.Nulls[row] = uint32(start), uint32(end), isNull
		}
	}
	switch p.line++; {
	case column == 1 && len(p.columns) > 1 && len(bytes.TrimSpace(text[lineStart:p.at])) == 0:
	case p.atHeader:
		p.atHeader = false
	case column != len(p.columns):
		return p.errorAt(line, p.countError(column, text[lineStart:p.at]))
	default:
		rows.lines = append(rows.lines, line)
	}
	return nil
}

func (p *piece) countError(found int, line []byte) *sqlerr.Error {
	err := sqlerr.New(sqlerr.BadCopyFormat, "the row has %d fields, but %d are expected", found, len(p.columns))
	if found < len(p.columns) {
		err = err.Detail("There is no data for column %q.", p.columns[found].Name)
	}
	for _, other := range []byte(",;|\t") {
		if other != p.format.Delimiter && bytes.Count(line, []byte{other}) >= max(len(p.columns)-1, 1) {
			return err.Hint("The fields seem to be separated by %q. If so, set DELIMITER.", string(other))
		}
	}
	if p.line <= 3 && found == 1 {
		return err.Hint("If this line is a title, remove it.")
	}
	return err
}

func (p *piece) errorAt(line int, err *sqlerr.Error) error {
	return err.Where("COPY %s, line %d", p.name, line)
}

// convert turns fields into values. Of all that fail, it reports the first.
func (p *piece) convert(a *vector.Arena, rows fields) (*vector.Batch, error) {
	n := len(rows.lines)
	b := a.Batch(n, len(p.columns))
	var first *convert.RowError
	for i, column := range p.columns {
		text := rows.columns[i].Slice(a, 0, n)
		text.Nulls = vector.TrimNulls(text.Nulls)
		v, err := convert.Cast{From: types.Text, To: column.Type, Mode: convert.Input, Column: column.Name}.Apply(a, text)
		bad, _ := errors.AsType[*convert.RowError](err)
		if row := slices.Index(text.Nulls, true); column.NotNull && row >= 0 && (bad == nil || row < bad.Row) {
			bad = &convert.RowError{Row: row, Err: column.NullError()}
		}
		if bad != nil && (first == nil || bad.Row < first.Row) {
			first, bad.Err = bad, bad.Err.Where("COPY %s, line %d, column %s", p.name, rows.lines[bad.Row], column.Name)
			if rows.lines[bad.Row] == 1 && bad.Err.Code != sqlerr.NotNullViolation && bad.Err.Advice == "" {
				bad.Err = bad.Err.Hint("If the first line names the columns, add HEADER.")
			}
		}
		b.Columns[i] = vector.Column{Vector: v}
	}
	if first != nil {
		return nil, first.Err
	}
	return b, nil
}
