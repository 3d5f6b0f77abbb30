package collate

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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
		r = baseOf.of(r)
		if c.IgnoresCase() {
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
		if word, ok := c.foldedWord(text); ok {
			dst, text = binary.LittleEndian.AppendUint64(dst, word), text[8:]
			continue
		}
		char := c.Next(text)
		dst, text = utf8.AppendRune(dst, char.Rune), text[char.Size:]
	}
	return dst
}

const eachByte = 0x0101010101010101

// foldedWord folds the next eight bytes of text at once, if there are so many and all are ASCII.
func (c Collation) foldedWord(text []byte) (word uint64, ok bool) {
	if len(text) < 8 {
		return 0, false
	}
	word = binary.LittleEndian.Uint64(text)
	return lowerWord(word, foldIf(c.IgnoresCase())), word&highBits == 0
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
		if b := prefix[0]; b == text[size] && b < utf8.RuneSelf {
			size, prefix = size+1, prefix[1:]
			continue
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
	first := c.Next(needle)
	for start < len(text) {
		start += skip(text[start:], needle)
		if start == len(text) {
			break
		}
		char := c.Next(text[start:])
		if char.Rune == first.Rune {
			if size, ok := c.Prefix(text[start:], needle); ok {
				return start, start + size
			}
		}
		start += char.Size
	}
	return -1, -1
}

// skip passes, eight bytes at a time, over ASCII text that lacks the first two letters of needle in either case.
func skip(text, needle []byte) (n int) {
	gap := min(len(needle)-1, 1)
	if needle[0]|needle[gap] >= utf8.RuneSelf {
		return 0
	}
	first, second := uint64(needle[0])*eachByte|caseBits, uint64(needle[gap])*eachByte|caseBits
	for ; n+9 <= len(text); n += 8 {
		x, y := binary.LittleEndian.Uint64(text[n:]), binary.LittleEndian.Uint64(text[n+gap:])
		differs := (x | caseBits ^ first) | (y | caseBits ^ second)
		if stops := ((differs-eachByte)&^differs | x | y) & highBits; stops != 0 {
			return n + bits.TrailingZeros64(stops)/8
		}
	}
	return n
}

// MayFoldTo reports whether a character of text outside ASCII may equal one of those in an ASCII needle.
func (c Collation) MayFoldTo(text, needle []byte) bool {
	const kelvinSign, longS = "\u212a", "\u017f"
	return c.IgnoresAccents() || c.IgnoresCase() && (bytes.ContainsAny(needle, "kK") && bytes.Contains(text, []byte(kelvinSign)) ||
		bytes.ContainsAny(needle, "sS") && bytes.Contains(text, []byte(longS)))
}
