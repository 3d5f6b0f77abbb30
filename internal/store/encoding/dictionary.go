package encoding

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Dictionary finds the distinct rows of a vector of bytes, NULL among them, and each row's place in
// that list. It returns nil if they are too many to pay. The vector is flat, or has a Portable dictionary.
func Dictionary(a *vector.Arena, v *vector.Vector) (entries *vector.Vector, codes []int64) {
	if v.Dict == nil {
		return distinct(a, v, v.Len/2)
	}
	isUsed, used := vector.Zeroed[bool](a, v.Dict.Len), a.Mask(v.Dict.Len)
	for _, code := range v.Ints {
		isUsed[code] = true
	}
	kernel.IsTrue(used, isUsed)
	kept, recoded := a.Where(used), vector.Make[int64](a, v.Dict.Len)
	entries, codes = distinct(a, v.Dict.Take(a, kept), v.Dict.Len) // which are too few to be given up on
	kernel.Scatter(recoded, codes, kept.Rows)
	codes = vector.Make[int64](a, v.Len)
	kernel.Gather(codes, recoded, v.Ints)
	return entries, codes
}

func distinct(a *vector.Arena, v *vector.Vector, most int) (entries *vector.Vector, codes []int64) {
	const trialRows = 4096
	d := dictionary{values: v, slots: vector.Zeroed[int32](a, 1<<bits.Len(uint(v.Len+1))), firsts: vector.Make[int32](a, v.Len)[:0]}
	d.prints, codes = vector.Zeroed[fingerprint](a, 1), vector.Make[int64](a, v.Len)
	prints := vector.Make[fingerprint](a, min(v.Len, kernel.CachedRows))
	for from, to := range kernel.Pieces(v.Len) {
		d.prints = vector.Reserve(a, d.prints, to-from)
		d.code(codes[from:to], prints[:to-from], from)
		if count := len(d.firsts); count > most || to >= trialRows && count > to-to/20 {
			return nil, nil
		}
	}
	sortSmall(v, d.firsts, codes)
	return v.Take(a, a.Pick(d.firsts)), codes
}

// A dictionary is a hash table with linear probing.
type dictionary struct {
	values *vector.Vector
	slots  []int32       // each has a code plus one, or zero
	prints []fingerprint // by code plus one
	firsts []int32       // the first row with each code
}

// code finds the codes of some rows. Its first loops have few branches, so their cache misses overlap.
func (d *dictionary) code(codes []int64, prints []fingerprint, firstRow int) {
	for i := range prints {
		prints[i] = fingerprintOf(d.values, firstRow+i)
	}
	slots, known := d.slots, d.prints
	for i, own := range prints {
		entry := slots[own.hash()&(len(slots)-1)]
		isFound := (known[entry].head^own.head)|(known[entry].tail^own.tail) == 0
		codes[i] = int64(entry)&-int64(kernel.Bit(isFound)) - 1
	}
	for i, own := range prints {
		if codes[i] < 0 || own.tail == hashedTail && !d.hasText(codes[i], firstRow+i) {
			codes[i] = d.insert(own, firstRow+i)
		}
	}
}

func (d *dictionary) hasText(code int64, row int) bool {
	return bytes.Equal(d.values.Bytes(int(d.firsts[code])), d.values.Bytes(row))
}

// insert returns the code of a row, which is a new one unless an earlier row has its value.
func (d *dictionary) insert(own fingerprint, row int) int64 {
	for at := own.hash(); ; at++ {
		slot := &d.slots[at&(len(d.slots)-1)]
		if *slot == 0 {
			d.prints, d.firsts = append(d.prints, own), append(d.firsts, int32(row))
			*slot = int32(len(d.firsts))
			return int64(*slot - 1)
		}
		if code := int64(*slot - 1); d.prints[*slot] == own && (own.tail != hashedTail || d.hasText(code, row)) {
			return code
		}
	}
}

// A fingerprint is the bytes of a short text, with its length in the last. That of a longer text is a hash.
type fingerprint struct{ head, tail uint64 }

const (
	fingerprintBytes            = 16
	nullTail, hashedTail uint64 = 0xfe << 56, 0xff << 56
)

func fingerprintOf(v *vector.Vector, row int) fingerprint {
	text := v.Bytes(row)
	size := len(text)
	switch {
	case v.IsNull(row):
		return fingerprint{tail: nullTail}
	case size >= fingerprintBytes:
		return fingerprint{xxh3.Hash(text), hashedTail}
	case cap(text) < fingerprintBytes:
		text = append(make([]byte, 0, fingerprintBytes), text...)
	}
	text, kept := text[:fingerprintBytes], &prefixMasks[size]
	return fingerprint{binary.LittleEndian.Uint64(text) & kept.head, binary.LittleEndian.Uint64(text[8:])&kept.tail | uint64(size)<<56}
}

var prefixMasks = func() (masks [fingerprintBytes]fingerprint) {
	for size := range masks {
		masks[size] = fingerprint{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func (f fingerprint) hash() int {
	high, low := bits.Mul64(f.head^0x9e3779b97f4a7c15, f.tail^0xc2b2ae3d27d4eb4f)
	return int((high ^ low) * 0xd6e8feb86659fd93 >> 32)
}

// sortSmall orders a short dictionary, so that segments with the same values give them the same codes.
func sortSmall(v *vector.Vector, firsts []int32, codes []int64) {
	var renumbered [256]int64
	if len(firsts) > len(renumbered) {
		return
	}
	slices.SortStableFunc(firsts, func(a, b int32) int { return bytes.Compare(v.Bytes(int(a)), v.Bytes(int(b))) })
	for code, first := range firsts {
		renumbered[codes[first]] = int64(code)
	}
	for i, code := range codes {
		codes[i] = renumbered[byte(code)]
	}
}
