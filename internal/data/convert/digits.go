package convert

import (
	"encoding/binary"
	"math"
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Text of the form -123.45, which is nearly all that files have, is read eight digits at a time.

const mostPlainDigits = 19

var tens = func() (powers [mostPlainDigits + 1]uint64) {
	for i := range powers {
		powers[i] = uint64(math.Pow10(i))
	}
	return powers
}()

// A plainNumber is digits×10⁻ᵖˡᵃᶜᵉˢ.
type plainNumber struct {
	digits     uint64
	places     int
	hasPoint   bool
	isNegative bool
}

const (
	wordBytes = 8
	eachByte  = 0x0101010101010101
)

// In these, a word is eight characters less '0', the first lowest.

// nonDigits returns the top bit of each byte that is no digit.
func nonDigits(word uint64) uint64 {
	return (word&(0x7f*eachByte) + (0x80-10)*eachByte | word) & (0x80 * eachByte)
}

func valueOfDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

func parsePlain(text []byte) (n plainNumber, ok bool) {
	size := len(text)
	if size == 0 || size > mostPlainDigits+len("-.") {
		return n, false
	}
	var room [mostPlainDigits + len("-.") + wordBytes]byte
	if cap(text) < size+wordBytes {
		text = append(room[:0], text...)
	}
	text, n.isNegative = text[:size+wordBytes], text[0] == '-'
	first, point := kernel.Bit(n.isNegative), size
	for at := first; ; {
		word := binary.LittleEndian.Uint64(text[at:]) ^ '0'*eachByte
		count := min(bits.TrailingZeros64(nonDigits(word))>>3, size-at)
		n.digits, at = n.digits*tens[count]+valueOfDigits(word<<uint(64-8*count)), at+count
		switch {
		case at == size:
			n.places = max(size-point-1, 0)
			return n, point > first && point-first+n.places <= mostPlainDigits
		case count == wordBytes:
		case text[at] == '.' && !n.hasPoint:
			n.hasPoint, point, at = true, at, at+1
		default:
			return n, false
		}
	}
}

// scaled returns the number's digits at a scale, unless that takes rounding or more than 64 bits.
func (n plainNumber) scaled(scale int) (x int64, ok bool) {
	if n.places > scale || n.hasPoint && scale == 0 {
		return 0, false
	}
	high, low := bits.Mul64(n.digits, tens[scale-n.places])
	sign := -int64(kernel.Bit(n.isNegative))
	return int64(low) ^ sign - sign, high == 0 && low <= math.MaxInt64
}

// float returns the nearest. It divides exactly, and leaves the one rounding to the conversion.
func (n plainNumber) float() (f float64) {
	const exactInFloat = 1 << 53
	if n.digits <= exactInFloat {
		f = float64(int64(n.digits)) / math.Pow10(n.places)
	} else {
		up, down := bits.LeadingZeros64(n.digits), bits.LeadingZeros64(tens[n.places])
		dividend := n.digits << up
		quotient, rest := bits.Div64(dividend>>2, dividend<<62, tens[n.places]<<down)
		f = math.Ldexp(float64(int64(quotient)|int64(kernel.Bit(rest != 0))), down-up-62)
	}
	return math.Float64frombits(math.Float64bits(f) | uint64(kernel.Bit(n.isNegative))<<63)
}

// parseShort reads, with no branch, the numbers that fit a word and have just the places of a scale. It gives the others notShort.
func parseShort(values []int64, data []byte, starts, ends []uint32, scale int) {
	var point, whole uint64 // the byte of the one, and the bytes before it
	shortest := uint32(1)
	if scale > 0 {
		point, shortest = uint64(0xff<<56)>>(8*scale), uint32(len("0.")+scale)
		whole = point&-point - 1
	}
	if len(data) < wordBytes || shortest > wordBytes {
		kernel.Fill(values, notShort)
		return
	}
	blank, ends, values := '0'*eachByte^('.'^'0')*eachByte&point, ends[:len(starts)], values[:len(starts)]
	for i, start := range starts {
		end := max(ends[i], wordBytes)
		sign := uint32(kernel.Bit(data[min(start, end-1)] == '-'))
		size := ends[i] - start - sign
		word := (binary.LittleEndian.Uint64(data[end-wordBytes:end]) ^ blank) & (math.MaxUint64 << ((64 - 8*size) & 63))
		x := int64(valueOfDigits(word&whole<<8|word&^whole)) ^ -int64(sign) + int64(sign)
		if nonDigits(word)|word&point|uint64(end^ends[i])|uint64(kernel.Bit(size-shortest > wordBytes-shortest)) != 0 {
			x = notShort
		}
		values[i] = x
	}
}

const notShort = math.MinInt64

// parsePlainNumbers reads text that needs no rounding at a scale of at most 18, or returns nil.
func parsePlainNumbers(a *vector.Arena, text *vector.Vector, scale int) *vector.Vector {
	out, others := vector.NewInts(a, text.Len), a.Mask(text.Len)
	parseShort(out.Ints, text.Data, text.Starts, text.Ends, scale)
	if text.Nulls != nil {
		kernel.FillWhere(out.Ints, 0, text.NullRows(a))
	}
	kernel.InRange(others, kernel.Whole(out.Ints), notShort, notShort)
	for i := range others.All() {
		n, isPlain := parsePlain(text.Bytes(i))
		x, fits := n.scaled(scale)
		if !isPlain || !fits {
			return nil
		}
		out.Ints[i] = x
	}
	out.Min, out.Max = kernel.MinMax(out.Ints)
	return out
}
