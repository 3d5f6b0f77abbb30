package delimited

import (
	"bytes"
	"strconv"
	"strings"
)

// decodeField removes the quotes or escapes of the field at p.at, in place, and
// moves p.at to the byte that ends it. It returns where the decoded field ends.
func (p *piece) decodeField() (end int, isNull, ok bool) {
	text, f, end := p.text, p.format, p.at
	if rest, ok := bytes.CutPrefix(text[p.at:], []byte(f.Null)); ok && !f.CSV && p.endsField(rest) > 0 {
		p.at += len(f.Null) + p.endsField(rest) - 1
		return end, true, true
	}
	for at, quoted := p.at, false; at < len(text); {
		c, size := text[at], 1
		switch {
		case !quoted && p.endsField(text[at:]) > 0:
			p.at = at + p.endsField(text[at:]) - 1
			return end, false, true
		case !f.CSV && c == '\\':
			c, size = unescape(text[at:])
		case quoted && c == f.Escape && at+1 < len(text) && (text[at+1] == f.Quote || text[at+1] == f.Escape):
			c, size = text[at+1], 2
		case f.CSV && c == f.Quote:
			at, quoted = at+1, !quoted
			continue
		}
		if text[at+size-1] == p.newline {
			p.line++
		}
		text[end] = c
		at, end = at+size, end+1
	}
	return end, false, false
}

// endsField returns the length of the delimiter or line end that rest starts with, or zero.
func (p *piece) endsField(rest []byte) int {
	switch {
	case len(rest) > 0 && (rest[0] == p.format.Delimiter || rest[0] == p.newline):
		return 1
	case len(rest) > 1 && rest[0] == '\r' && rest[1] == p.newline:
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
