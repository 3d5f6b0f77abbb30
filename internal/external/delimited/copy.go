package delimited

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// NewReader returns a reader of the input of COPY, for the given columns of a table.
func NewReader(source io.Reader, f Format, table string, columns []schema.Column) *Reader {
	q := &format.Request{Files: &plan.Files{Match: plan.AllFields}, Tally: noRejects{}, Escaped: true, DateOrder: f.DateOrder, Zone: f.Zone}
	for i, c := range columns {
		q.Columns = append(q.Columns, plan.FileColumn{Column: c, Field: i})
	}
	rules := &copySyntax{Format: f}
	return &Reader{source: source, pieceBytes: pieceBytes, header: f.Header, endMarker: rules.endMarker, input: input{
		Request: q, syntax: rules, table: table,
		options: optionNames{delimiter: "DELIMITER", header: "add HEADER"},
	}}
}

// noRejects is the tally of COPY, which stops at the first bad row.
type noRejects struct{}

func (noRejects) Count(_ int, rejects []format.Reject) error {
	if len(rejects) == 0 {
		return nil
	}
	first := rejects[0]
	if first.Column != "" {
		first.Place = fmt.Sprintf("%s, column %s", first.Place, first.Column)
	}
	return first.Cause.Where("%s", first.Place)
}

func (noRejects) Warn(string, *sqlerr.Error) {}

// copySyntax is PostgreSQL's, in which a quote or a backslash counts anywhere in a field.
type copySyntax struct {
	Format
	newline byte
}

// inspect learns from the start of the input how its lines end.
func (s *copySyntax) inspect(text []byte) (signs, *sqlerr.Error) {
	if hasUTF16Mark(text) {
		return signs{}, sqlerr.New(sqlerr.InvalidEncoding, "the input is UTF-16 text").Hint("Save it as UTF-8.")
	}
	s.newline = '\n'
	if bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text[:max(len(text)-1, 0)], '\r') >= 0 {
		s.newline = '\r'
	}
	found := signs{
		marks: [4]byte{s.Delimiter, s.newline, s.special(), s.special()}, escapes: !s.CSV,
		delimiter: string(s.Delimiter), terminator: string(s.newline), null: s.Null,
	}
	found.keepsCharacters = max(s.Delimiter, s.Quote, s.Escape) < utf8.RuneSelf
	found.ends[s.Delimiter], found.ends[s.newline] = endOfField, endOfLine
	return found, nil
}

func (s *copySyntax) countLines(text []byte) int { return bytes.Count(text, []byte{s.newline}) }

// finished ends the last line.
func (s *copySyntax) finished(text []byte) []byte {
	if len(text) > 0 && text[len(text)-1] != s.newline {
		text = append(text, s.newline)
	}
	return text
}

// endMarker returns the offset of the first row that is only \., or else the length of the rows.
func (s *copySyntax) endMarker(rows []byte) int {
	const marker = `\.`
	if !bytes.Contains(rows, []byte(marker)) {
		return len(rows)
	}
	start, quoted := 0, false
	for i := 0; i < len(rows); i++ {
		switch c := rows[i]; {
		case !s.CSV && c == '\\', quoted && c == s.Escape && c != s.Quote:
			i++
		case s.CSV && c == s.Quote:
			quoted = !quoted
		case c == s.newline && !quoted:
			if string(bytes.TrimRight(rows[start:i], "\r")) == marker {
				return start
			}
			start = i + 1
		}
	}
	return len(rows)
}

// lastBreak returns the offset after the last line end that is neither quoted nor escaped, or zero.
func (s *copySyntax) lastBreak(text []byte) (end int) {
	f := s.Format
	if f.CSV && f.Escape != f.Quote {
		for i, quoted := 0, false; i < len(text); i++ {
			switch c := text[i]; {
			case c == f.Escape && quoted:
				i++
			case c == f.Quote:
				quoted = !quoted
			case c == s.newline && !quoted:
				end = i + 1
			}
		}
		return end
	}
	special := []byte{f.special()}
	for odd := bytes.Count(text, special); ; {
		at := bytes.LastIndexByte(text, s.newline)
		if at < 0 {
			return 0
		}
		odd, text = odd-bytes.Count(text[at:], special), text[:at]
		if !f.CSV {
			odd = len(text) - len(bytes.TrimRight(text, `\`))
		}
		if odd%2 == 0 {
			return at + 1
		}
	}
}

func (s *copySyntax) decodeField(p *piece) field {
	text, f := p.text, field{start: p.at, end: p.at}
	finish := func(at int) field {
		p.at, f.ends = at+s.endsField(text[at:]), endOfField
		if text[p.at-1] == s.newline {
			f.ends = endOfLine
		}
		return f
	}
	if rest, ok := bytes.CutPrefix(text[p.at:], []byte(s.Null)); ok && !s.CSV && s.endsField(rest) > 0 {
		f.isNull = true
		return finish(p.at + len(s.Null))
	}
	for at, quoted := p.at, false; at < len(text); {
		c, size := text[at], 1
		switch {
		case !quoted && s.endsField(text[at:]) > 0:
			return finish(at)
		case !s.CSV && c == '\\':
			c, size = unescape(text[at:])
		case quoted && c == s.Escape && at+1 < len(text) && (text[at+1] == s.Quote || text[at+1] == s.Escape):
			c, size = text[at+1], 2
		case s.CSV && c == s.Quote:
			at, quoted = at+1, !quoted
			continue
		}
		if text[at+size-1] == s.newline {
			p.line++
		}
		text[f.end] = c
		at, f.end = at+size, f.end+1
	}
	return field{fault: sqlerr.New(sqlerr.BadCopyFormat, "a quote or an escape is not closed")}
}

// endsField returns the length of the delimiter or line end that rest starts with, or zero.
func (s *copySyntax) endsField(rest []byte) int {
	switch {
	case len(rest) > 0 && (rest[0] == s.Delimiter || rest[0] == s.newline):
		return 1
	case len(rest) > 1 && rest[0] == '\r' && rest[1] == s.newline:
		return 2
	}
	return 0
}

const controlLetters, controls = "bfnrtv", "\b\f\n\r\t\v"

// unescape decodes the backslash sequence that text starts with. A line end follows it somewhere.
func unescape(text []byte) (c byte, size int) {
	if i := strings.IndexByte(controlLetters, text[1]); i >= 0 {
		return controls[i], 2
	}
	start, base := 1, 8
	if text[1] == 'x' {
		start, base = 2, 16
	}
	for end := min(4, len(text)); end > start; end-- {
		if code, err := strconv.ParseUint(string(text[start:end]), base, 16); err == nil {
			return byte(code), end
		}
	}
	return text[1], 2
}
