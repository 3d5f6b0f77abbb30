package textfn

import (
	"bytes"
	"math"
	"unicode/utf8"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
)

func init() {
	topic.Define("ASCII").
		Does("Gives the first character's first byte in its collation's code page, or if that lacks it, its code point.", "ASCII('Az')", "65").
		On("text", anInt, firstCode(true)).
		In(dialect.Postgres, "Gives the code point, or 0 for the empty string.").On("text", anInt, codePoint)
	topic.Define("UNICODE").Does("Gives the first character's code point.", "UNICODE(N'Ж')", "1046").On("text", anInt, firstCode(false))
	topic.Define("CHAR").Does("Gives the character with a code in the database's code page.", "CHAR(66)", "B").
		On("integer", aText, codePageCharacter)
	topic.Define("NCHAR", "CHR").Does("Gives the character with a code point.", "NCHAR(8364)", "€").
		On("integer", function.Returns(types.NationalText), unicodeCharacter).
		In(dialect.Postgres, "Zero, or a number that is no character's, is an error.").On("integer", aText, checkedCharacter)
	topic.Define("SOUNDEX").Does("Gives a four-character code for how a word sounds.", "SOUNDEX('Meyer')", "M600").
		On("text", aText, soundexes)
	topic.Define("DIFFERENCE").Does("Rates how alike two SOUNDEX codes are, from 0 to 4.", "DIFFERENCE('Meyer', 'Maier')", "4").
		On("text, text", anInt, difference)
}

func firstCode(inCodePage bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		page, encoded := c.Types[0].Collation.CodePage(), make([]byte, 0, utf8.UTFMax)
		return c.Ints(func(i int) int64 {
			text := c.Args[0].Bytes(i)
			r, size := utf8.DecodeRune(text)
			if size == 0 {
				c.Null(i)
			} else if inCodePage && size > 1 {
				if code := page.Encode(encoded, text[:size]); page.IsUTF8() || !bytes.Equal(code, text[:size]) {
					return int64(code[0])
				}
			}
			return int64(r)
		})
	}
}

func codePageCharacter(c *function.Call) (*vector.Vector, error) {
	page, encoded := c.Result.Collation.CodePage(), make([]byte, 1)
	return c.Texts(func(w *vector.TextWriter, i int) {
		code := c.Args[0].Ints[i]
		encoded[0] = byte(code)
		dst := w.Room(utf8.UTFMax)
		text := page.Decode(dst, encoded)
		// Where a character may have several bytes, a high one alone is none.
		if r, _ := utf8.DecodeRune(text[len(dst):]); code < 0 || code > math.MaxUint8 || r == utf8.RuneError {
			c.Null(i)
			text = dst
		}
		w.End(text)
	})
}

func unicodeCharacter(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		code := c.Args[0].Ints[i]
		if code < 0 || code > utf8.MaxRune {
			c.Null(i)
		}
		w.End(utf8.AppendRune(w.Room(utf8.UTFMax), rune(code)))
	})
}

// soundex codes the first word. A vowel separates two like consonants; H and W do not.
func soundex(text []byte) [4]byte {
	const digits = "0123012-02245501262301-202"
	code, n, previous := [4]byte{'0', '0', '0', '0'}, 0, byte(0)
	for _, b := range text {
		if !isASCIILetter(rune(b)) || n == len(code) {
			break
		}
		digit := digits[b|0x20-'a']
		switch {
		case n == 0:
			code[0], n = b&^0x20, 1
		case digit == '-':
			continue
		case digit != '0' && digit != previous:
			code[n], n = digit, n+1
		}
		previous = digit
	}
	return code
}

func soundexes(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		code := soundex(c.Args[0].Bytes(i))
		w.Add(code[:])
	})
}

// difference is the length of the longest subsequence that two codes share.
func difference(c *function.Call) (*vector.Vector, error) {
	return c.Ints(func(i int) int64 {
		var longest [5][5]int64
		second := soundex(c.Args[1].Bytes(i))
		for x, a := range soundex(c.Args[0].Bytes(i)) {
			for y, b := range second {
				longest[x+1][y+1] = max(longest[x][y+1], longest[x+1][y])
				if a == b {
					longest[x+1][y+1] = longest[x][y] + 1
				}
			}
		}
		return longest[4][4]
	})
}

func isASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }
