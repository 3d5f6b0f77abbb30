package textfn

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	national := types.Text
	national.National = true
	topic.Define("ASCII").Does("Gives the first character's code in Windows-1252, or else in Unicode.", "ASCII('Az')", "65").
		On("text", anInt, firstCode(true))
	topic.Define("UNICODE").Does("Gives the first character's code point.", "UNICODE(N'Ж')", "1046").On("text", anInt, firstCode(false))
	topic.Define("CHAR").Does("Gives the character with a code in Windows-1252.", "CHAR(66)", "B").
		On("integer", aText, character(0xff, func(code int64) rune { return charmap.Windows1252.DecodeByte(byte(code)) }))
	topic.Define("NCHAR", "CHR").Does("Gives the character with a code point.", "NCHAR(8364)", "€").
		On("integer", function.Returns(national), character(utf8.MaxRune, func(code int64) rune { return rune(code) }))
	topic.Define("SOUNDEX").Does("Gives a four-character code for how a word sounds.", "SOUNDEX('Meyer')", "M600").
		On("text", aText, soundexes)
	topic.Define("DIFFERENCE").Does("Rates how alike two SOUNDEX codes are, from 0 to 4.", "DIFFERENCE('Meyer', 'Maier')", "4").
		On("text, text", anInt, difference)
}

func firstCode(inCodePage bool) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Ints(func(i int) int64 {
			r, size := utf8.DecodeRune(c.Args[0].Bytes(i))
			if size == 0 {
				c.Null(i)
			} else if inCodePage && size > 1 {
				if b, ok := charmap.Windows1252.EncodeRune(r); ok {
					return int64(b)
				}
			}
			return int64(r)
		})
	}
}

func character(last int64, decode func(code int64) rune) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		return c.Texts(func(w *vector.TextWriter, i int) {
			code := c.Args[0].Ints[i]
			if code < 0 || code > last {
				c.Null(i)
			}
			w.End(utf8.AppendRune(w.Room(utf8.UTFMax), decode(code)))
		})
	}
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
