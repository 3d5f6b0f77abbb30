// Package jsontext reads JSON in place, and writes it in the normal form of jsonb.
package jsontext

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"mppd/internal/data/sqlerr"
)

// maxDepth limits the nesting of arrays and objects.
const maxDepth = 512

// A Scanner checks JSON as it walks it. It stops at the first fault, and stays there.
type Scanner struct {
	Text  []byte
	At    int
	depth int
	Bad   bool
}

// A Member is the start of a value in an array or object.
type Member struct {
	Start int // of the key, if there is one
	Key   Span
}

// A Span is a part of the text.
type Span struct{ From, To int }

// Err returns the fault, if there is one.
func (s *Scanner) Err() error {
	switch {
	case !s.Bad:
		return nil
	case s.depth > maxDepth:
		return sqlerr.New(sqlerr.LimitExceeded, "JSON is nested more than %d deep", maxDepth)
	}
	return sqlerr.New(sqlerr.InvalidText, "the text %q is not valid JSON, at byte %d", sqlerr.Excerpt(s.Text), s.At+1)
}

// Peek skips white space, and returns the next byte, or zero.
func (s *Scanner) Peek() byte {
	for ; s.At < len(s.Text) && !s.Bad; s.At++ {
		if b := s.Text[s.At]; b > ' ' || b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			return b
		}
	}
	return 0
}

// Require notes a fault unless ok.
func (s *Scanner) Require(ok bool) { s.Bad = s.Bad || !ok }

func (s *Scanner) expect(b byte) {
	s.Require(s.Peek() == b)
	if !s.Bad {
		s.At++
	}
}

// End requires that only white space is left.
func (s *Scanner) End() {
	s.Peek()
	s.Require(s.At == len(s.Text))
}

// IsContainer reports whether a value that starts with a byte is an object or an array.
func IsContainer(first byte) bool { return first == '{' || first == '[' }

// Next moves to the value of a container's nth member, from its opening or
// the end of the one before. If there are no more, it passes the closing.
func (s *Scanner) Next(opening byte, n int) (m Member, more bool) {
	if n == 0 {
		s.At++
	}
	if s.Peek() == opening+2 { // } or ]
		s.At++
		return m, false
	}
	if n > 0 {
		s.expect(',')
	}
	s.Peek()
	m.Start = s.At
	if opening == '{' {
		s.quoted()
		m.Key = Span{m.Start, s.At}
		s.expect(':')
	}
	return m, !s.Bad
}

// Value passes one value.
func (s *Scanner) Value() Span {
	first := s.Peek()
	from := s.At
	switch first {
	case '"':
		s.quoted()
	case '{', '[':
		s.container(first)
	case 't':
		s.word("true")
	case 'f':
		s.word("false")
	case 'n':
		s.word("null")
	default:
		s.number()
	}
	return Span{from, s.At}
}

func (s *Scanner) container(opening byte) {
	s.depth++
	s.Require(s.depth <= maxDepth)
	for n := 0; !s.Bad; n++ {
		if _, more := s.Next(opening, n); !more {
			break
		}
		s.Value()
	}
	if !s.Bad {
		s.depth--
	}
}

func (s *Scanner) word(w string) {
	s.Require(bytes.HasPrefix(s.Text[s.At:], []byte(w)))
	if !s.Bad {
		s.At += len(w)
	}
}

func (s *Scanner) accept(either, or byte) bool {
	ok := s.At < len(s.Text) && (s.Text[s.At] == either || s.Text[s.At] == or)
	if ok {
		s.At++
	}
	return ok
}

func (s *Scanner) digits() {
	from := s.At
	for s.At < len(s.Text) && s.Text[s.At]-'0' <= 9 {
		s.At++
	}
	s.Require(s.At > from)
}

func (s *Scanner) number() {
	s.accept('-', '-')
	if !s.accept('0', '0') {
		s.digits()
	}
	if s.accept('.', '.') {
		s.digits()
	}
	if s.accept('e', 'E') {
		s.accept('+', '-')
		s.digits()
	}
}

func (s *Scanner) quoted() {
	for s.expect('"'); s.At < len(s.Text) && !s.Bad; s.At++ {
		switch b := s.Text[s.At]; {
		case b == '"':
			s.At++
			return
		case b == '\\':
			_, size := escape(s.Text[s.At:])
			s.Require(size > 0)
			s.At += size - 1
		case b < ' ':
			s.Bad = true
			return
		}
	}
	s.Bad = true
}

const escapeLetters, escapedBytes = `"\bfnrt/`, "\"\\\b\f\n\r\t/"

// escape decodes the escape that text starts with. If it is not one, the size is zero.
func escape(text []byte) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if i := bytes.IndexByte([]byte(escapeLetters), text[1]); i >= 0 {
		return rune(escapedBytes[i]), 2
	}
	if text[1] == 'u' && len(text) >= 6 {
		if code, err := strconv.ParseUint(string(text[2:6]), 16, 16); err == nil {
			return rune(code), 6
		}
	}
	return 0, 0
}

// AppendUnquoted writes a valid string as its text, and any other value as it is.
func AppendUnquoted(dst, value []byte) []byte {
	if value[0] != '"' {
		return append(dst, value...)
	}
	for value = value[1 : len(value)-1]; ; {
		plain := bytes.IndexByte(value, '\\')
		if plain < 0 {
			return append(dst, value...)
		}
		r, size := escape(value[plain:])
		if low, more := escape(value[plain+size:]); utf16.IsSurrogate(r) && utf16.IsSurrogate(low) {
			r, size = utf16.DecodeRune(r, low), size+more
		}
		dst, value = utf8.AppendRune(append(dst, value[:plain]...), r), value[plain+size:]
	}
}

// AppendEscaped writes text as the inside of a string. Like SQL Server, it escapes the slash.
func AppendEscaped(dst, text []byte) []byte { return appendEscaped(dst, text, true) }

func appendEscaped(dst, text []byte, slashes bool) []byte {
	const hex = "0123456789abcdef"
	for _, b := range text {
		if b >= ' ' && b != '"' && b != '\\' && (b != '/' || !slashes) {
			dst = append(dst, b)
		} else if i := bytes.IndexByte([]byte(escapedBytes), b); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		}
	}
	return dst
}

// AppendQuoted is AppendEscaped in quotes.
func AppendQuoted(dst, text []byte) []byte { return append(AppendEscaped(append(dst, '"'), text), '"') }

// AppendString writes text as a string, with only the escapes that it needs.
func AppendString(dst, text []byte) []byte {
	return append(appendEscaped(append(dst, '"'), text, false), '"')
}

// IsValid reports whether a text is one JSON value.
func IsValid(text []byte) bool {
	s := Scanner{Text: text}
	s.Value()
	s.End()
	return !s.Bad
}
