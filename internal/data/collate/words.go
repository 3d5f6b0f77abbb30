package collate

import (
	"encoding/binary"
	"math"
)

// Short ASCII text fits in one integer, which then stands for it. These words are not stored, so they may change.

const (
	wordBytes = 8
	// Hashed is the bit of a word that is a hash, and not the text itself.
	Hashed = 1 << 63
	// NoText is a word that no text has.
	NoText = 1 << 55
	// NoLead is the lead of a text whose first bytes are not all ASCII.
	NoLead = math.MaxUint64
)

// firstWord returns the first bytes of text, the first highest, and zeros after a short one.
func firstWord(text []byte) uint64 {
	if cap(text) < wordBytes {
		text = append(make([]byte, 0, wordBytes), text...)
	}
	return binary.BigEndian.Uint64(text[:wordBytes]) &^ (math.MaxUint64 >> (8 * uint(len(text))))
}

// lowerWord is lowerASCII for each byte of a word of ASCII. A fold of zero leaves it as it is.
func lowerWord(word, fold uint64) uint64 {
	isUpper := (word + (0x80-'A')*eachByte) &^ (word + (0x7f-'Z')*eachByte)
	return word | isUpper>>2&fold
}

func foldIf(ok bool) uint64 {
	if ok {
		return caseBits
	}
	return 0
}

// isShort reports whether firstWord tells a text apart from all others.
func isShort(text []byte) bool {
	return len(text) == 0 || len(text) <= wordBytes && text[len(text)-1] != 0
}

// Words gives each span of data a word that texts equal under c share. Unless it is Hashed, no other text has it.
func (c Collation) Words(dst []uint64, data []byte, starts, ends []uint32) {
	fold, ends, dst := foldIf(c.IgnoresCase()), ends[:len(starts)], dst[:len(starts)]
	for i, start := range starts {
		text := data[start:ends[i]]
		if n := len(text); n > 0 && text[n-1] <= ' ' {
			text = c.Trim(text)
		}
		if isShort(text) {
			if word := firstWord(text); word&highBits == 0 {
				dst[i] = lowerWord(word, fold)
				continue
			}
		}
		hash, seen := hashWords(text, fold)
		dst[i] = hash | Hashed
		if c.mayFold(text, seen) {
			dst[i] = c.wordOfFolded(text)
		}
	}
}

func (c Collation) wordOfFolded(text []byte) uint64 {
	var buf [256]byte
	text = c.AppendFolded(buf[:0], text)
	if isShort(text) && IsASCII(text) {
		return firstWord(text)
	}
	hash, _ := hashWords(text, foldIf(c.IgnoresCase()))
	return hash | Hashed
}

// Leads gives each span of data a number. Of two texts whose numbers differ, and are not NoLead, the lower comes first.
func (c Collation) Leads(dst []uint64, data []byte, starts, ends []uint32) {
	fold, ends, dst := foldIf(c&linguistic != 0), ends[:len(starts)], dst[:len(starts)]
	for i, start := range starts {
		text := data[start:ends[i]]
		if n := len(text); n > 0 && text[n-1] <= ' ' {
			text = c.Trim(text)
		}
		word := firstWord(text)
		dst[i] = lowerWord(word, fold)
		if word&highBits != 0 {
			dst[i] = NoLead
		}
	}
}

// Precedes reports whether two leads prove that the first text comes before the second.
func Precedes(a, b uint64) bool { return a < b && b != NoLead }
