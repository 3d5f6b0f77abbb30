package textfn

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("OVERLAY").
		Does("Replaces characters from a position on: so many, or as many as the new text has.", "OVERLAY('Txxxas' PLACING 'hom' FROM 2)", "Thomas").
		On("text, text, integer, [integer]", unlimitedFirst, overlay).On("binary, binary, integer, [integer]", unlimitedFirst, overlay)
	binaries.Define("GET_BYTE").Does("Gives a byte, counting from 0.", "GET_BYTE(0x0A0B, 1)", "11").On("binary, integer", anInt, getByte)
	binaries.Define("CONVERT_TO").Does("Gives the bytes of text in UTF8, the only encoding.", "CONVERT_TO('é', 'UTF8')", `\xc3a9`).
		On("text, text", aBytes, recode)
	binaries.Define("CONVERT_FROM").Does("Is the inverse of CONVERT_TO.", "CONVERT_FROM(0xC3A9, 'UTF8')", "é").On("binary, text", aText, recode)
}

// side takes characters from one end, or with a negative count leaves them off the other.
func side(isLeft bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		ascii := c.Args[0].ASCII
		return c.Spans(func(i int, text []byte) (from, to int) {
			before := c.Args[1].Ints[i]
			switch {
			case isLeft && before < 0:
				before += countChars(text, ascii)
			case !isLeft && before < 0:
				before = -max(before, -math.MaxInt64)
			case !isLeft:
				before = countChars(text, ascii) - before
			}
			at := vector.CharOffset(text, max(before, 0), ascii)
			if isLeft {
				return 0, at
			}
			return at, len(text)
		})
	}
}

func overlay(c *function.Call) (*vector.Vector, error) {
	ascii := bytewise(c, 0)
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, with, before := c.Args[0].Bytes(i), c.Args[1].Bytes(i), c.Args[2].Ints[i]-1
		if before < 0 {
			c.Fail(sqlerr.New(sqlerr.SubstringError, "positions count from 1"))
			return
		}
		after := max(before+c.IntArg(3, i, countChars(with, bytewise(c, 1))), 0)
		w.Write(text[:vector.CharOffset(text, before, ascii)])
		w.Write(with)
		w.Add(text[vector.CharOffset(text, after, ascii):])
	})
}

func bytePosition(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 { return int64(bytes.Index(c.Args[1].Bytes(i), c.Args[0].Bytes(i))) + 1 })
}

func getByte(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		data, at := c.Args[0].Bytes(i), c.Args[1].Ints[i]
		if at < 0 || at >= int64(len(data)) {
			c.Fail(sqlerr.New(sqlerr.InvalidParameter, "there is no byte %d among %d", at, len(data)))
			return 0
		}
		return int64(data[at])
	})
}

func recode(c *function.Call) (*vector.Vector, error) {
	return c.Spans(func(i int, text []byte) (from, to int) {
		if name := c.Args[1].Bytes(i); !bytes.EqualFold(name, []byte("UTF8")) && !bytes.EqualFold(name, []byte("UTF-8")) {
			c.Fail(sqlerr.Unsupported("the encoding %q", sqlerr.Excerpt(name)))
		} else if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			c.Fail(sqlerr.New(sqlerr.InvalidEncoding, "the bytes are not valid UTF-8 text"))
		}
		return 0, len(text)
	})
}

func codePoint(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		r, size := utf8.DecodeRune(c.Args[0].Bytes(i))
		return int64(r) * int64(min(size, 1))
	})
}

func checkedCharacter(c *function.Call) (*vector.Vector, error) {
	for _, code := range c.Args[0].Ints {
		if code < 1 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
			return nil, sqlerr.New(sqlerr.InvalidParameter, "no character has the code %d", code)
		}
	}
	return unicodeCharacter(c)
}

func concatUnlessNull(c *function.Call) (*vector.Vector, error) {
	for i, isNull := range c.Args[0].Nulls {
		if isNull {
			c.Null(i)
		}
	}
	return concatSeparated(c)
}

// appendEscapedLiteral is AppendLiteral, but writes text that has a backslash as E'...'.
func appendEscapedLiteral(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return AppendLiteral(dst, text)
	}
	return AppendLiteral(append(dst, 'E'), bytes.ReplaceAll(text, []byte(`\`), []byte(`\\`)))
}

// WrittenUUID gives the bytes of a uniqueidentifier in the order of its text.
var WrittenUUID = function.Internal("WRITTEN_UUID", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	in := c.Args[0]
	return c.Finish(convert.Print(c.Arena, in, func(dst []byte, i int) []byte { return convert.AppendUUID(dst, in.Bytes(i)) }))
})

// These give the text that PostgreSQL's casts make of a char(n), of a datetimeoffset, and of other values.
var (
	Unpadded        = function.Internal("UNPADDED", function.Immutable, trim(false, true))
	DisplayedInZone = function.Internal("DISPLAYED_IN_ZONE", function.Regional, displayedInZone)
	Displayed       = function.Internal("DISPLAYED", function.Immutable, displayed)
)

func displayedInZone(c *function.Call) (*vector.Vector, error) {
	return c.Finish(convert.DisplayInZone(c.Arena, c.Args[0], c.Types[0], c.Env.Zone))
}

func displayed(c *function.Call) (*vector.Vector, error) {
	in := c.Args[0]
	if c.Types[0].Kind == types.KindBit {
		return c.Finish(convert.Print(c.Arena, in, func(dst []byte, i int) []byte { return strconv.AppendBool(dst, in.Ints[i] != 0) }))
	}
	return c.Finish(convert.Display(c.Arena, in, c.Types[0]))
}

// LikePattern respells for LIKE a pattern of PostgreSQL, where [ is itself and any character may be escaped.
// A second argument is the escape character.
var LikePattern = function.Internal("LIKE_PATTERN", function.Immutable, func(c *function.Call) (*vector.Vector, error) {
	backslash := []byte(`\`)
	return c.Texts(func(w *vector.TextWriter, i int) {
		pattern, escape := c.Args[0].Bytes(i), c.TextArg(1, i, backslash)
		if endsInEscape(pattern, escape) {
			c.Fail(sqlerr.Unsupported("a LIKE pattern that ends in its escape character").Hint("Double it, to match it."))
		}
		w.End(appendLikePattern(w.Room(len("[[]")*len(pattern)), pattern, escape))
	})
})

func endsInEscape(pattern, escape []byte) (isOdd bool) {
	for len(escape) > 0 && bytes.HasSuffix(pattern, escape) {
		pattern, isOdd = pattern[:len(pattern)-len(escape)], !isOdd
	}
	return isOdd
}

func appendLikePattern(dst, pattern, escape []byte) []byte {
	for len(pattern) > 0 {
		if rest, escaped := bytes.CutPrefix(pattern, escape); escaped && len(escape) > 0 && len(rest) > 0 {
			if rest[0] == '%' || rest[0] == '_' || bytes.HasPrefix(rest, escape) {
				dst = append(dst, escape...)
			}
			pattern = rest
		}
		if pattern[0] == '[' {
			dst = append(dst, "[[]"...)
		} else {
			dst = append(dst, pattern[0])
		}
		pattern = pattern[1:]
	}
	return dst
}
