package textfn

import (
	"unicode"
	"unicode/utf8"

	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/function"
)

func init() {
	same := function.TypeOfArg(0)
	topic.Define("UPPER").Does("Converts to upper case.", "UPPER('öl')", "ÖL").On("text", same, changeCase('a', unicode.ToUpper))
	topic.Define("LOWER").Does("Converts to lower case.", "LOWER('ÀÉ')", "àé").On("text", same, changeCase('A', unicode.ToLower))
	topic.Define("INITCAP").Does("Capitalizes each word.", "INITCAP('big DATA')", "Big Data").On("text", same, initCap)
}

// flipCase copies text, changing the case of the 26 ASCII letters from first, eight bytes at a time.
func flipCase(a *vector.Arena, text *vector.Vector, first byte) *vector.Vector {
	const ones = 0x0101010101010101
	packed := vector.NewBuilder(a, types.ClassBytes, text.Len)
	packed.Append(a, vector.Column{Vector: text})
	out := packed.Vector()
	from, past := ones*uint64(0x80-first), ones*uint64(0x80-first-26)
	whole := len(out.Data) &^ 7
	words, rest := kernel.Reinterpret[uint64](out.Data[:whole]), out.Data[whole:]
	for i, word := range words {
		low := word & (0x7f * ones)
		letters := (low + from) &^ (low + past | word) & (0x80 * ones)
		words[i] = word ^ letters>>2
	}
	for i, b := range rest {
		if b-first < 26 {
			rest[i] ^= 0x20
		}
	}
	return out
}

// changeCase maps the ASCII letters from first by itself, and other characters with change.
func changeCase(first byte, change func(rune) rune) function.Kernel {
	return func(c *function.Call) (*vector.Vector, error) {
		flipped := flipCase(c.Arena, c.Args[0], first)
		if flipped.ASCII {
			return flipped, nil
		}
		return c.Texts(func(w *vector.TextWriter, i int) {
			text := flipped.Bytes(i)
			if collate.IsASCII(text) {
				w.Add(text)
				return
			}
			dst := w.Room(2 * len(text))
			for _, r := range string(text) {
				if r >= utf8.RuneSelf {
					r = change(r)
				}
				dst = utf8.AppendRune(dst, r)
			}
			w.End(dst)
		})
	}
}

func initCap(c *function.Call) (*vector.Vector, error) {
	return c.Texts(func(w *vector.TextWriter, i int) {
		text, inWord := c.Args[0].Bytes(i), false
		dst := w.Room(2 * len(text))
		for _, r := range string(text) {
			if inWord {
				dst = utf8.AppendRune(dst, unicode.ToLower(r))
			} else {
				dst = utf8.AppendRune(dst, unicode.ToUpper(r))
			}
			inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
		}
		w.End(dst)
	})
}
