package delimited

import (
	"bytes"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
)

// fileSyntax is RFC 4180, with terminators and quotes of any length. A quote
// counts only at the start of a field, so 24" is just text.
type fileSyntax struct {
	delimiter, terminator, quote []byte
	anyLineEnd                   bool
	blanks                       string // allowed around a quoted field
	overlapping                  bool   // so that rows can only be found by reading forward
}

func newFileSyntax(f schema.TextFormat) *fileSyntax {
	s := &fileSyntax{delimiter: []byte(f.FieldTerminator), terminator: []byte(f.RowTerminator), quote: []byte(f.Quote)}
	if s.anyLineEnd = f.RowTerminator == ""; s.anyLineEnd {
		s.terminator = []byte("\n")
	}
	if !bytes.ContainsRune([]byte(f.FieldTerminator+f.RowTerminator+f.Quote), ' ') {
		s.blanks = " "
	}
	s.overlapping = anyOverlap(s.delimiter, s.terminator, s.quote)
	return s
}

func (s *fileSyntax) inspect([]byte) (signs, *sqlerr.Error) {
	delimiter, terminator := s.delimiter[0], s.terminator[0]
	found := signs{marks: [4]byte{delimiter, terminator, terminator, terminator}, delimiter: string(s.delimiter), terminator: string(s.terminator)}
	found.keepsCharacters = utf8.Valid(s.delimiter) && utf8.Valid(s.terminator) && utf8.Valid(s.quote)
	if len(s.delimiter) == 1 && delimiter != terminator {
		found.ends[delimiter] = endOfField
	}
	if len(s.terminator) == 1 && delimiter != terminator {
		found.ends[terminator] = endOfLine
	}
	if s.anyLineEnd {
		found.marks[2] = '\r'
	}
	if len(s.quote) > 0 {
		found.marks[3], found.ends[s.quote[0]] = s.quote[0], endOfNothing
	}
	return found, nil
}

// terminatorAt says what terminator text starts with, and how long that is.
func (s *fileSyntax) terminatorAt(text []byte) (ending, int) {
	isLine, isField := bytes.HasPrefix(text, s.terminator), bytes.HasPrefix(text, s.delimiter)
	switch {
	case isLine && (!isField || len(s.terminator) > len(s.delimiter)):
		return endOfLine, len(s.terminator)
	case isField:
		return endOfField, len(s.delimiter)
	case string(s.terminator) == "\n" && bytes.HasPrefix(text, []byte("\r\n")):
		return endOfLine, 2
	case s.anyLineEnd && len(text) > 0 && text[0] == '\r':
		return endOfLine, 1
	}
	return endOfNothing, 0
}

// lastLineEnd returns the offset after the last line end, quoted or not, or zero.
func (s *fileSyntax) lastLineEnd(text []byte) int {
	if s.anyLineEnd {
		return bytes.LastIndexAny(text, "\r\n") + 1
	}
	if at := bytes.LastIndex(text, s.terminator); at >= 0 {
		return at + len(s.terminator)
	}
	return 0
}

func (s *fileSyntax) endsLine(text []byte) bool {
	return bytes.HasSuffix(text, s.terminator) || s.anyLineEnd && bytes.HasSuffix(text, []byte("\r"))
}

func (s *fileSyntax) countLines(text []byte) int {
	lines := bytes.Count(text, s.terminator)
	for s.anyLineEnd {
		_, rest, found := bytes.Cut(text, []byte("\r"))
		text = rest
		if !found {
			break
		} else if len(rest) == 0 || rest[0] != '\n' {
			lines++
		}
	}
	return lines
}

func (s *fileSyntax) finished(text []byte) []byte {
	end := s.lastLineEnd(text)
	if s.overlapping {
		end = s.lastBreakForward(text, len(text))
	}
	if len(bytes.Trim(text[end:], "\r\n")) == 0 {
		return text[:end]
	}
	return append(text, s.terminator...)
}

// lacksTerminator reports whether some text has no row terminator, but has line ends outside quotes.
func (s *fileSyntax) lacksTerminator(text []byte) bool {
	if s.lastLineEnd(text) > 0 || bytes.ContainsAny(s.delimiter, "\r\n") || len(bytes.Trim(text, "\r\n")) == 0 {
		return false
	}
	byLines := newFileSyntax(schema.TextFormat{FieldTerminator: string(s.delimiter), Quote: string(s.quote)})
	return byLines.lastBreakForward(text, len(text)) > 0
}

// splitsCRLF reports whether the terminator takes half of a line end, and would leave the LF to the next row.
func (s *fileSyntax) splitsCRLF(text []byte) bool {
	if !bytes.HasSuffix(s.terminator, []byte("\r")) {
		return false
	}
	end := s.lastBreak(text)
	return end > 0 && bytes.HasPrefix(text[end:], []byte("\n"))
}

func (s *fileSyntax) lastBreak(text []byte) (end int) {
	if s.overlapping { // what starts near the end may turn out to be something longer
		return s.lastBreakForward(text, len(text)-len(s.delimiter)-len(s.terminator)-len(s.quote))
	}
	text = bytes.TrimSuffix(text, []byte("\r")) // its LF may be still to come
	for at := 0; at >= 0; {
		open := s.nextOpening(text, at)
		if last := s.lastLineEnd(text[at:open]); last > 0 {
			end = at + last
		}
		if open == len(text) {
			break
		}
		at, _ = s.afterClosing(text, open+len(s.quote))
	}
	return end
}

// nextOpening returns the offset of the next quote that starts a field, or the length of text.
func (s *fileSyntax) nextOpening(text []byte, at int) int {
	for len(s.quote) > 0 {
		i := bytes.Index(text[at:], s.quote)
		if i < 0 {
			break
		}
		before := bytes.TrimRight(text[:at+i], s.blanks)
		if len(before) == 0 || bytes.HasSuffix(before, s.delimiter) || s.endsLine(before) {
			return at + i
		}
		at += i + len(s.quote)
	}
	return len(text)
}

// afterClosing returns the offset after the quote that closes a field, or -1, and whether it passed any that are doubled.
func (s *fileSyntax) afterClosing(text []byte, at int) (end int, doubled bool) {
	for {
		i := bytes.Index(text[at:], s.quote)
		if i < 0 {
			return -1, doubled
		}
		at += i + len(s.quote)
		if !bytes.HasPrefix(text[at:], s.quote) {
			return at, doubled
		}
		at, doubled = at+len(s.quote), true
	}
}

// body returns a piece without its last terminator, which may have been added, and must not join up with the bytes before it.
func (s *fileSyntax) body(p *piece) []byte { return p.text[:len(p.text)-len(s.terminator)] }

// afterOpening returns the offset after the quote that opens a field, or -1 if the field has none.
func (s *fileSyntax) afterOpening(text []byte, field int) int {
	if rest := bytes.TrimLeft(text[field:], s.blanks); len(s.quote) > 0 && bytes.HasPrefix(rest, s.quote) {
		return len(text) - len(rest) + len(s.quote)
	}
	return -1
}

func (s *fileSyntax) decodeField(p *piece) field {
	if start := s.afterOpening(s.body(p), p.at); start >= 0 {
		return s.decodeQuoted(p, start)
	}
	f := field{start: p.at}
	f.end, f.ends = s.skipField(p)
	if f.ends == endOfLine && string(s.terminator) == "\n" && f.end > f.start && p.text[f.end-1] == '\r' {
		f.end--
	}
	f.isNull = f.start == f.end || p.isOtherNull(p.text[f.start:f.end])
	return f
}

// skipField moves past the next terminator, and returns where that starts.
func (s *fileSyntax) skipField(p *piece) (int, ending) {
	for at := p.at; ; at++ {
		at = p.nextMark(at)
		ends, size := s.terminatorAt(p.text[at:])
		if isLast := ends == endOfLine && at+size == len(p.text); isLast || ends != endOfNothing && at+size <= len(s.body(p)) {
			p.at = at + size
			return at, ends
		}
	}
}

func (s *fileSyntax) decodeQuoted(p *piece, start int) field {
	after, doubled := s.afterClosing(s.body(p), start)
	if after < 0 {
		return field{fault: sqlerr.New(sqlerr.BadCopyFormat, "a quote is not closed").Hint("If quotes are data, set %s to ''.", p.options.quote)}
	}
	f := field{start: start, end: after - len(s.quote)}
	lines := s.countLines(p.text[f.start:f.end])
	p.at, p.line = after, p.line+lines
	end, ends := s.skipField(p)
	if junk := bytes.Trim(p.text[after:end], " \r"); len(junk) > 0 {
		f.fault = sqlerr.New(sqlerr.BadCopyFormat, "a closing quote is followed by %q", sqlerr.Excerpt(junk)).
			Hint("Double a quote that is inside a quoted field. If quotes are data, set %s to ''.", p.options.quote)
		if lines > 0 { // the quote was more likely left open, and has swallowed good rows
			return f
		}
	}
	f.ends = ends
	if doubled {
		f.end = f.start + s.undouble(p.text[f.start:f.end])
	}
	return f
}

// undouble makes each pair of quotes one, in place, and returns the new length.
func (s *fileSyntax) undouble(text []byte) (length int) {
	for rest := text; ; {
		i := bytes.Index(rest, s.quote)
		if i < 0 {
			return length + copy(text[length:], rest)
		}
		length += copy(text[length:], rest[:i+len(s.quote)])
		rest = rest[i+2*len(s.quote):]
	}
}
