package collate

import (
	"bytes"
	"unicode/utf8"
)

//go:generate go run ./gen

// runeMap maps characters through pages of 256; an absent page or a zero entry means "itself".
type runeMap [0x200]*[256]rune

var lowerOf, baseOf = newRuneMap(casePairs), newRuneMap(accentPairs)

func newRuneMap(pairs string) *runeMap {
	m, runes := new(runeMap), []rune(pairs)
	for i := 0; i < len(runes); i += 2 {
		from := runes[i]
		if m[from>>8] == nil {
			m[from>>8] = new([256]rune)
		}
		m[from>>8][from&0xff] = runes[i+1]
	}
	return m
}

func (m *runeMap) of(r rune) rune {
	if page := int(r >> 8); page < len(m) && m[page] != nil && m[page][r&0xff] != 0 {
		return m[page][r&0xff]
	}
	return r
}

func lowerASCII(b byte) byte {
	if b-'A' <= 'Z'-'A' {
		return b | 0x20
	}
	return b
}

// Char is a folded character, and the bytes it took before folding.
type Char struct {
	Rune rune
	Size int
}

// Next folds the first character of text.
func (c Collation) Next(text []byte) Char {
	if b := text[0]; b < utf8.RuneSelf {
		if c.IgnoresCase() {
			b = lowerASCII(b)
		}
		return Char{rune(b), 1}
	}
	r, size := utf8.DecodeRune(text)
	if c.IgnoresCase() {
		r = lowerOf.of(r)
	}
	if c.IgnoresAccents() {
		if r = baseOf.of(r); c.IgnoresCase() {
			r = lowerOf.of(r)
		}
	}
	return Char{r, size}
}

// AppendFolded writes text without the differences that c ignores, but with its trailing spaces.
func (c Collation) AppendFolded(dst, text []byte) []byte {
	if c&linguistic == 0 {
		return append(dst, text...)
	}
	for len(text) > 0 {
		char := c.Next(text)
		dst, text = utf8.AppendRune(dst, char.Rune), text[char.Size:]
	}
	return dst
}

// FoldName returns the one spelling shared by all identifiers that differ only in case.
func FoldName(name string) string {
	var buf [64]byte
	return string(Default.AppendFolded(buf[:0], []byte(name)))
}

// SameName reports whether two identifiers differ at most in case.
func SameName(a, b string) bool {
	n, ok := Default.Prefix([]byte(a), []byte(b))
	return ok && n == len(a)
}

// Prefix reports whether text starts with prefix, and how many of its bytes match.
func (c Collation) Prefix(text, prefix []byte) (size int, ok bool) {
	if c&linguistic == 0 {
		return len(prefix), bytes.HasPrefix(text, prefix)
	}
	for len(prefix) > 0 {
		if size == len(text) {
			return 0, false
		}
		x, y := c.Next(text[size:]), c.Next(prefix)
		if x.Rune != y.Rune {
			return 0, false
		}
		size, prefix = size+x.Size, prefix[y.Size:]
	}
	return size, true
}

// Index returns the bounds of the first match of needle in text, or -1.
func (c Collation) Index(text, needle []byte) (start, end int) {
	if c&(ignoreCase|ignoreAccents) == 0 || len(needle) == 0 {
		start = bytes.Index(text, needle)
		return start, start + len(needle)
	}
	first := c.Next(needle).Rune
	for start < len(text) {
		char := Char{rune(text[start]), 1}
		if char.Rune >= utf8.RuneSelf || char.Rune|0x20 == first|0x20 {
			char = c.Next(text[start:])
		}
		if char.Rune == first {
			if size, ok := c.Prefix(text[start:], needle); ok {
				return start, start + size
			}
		}
		start += char.Size
	}
	return -1, -1
}

// MayFoldToASCII reports whether a character of text outside ASCII may equal one inside it.
func (c Collation) MayFoldToASCII(text []byte) bool {
	const kelvinSign, longS = "\u212a", "\u017f"
	return c.IgnoresAccents() ||
		c.IgnoresCase() && (bytes.Contains(text, []byte(kelvinSign)) || bytes.Contains(text, []byte(longS)))
}
