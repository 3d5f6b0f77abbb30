package delimited

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
)

// A piece is some whole lines.
type piece struct {
	*input
	text     []byte
	original []byte      // text before decoding, if rejected rows are kept
	marked   kernel.Mask // where text has one of the marks
	plain    plainLines
	at, line int
	atHeader bool
	warned   bool
	isUTF8   bool // each field is known to be valid
}

// A field is a span of a piece's text.
type field struct {
	start, end int
	isNull     bool
	ends       ending
	// fault rejects the row or, if the field ends nothing, the whole input.
	fault *sqlerr.Error
}

// fields is the fields of some rows.
type fields struct {
	columns []*vector.Vector
	rows    []rowSpan
	faults  []format.Reject
}

type rowSpan struct{ line, start, end int }

func (p *piece) read(a *vector.Arena, emit func(*vector.Batch) error) error {
	p.marked, p.original = a.Mask(len(p.text)), p.text
	kernel.AnyByte(p.marked, p.text, p.marks)
	p.listMarks(a)
	if p.RejectsTo.URL != "" {
		p.original = append(vector.Make[byte](a, len(p.text))[:0], p.text...)
	}
	isLiteral := !p.escapes || bytes.IndexByte(p.text, '\\') < 0
	text := &vector.Vector{Data: p.text, ASCII: isLiteral && collate.IsASCII(p.text)}
	p.isUTF8 = isLiteral && !text.ASCII && p.keepsCharacters && utf8.Valid(p.text)
	for mark := a.Mark(); p.at < len(p.text); a.Rewind(mark) {
		most := min(vector.BatchRows, len(p.text)-p.at)
		split := fields{columns: make([]*vector.Vector, p.width()), rows: vector.Make[rowSpan](a, most)[:0]}
		for i := range split.columns {
			split.columns[i] = vector.NewSpans(a, text, most)
			split.columns[i].Nulls = vector.Zeroed[bool](a, most)
		}
		var malformed *sqlerr.Error
		for malformed == nil {
			p.splitPlainLines(&split, most)
			if len(split.rows) == most || p.at >= len(p.text) {
				break
			}
			malformed = p.splitLine(&split)
		}
		err := p.convert(a, &split).Emit(func(row int) format.Origin { return p.origin(split.rows[row]) }, emit)
		if err != nil {
			return err
		}
		if malformed != nil {
			return malformed
		}
	}
	return nil
}

func (p *piece) origin(row rowSpan) format.Origin {
	text := bytes.TrimSuffix(p.original[row.start:row.end], []byte(p.terminator))
	return format.Origin{Place: p.place(row.line), Text: bytes.TrimSuffix(text, []byte("\r"))}
}

// nextMark returns the first marked offset from at on. The text ends with a line end, so there is one.
func (p *piece) nextMark(at int) int {
	word, w := at>>6, p.marked[at>>6]>>(at&63)<<(at&63)
	for w == 0 {
		word++
		w = p.marked[word]
	}
	return word<<6 + bits.TrailingZeros64(w)
}

// splitLine adds the next line to split, unless it is the header or empty.
func (p *piece) splitLine(split *fields) *sqlerr.Error {
	text, in, row, span, count := p.text, p.input, len(split.rows), rowSpan{line: p.line, start: p.at}, 0
	null, otherNulls := in.null, in.Format.Text.NullValues != nil
	var fault *sqlerr.Error
	hasSurplus := false
	for ends := endOfField; ends == endOfField; count++ {
		start, end := p.at, p.nextMark(p.at)
		var isNull bool
		if ends = in.ends[text[end]]; ends == endOfNothing {
			f := in.syntax.decodeField(p)
			if f.ends == endOfNothing {
				return in.errorAt(span.line, f.fault)
			} else if f.fault != nil {
				fault = f.fault
			}
			start, end, isNull, ends = f.start, f.end, f.isNull, f.ends
		} else {
			p.at = end + 1
			if ends == endOfLine && end > start && text[end-1] == '\r' {
				end--
			}
			isNull = end-start == len(null) && string(text[start:end]) == null || otherNulls && in.isOtherNull(text[start:end])
		}
		if count < len(split.columns) {
			v := split.columns[count]
			v.Starts[row], v.Ends[row], v.Nulls[row] = uint32(start), uint32(end), isNull
		} else if end > start {
			hasSurplus = true
		}
	}
	span.end = p.at
	p.line++
	if hasSurplus && fault == nil {
		fault = p.surplusFault(count, span)
	}
	switch {
	case in.skipsEmptyRows && count > 1 && p.isEmptyRow(span, count):
		p.warnOfEmptyRow(span, "skipped")
	case fault != nil || count != len(split.columns) || p.atHeader:
		p.addOddLine(split, span, count, fault)
	default:
		split.rows = append(split.rows, span)
	}
	return nil
}

// width returns how many fields a row must have.
func (in *input) width() int { return max(in.Width(), in.headerWidth, 1) }

// isEmptyRow reports whether a line of so many fields has only terminators.
func (p *piece) isEmptyRow(row rowSpan, count int) bool {
	return row.end-row.start <= (count-1)*len(p.delimiter)+len("\r\n") && len(bytes.Trim(p.original[row.start:row.end], p.delimiter+"\r\n")) == 0
}

func (in *input) isOtherNull(text []byte) bool {
	return slices.ContainsFunc(in.Format.Text.NullValues, func(null string) bool { return null == string(text) })
}

// addOddLine deals with a line that is not plainly a row, and has so many fields.
func (p *piece) addOddLine(split *fields, span rowSpan, count int, fault *sqlerr.Error) {
	line, row, width := p.original[span.start:span.end], len(split.rows), len(split.columns)
	switch {
	case count == 1 && width > 1 && len(bytes.TrimSpace(bytes.TrimSuffix(line, []byte(p.terminator)))) == 0:
		return
	case p.atHeader:
		p.atHeader = false
		return
	case fault == nil && (count < width || p.Match == plan.AllFields):
		fault = p.countError(count, span.line, line)
	case fault == nil && count > width && p.joinsLines(split.columns[width-1], row):
		fault = sqlerr.New(sqlerr.BadCopyFormat, "a line does not end with the ROWTERMINATOR %q, and runs into the next", p.terminator)
	}
	split.rows = append(split.rows, span)
	if fault != nil {
		split.faults = append(split.faults, format.Reject{Row: row, Cause: fault})
		for _, v := range split.columns {
			v.Starts[row], v.Ends[row], v.Nulls[row] = 0, 0, true
		}
	}
}

// joinsLines reports whether a row's last field has a line end outside quotes, so that its surplus fields are another row.
func (p *piece) joinsLines(last *vector.Vector, row int) bool {
	quote := p.Format.Text.Quote
	isQuoted := quote != "" && bytes.HasSuffix(p.text[:last.Starts[row]], []byte(quote))
	return p.Format.Text.RowTerminator != "" && !isQuoted && bytes.ContainsAny(last.Bytes(row), "\r\n")
}
