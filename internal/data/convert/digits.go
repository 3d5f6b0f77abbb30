package convert

import (
	"encoding/binary"
	"math"
	"math/bits"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Text of the form -123.45, which is nearly all that files have, is read eight digits at a time.

const (
	mostPlainDigits = 19
	exactInFloat    = 1 << 53
)

var tens, floatTens = powersOfTen[uint64](), powersOfTen[float64]()

func powersOfTen[T uint64 | float64]() (powers [mostPlainDigits + 1]T) {
	for i := range powers {
		powers[i] = T(math.Pow10(i))
	}
	return powers
}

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
	if n.digits <= exactInFloat {
		f = float64(int64(n.digits)) / floatTens[n.places]
	} else {
		up, down := bits.LeadingZeros64(n.digits), bits.LeadingZeros64(tens[n.places])
		dividend := n.digits << up
		quotient, rest := bits.Div64(dividend>>2, dividend<<62, tens[n.places]<<down)
		const bias, fractionBits = 1023, 52
		f = float64(int64(quotient)|int64(kernel.Bit(rest != 0))) * math.Float64frombits(uint64(bias+down-up-62)<<fractionBits)
	}
	return math.Float64frombits(math.Float64bits(f) | uint64(kernel.Bit(n.isNegative))<<63)
}

// parseFixed reads, with no branch, the numbers that fit a window and have just the places of a scale. It gives the others notFixed.
// The window is a type, so that each length has a loop of its own.
func parseFixed[Window [1]uint64 | [2]uint64 | [3]uint64](values []int64, data []byte, starts, ends []uint32, scale int) {
	var point, whole uint64 // the byte of the one, and the bytes before it, in the last word
	shortest, lastUnit := uint32(1), tens[wordBytes]
	if scale > 0 {
		point, shortest, lastUnit = uint64(0xff<<56)>>(8*scale), uint32(len("0.")+scale), tens[wordBytes-1]
		whole = point&-point - 1
	}
	window := uint32(len(*new(Window)) * wordBytes)
	if len(data) < int(window) || shortest > wordBytes {
		kernel.Fill(values, notFixed)
		return
	}
	longest := min(window, mostPlainDigits)
	blank, ends, values := '0'*eachByte^('.'^'0')*eachByte&point, ends[:len(starts)], values[:len(starts)]
	for i, start := range starts {
		end := max(ends[i], window)
		sign := uint32(kernel.Bit(data[min(start, end-1)] == '-'))
		size := ends[i] - start - sign
		word := (binary.LittleEndian.Uint64(data[end-wordBytes:end]) ^ blank) & lastBytes[size&31]
		x, faults := valueOfDigits(word&whole<<8|word&^whole), nonDigits(word)|word&point
		for taken, unit := uint32(wordBytes), lastUnit; taken < window; taken, unit = taken+wordBytes, unit*tens[wordBytes] {
			word = (binary.LittleEndian.Uint64(data[end-taken-wordBytes:]) ^ '0'*eachByte) & lastBytes[(size-taken)&63]
			x, faults = x+valueOfDigits(word)*unit, faults|nonDigits(word)
			faults |= x >> 63
		}
		value := int64(x) ^ -int64(sign) + int64(sign)
		if faults|uint64(end^ends[i])|uint64(kernel.Bit(size-shortest > longest-shortest)) != 0 {
			value = notFixed
		}
		values[i] = value
	}
}

// lastBytes has the mask for so many of a word. Its upper half is for counts below zero.
var lastBytes = func() (masks [64]uint64) {
	for n := range len(masks) / 2 {
		masks[n] = ^(math.MaxUint64 >> (8 * n))
	}
	return masks
}()

const notFixed = math.MinInt64

// parsePlainNumbers reads text that needs no rounding at a scale of at most 18, or returns nil.
func parsePlainNumbers(a *vector.Arena, text *vector.Vector, scale int) *vector.Vector {
	out, others := vector.NewInts(a, text.Len), a.Mask(text.Len)
	switch longest := likelyLongest(a, text); {
	case longest <= wordBytes:
		parseFixed[[1]uint64](out.Ints, text.Data, text.Starts, text.Ends, scale)
	case longest <= 2*wordBytes:
		parseFixed[[2]uint64](out.Ints, text.Data, text.Starts, text.Ends, scale)
	default:
		parseFixed[[3]uint64](out.Ints, text.Data, text.Starts, text.Ends, scale)
	}
	if text.Nulls != nil {
		kernel.FillWhere(out.Ints, 0, text.NullRows(a))
	}
	kernel.InRange(others, kernel.Whole(out.Ints), notFixed, notFixed)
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

func likelyLongest(a *vector.Arena, text *vector.Vector) int {
	const sampled = 16
	return text.Slice(a, 0, min(text.Len, sampled)).Longest()
}

// parseFloating is parseFixed for floats, whose point may be anywhere. It gives the others NaN.
func parseFloating[Window [1]uint64 | [2]uint64](values []float64, data []byte, starts, ends []uint32) {
	window := uint32(len(*new(Window)) * wordBytes)
	ends, values = ends[:len(starts)], values[:len(starts)]
	for i, start := range starts {
		end := ends[i]
		values[i] = math.NaN()
		if end < window || end-start-1 >= window {
			continue
		}
		sign := uint32(kernel.Bit(data[start] == '-'))
		size := end - start - sign
		var digits, faults, points, places uint64
		for left := window; left > 0; left -= wordBytes {
			word := (binary.LittleEndian.Uint64(data[end-left:]) ^ '0'*eachByte) & lastBytes[(size+wordBytes-left)&63]
			point := nonDigits(word) >> 7 // the low bit of its byte
			hasPoint := uint64(kernel.Bit(point != 0))
			whole, pointByte := point-hasPoint, point*0xff
			faults |= (word ^ ('.'^'0')*eachByte) & pointByte // it is something else
			faults |= point & whole                           // there is a second
			closedUp := word&whole<<8 | word&^(whole|pointByte)
			digits = digits*tens[wordBytes-hasPoint] + valueOfDigits(closedUp)
			bytesAfter := point * 0x0706050403020100 >> 56
			places += points*wordBytes + bytesAfter
			points += hasPoint
		}
		if faults == 0 && points <= 1 && uint64(size) > places+points && digits <= exactInFloat {
			values[i] = math.Float64frombits(math.Float64bits(float64(int64(digits))/floatTens[places&15]) | uint64(sign)<<63)
		}
	}
}

// parsePlainFloats reads those that are short, and gives the others NaN.
func parsePlainFloats(a *vector.Arena, values []float64, text *vector.Vector) {
	switch longest := likelyLongest(a, text); {
	case longest <= wordBytes:
		parseFloating[[1]uint64](values, text.Data, text.Starts, text.Ends)
	case longest <= 2*wordBytes:
		parseFloating[[2]uint64](values, text.Data, text.Starts, text.Ends)
	default:
		kernel.Fill(values, math.NaN())
	}
}
