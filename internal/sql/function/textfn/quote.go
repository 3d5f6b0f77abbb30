package textfn

import (
	"bytes"
	"slices"
	"strings"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser/token"
)

func init() {
	topic.Define("QUOTENAME").
		Does("Quotes a name of up to 128 characters in brackets, or in the given quote.", "QUOTENAME('a]b')", "[a]]b]").
		On("text, [text]", national(unlimitedFirst), quoteName)
	topic.Define("PARSENAME").Does("Takes a part of a dotted name, counting from the right.", "PARSENAME('dw.[my s].t', 2)", "my s").
		On("text, integer", national(partOfFirst), parseName)
	topic.Define("QUOTE_IDENT").Does("Puts a name in double quotes, if it needs them.", "QUOTE_IDENT('a b')", `"a b"`).
		On("text", unlimitedFirst, quoteWith(AppendIdentifier))
	topic.Define("QUOTE_LITERAL").Does("Writes a value as a string literal.", "QUOTE_LITERAL('it''s')", "'it''s'").
		On("text", unlimitedFirst, quoteWith(appendEscapedLiteral))
	topic.Define("QUOTE_NULLABLE").Does("Writes a value as a string literal, or as NULL.", "QUOTE_NULLABLE(7)", "'7'").
		On("text", unlimitedFirst, quoteWith(appendEscapedLiteral)).SeeingNulls()
}

func appendQuoted(dst, text []byte, opening, closing byte) []byte {
	dst = append(dst, opening)
	for _, b := range text {
		dst = append(dst, b)
		if b == closing {
			dst = append(dst, b)
		}
	}
	return append(dst, closing)
}

// AppendLiteral writes text as a string literal.
func AppendLiteral(dst, text []byte) []byte { return appendQuoted(dst, text, '\'', '\'') }

// columnKeywords are words that PostgreSQL quotes, though they may name a column.
var columnKeywords = strings.Fields(`between bigint bit boolean char character coalesce dec decimal exists extract float greatest grouping
	inout int integer interval least national nchar none normalize nullif numeric out overlay position precision real row setof smallint
	substring time timestamp treat trim values varchar`)

// AppendIdentifier writes a name, in quotes unless it is a plain lower-case word.
func AppendIdentifier(dst, name []byte) []byte {
	odd := func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	if len(name) == 0 || name[0] <= '9' || bytes.ContainsFunc(name, odd) || token.IsReserved(string(name)) || token.IsReservedInPostgres(string(name)) ||
		slices.Contains(columnKeywords, string(name)) {
		return appendQuoted(dst, name, '"', '"')
	}
	return append(dst, name...)
}

func quoteWith(quote func(dst, text []byte) []byte) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Texts(func(w *vector.TextWriter, i int) {
			if c.Args[0].IsNull(i) {
				w.Add([]byte("NULL"))
				return
			}
			text := c.Args[0].Bytes(i)
			w.End(quote(w.Room(2*len(text)+2), text))
		})
	}
}

func quoteName(c *function.Call) (*vector.Vector, error) {
	const pairs, longest = "[]()<>{}''\"\"``", types.MaxName
	bracket := []byte("[")
	return c.Texts(func(w *vector.TextWriter, i int) {
		name, quote, pair := c.Args[0].Bytes(i), c.TextArg(1, i, bracket), 0
		if len(quote) > 0 {
			pair = strings.IndexByte(pairs, quote[0]) &^ 1
		}
		if pair < 0 || countChars(name, c.Args[0].ASCII) > longest {
			c.Null(i)
			w.Add(nil)
			return
		}
		w.End(appendQuoted(w.Room(2*len(name)+2), name, pairs[pair], pairs[pair+1]))
	})
}

func parseName(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, back := c.Args[0].Bytes(i), c.Args[1].Ints[i]
		dst := w.Room(len(text))
		all, ends, count := appendNameParts(dst, text)
		if back >= 1 && back <= int64(count) {
			part := count - int(back)
			if ends[part] < ends[part+1] {
				w.End(append(dst, all[ends[part]:ends[part+1]]...))
				return
			}
		}
		c.Null(i)
		w.End(dst)
	})
}

// appendNameParts writes the parts of a dotted name without their quotes, and
// returns the bounds between them. A malformed name has no parts.
func appendNameParts(dst, name []byte) (all []byte, bounds [5]int, count int) {
	var closing byte
	bounds[0] = len(dst)
	for at := 0; at < len(name); at++ {
		switch b := name[at]; {
		case closing != 0 && b == closing && at+1 < len(name) && name[at+1] == b:
			dst, at = append(dst, b), at+1
		case closing != 0 && b == closing:
			closing = 0
		case closing != 0:
			dst = append(dst, b)
		case b == '[':
			closing = ']'
		case b == '"':
			closing = '"'
		case b != '.':
			dst = append(dst, b)
		case count == 3:
			return dst, bounds, 0
		default:
			count++
			bounds[count] = len(dst)
		}
	}
	if closing != 0 {
		return dst, bounds, 0
	}
	bounds[count+1] = len(dst)
	return dst, bounds, count + 1
}
