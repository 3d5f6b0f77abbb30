// Package collate compares, orders and hashes UTF-8 text.
//
// Two texts are equal when their folded forms are: trailing spaces cut, and
// case or accents removed as the collation says. Linguistic order is by base
// letter, then accent, then case.
//
// Hashes place rows in distributions, so they and the tables behind folding
// are part of the storage format. The tables are checked in, not taken from
// the unicode package, which changes with Go's version.
package collate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"unicode/utf8"
)

// Collation is a set of rules for comparing text, and the code page that a varchar has as bytes.
type Collation uint16

const (
	padded Collation = 1 << iota
	linguistic
	ignoreCase
	ignoreAccents
	padIsZero

	codePageShift = iota // the bits from here up are a position in codePages
)

const (
	// Exact compares every byte, trailing spaces too. Binary types use it.
	Exact Collation = 0
	// Binary compares code points.
	Binary = padded
	// ZeroPadded compares bytes, but for trailing zeros. Binary data has it where some may come from a binary(n).
	ZeroPadded = padded | padIsZero
	// Default ignores case and respects accents.
	Default = padded | linguistic | ignoreCase
	// DefaultName is the name of Default.
	DefaultName = "SQL_Latin1_General_CP1_CI_AS"
	// UTF8 is Exact for text whose bytes are to stay as they are held.
	UTF8 Collation = 1 << codePageShift
	// C is PostgreSQL's collation of that name, in which case and trailing spaces count.
	C = UTF8
	// Caseless ignores case, and nothing else.
	Caseless = linguistic | ignoreCase
)

// Rules returns c without its code page, which has no part in comparing.
func (c Collation) Rules() Collation { return c & (1<<codePageShift - 1) }

// Padded returns c, ignoring trailing spaces.
func (c Collation) Padded() Collation { return c | padded }

// Unpadded returns c, counting trailing spaces.
func (c Collation) Unpadded() Collation { return c &^ padded }

// IgnoresCase reports whether 'a' equals 'A'.
func (c Collation) IgnoresCase() bool { return c&ignoreCase != 0 }

// IgnoresAccents reports whether 'é' equals 'e'.
func (c Collation) IgnoresAccents() bool { return c&ignoreAccents != 0 }

// Trim cuts the trailing spaces, or zeros, that comparison ignores.
func (c Collation) Trim(text []byte) []byte {
	pad := byte(' ')
	if c&padIsZero != 0 {
		pad = 0
	}
	for c&padded != 0 && len(text) > 0 && text[len(text)-1] == pad {
		text = text[:len(text)-1]
	}
	return text
}

// Equal reports whether a and b are the same text under c.
func (c Collation) Equal(a, b []byte) bool {
	if string(a) == string(b) {
		return true
	}
	a, b = c.Trim(a), c.Trim(b)
	if c&linguistic == 0 {
		return string(a) == string(b)
	}
	for len(a) > 0 && len(b) > 0 {
		x, y := c.Next(a), c.Next(b)
		if x.Rune != y.Rune {
			return false
		}
		a, b = a[x.Size:], b[y.Size:]
	}
	return len(a) == len(b)
}

// Compare orders a and b as their sort keys would.
func (c Collation) Compare(a, b []byte) int {
	a, b = c.Trim(a), c.Trim(b)
	if c&linguistic == 0 {
		return bytes.Compare(a, b)
	}
	same := 0
	for ; same+wordBytes <= min(len(a), len(b)); same += wordBytes {
		if word := binary.LittleEndian.Uint64(a[same:]); word&highBits != 0 || word != binary.LittleEndian.Uint64(b[same:]) {
			break
		}
	}
	for ; same < min(len(a), len(b)) && a[same]|b[same] < utf8.RuneSelf; same++ {
		if x, y := lowerASCII(a[same]), lowerASCII(b[same]); x != y {
			return cmp.Compare(x, y)
		}
	}
	if same == min(len(a), len(b)) && (len(a) != len(b) || c.IgnoresCase()) {
		return cmp.Compare(len(a), len(b))
	}
	var x, y [128]byte
	return bytes.Compare(c.AppendSortKey(x[:0], a), c.AppendSortKey(y[:0], b))
}

// AppendSortKey writes bytes whose order is the order of text under c.
//
//	base letters [0 accented letters, if any] [0 0 letters with case swapped]
func (c Collation) AppendSortKey(dst, text []byte) []byte {
	text = c.Trim(text)
	if c&linguistic == 0 {
		return append(dst, text...)
	}
	start := len(dst)
	dst = (Default | ignoreAccents).AppendFolded(dst, text)
	end := len(dst)
	if !c.IgnoresAccents() && !IsASCII(text) {
		dst = Default.AppendFolded(append(dst, 0), text)
		if bytes.Equal(dst[start:end], dst[end+1:]) {
			dst = dst[:end]
		}
	}
	if !c.IgnoresCase() {
		dst = append(dst, 0, 0)
		for _, b := range c.AppendFolded(nil, text) {
			dst = append(dst, ^b) // lower case has the higher code point, and sorts first
		}
	}
	return dst
}

// IsASCII reports whether each character of text is one byte.
func IsASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		seen |= uint64(b)
	}
	return seen&highBits == 0
}

// CountChars counts the characters of valid UTF-8, by counting the bytes that continue one.
func CountChars(text []byte) int {
	chars := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		chars -= int((word &^ (word << 1) & highBits >> 7) * eachByte >> 56)
	}
	for _, b := range text {
		if !utf8.RuneStart(b) {
			chars--
		}
	}
	return chars
}
