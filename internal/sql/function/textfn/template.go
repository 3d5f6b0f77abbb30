package textfn

import (
	"bytes"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

// Template is the kernel of PostgreSQL's format, whose specifiers are %[position$][-][width](s|I|L).
func Template(c *function.Call) (*vector.Vector, error) {
	var quoted []byte
	return c.Texts(func(w *vector.TextWriter, i int) {
		template := c.Args[0].Bytes(i)
		if c.Args[0].IsNull(i) {
			c.Null(i)
			template = nil
		}
		for arg := 0; ; {
			plain, rest, found := bytes.Cut(template, []byte("%"))
			w.Write(plain)
			if !found {
				break
			} else if bytes.HasPrefix(rest, []byte("%")) {
				w.Write(rest[:1])
				template = rest[1:]
				continue
			}
			s := specifier{arg: arg + 1}
			template = s.parse(rest)
			if arg = s.arg; arg < 1 || arg >= len(c.Args) {
				c.Fail(sqlerr.New(sqlerr.InvalidParameter, "FORMAT has too few arguments for its template"))
				break
			}
			quoted = s.appendValue(c, quoted[:0], i)
			padding := s.width - countChars(quoted, false)
			if !s.left {
				writeRepeated(c, w, oneSpace, padding)
			}
			w.Write(quoted)
			if s.left {
				writeRepeated(c, w, oneSpace, padding)
			}
		}
		w.Add(nil)
	})
}

type specifier struct {
	arg   int
	left  bool
	width int64
	verb  byte
}

func (s *specifier) parse(text []byte) (rest []byte) {
	for at, b := range text {
		switch {
		case b-'0' <= 9:
			s.width = min(s.width*10+int64(b-'0'), 2*function.MaxText)
		case b == '$':
			s.arg, s.width = int(s.width), 0
		case b == '-':
			s.left = true
		default:
			s.verb = b
			return text[at+1:]
		}
	}
	return nil
}

func (s *specifier) appendValue(c *function.Call, dst []byte, row int) []byte {
	switch v := c.Args[s.arg]; {
	case s.verb == 's' && v.IsNull(row):
	case s.verb == 's':
		return append(dst, v.Bytes(row)...)
	case s.verb == 'L' && v.IsNull(row):
		return append(dst, "NULL"...)
	case s.verb == 'L':
		return appendEscapedLiteral(dst, v.Bytes(row))
	case s.verb == 'I' && v.IsNull(row):
		c.Fail(sqlerr.New(sqlerr.InvalidParameter, "NULL cannot be written as a name"))
	case s.verb == 'I':
		return AppendIdentifier(dst, v.Bytes(row))
	default:
		c.Fail(sqlerr.New(sqlerr.InvalidParameter, "a specifier of FORMAT must end in s, I or L").Hint("Write %%%% for a percent sign."))
	}
	return dst
}
