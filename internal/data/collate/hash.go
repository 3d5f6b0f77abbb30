package collate

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	highBits = 0x8080808080808080
	caseBits = 0x2020202020202020
)

// Hash returns a hash that texts equal under c share.
func (c Collation) Hash(text []byte) uint64 {
	text = c.Trim(text)
	blur := foldIf(c.IgnoresCase())
	hash, seen := hashWords(text, blur)
	if c.mayFold(text, seen) {
		var buf [256]byte
		hash, _ = hashWords(c.AppendFolded(buf[:0], text), blur)
	}
	return hash
}

// mayFold is foldsBeyondASCII, given all the words of text ORed.
func (c Collation) mayFold(text []byte, seen uint64) bool {
	return seen&highBits != 0 && c&(ignoreCase|ignoreAccents) != 0 && c.foldsBeyondASCII(text)
}

// foldsBeyondASCII reports whether folding changes any character of text that is not ASCII.
func (c Collation) foldsBeyondASCII(text []byte) bool {
	for len(text) > 0 {
		switch {
		case len(text) >= 8 && binary.LittleEndian.Uint64(text)&highBits == 0:
			text = text[8:]
		case text[0] < utf8.RuneSelf:
			text = text[1:]
		default:
			r, size := utf8.DecodeRune(text)
			if r == utf8.RuneError || c.Next(text).Rune != r {
				return true
			}
			text = text[size:]
		}
	}
	return false
}

// hashWords hashes text with the bits of blur set in every word, which folds
// ASCII letters without a pass of its own. It also returns all words ORed.
func hashWords(text []byte, blur uint64) (hash, seen uint64) {
	const k0, k1, k2 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0xd6e8feb86659fd93
	le, n := binary.LittleEndian, len(text)
	hash = k0 * uint64(n+1)
	var a, b uint64
	switch {
	case n > 16:
		for rest := text; len(rest) > 16; rest = rest[16:] {
			a, b = le.Uint64(rest), le.Uint64(rest[8:])
			seen |= a | b
			hash = foldedProduct((a|blur)^k1, (b|blur)^hash)
		}
		a, b = le.Uint64(text[n-16:]), le.Uint64(text[n-8:])
	case n >= 8:
		a, b = le.Uint64(text), le.Uint64(text[n-8:])
	case n >= 4:
		a, b = uint64(le.Uint32(text)), uint64(le.Uint32(text[n-4:]))
	case n > 0:
		a = uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16
	}
	return foldedProduct(foldedProduct((a|blur)^k1, (b|blur)^hash), k2), seen | a | b
}

func foldedProduct(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
