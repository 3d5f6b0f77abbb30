package kernel

// InRange sets dst to the rows whose value is from lo to hi.
func InRange(dst Mask, p Packed, lo, hi int64) {
	start, span, ok := p.clip(lo, hi)
	if !ok {
		clear(dst)
		return
	}
	done := simdInRange(dst, p, start, span)
	dst, rest := dst[done/block:], p.Data[done*p.Width:]
	clear(dst)
	switch p.Width {
	case 1:
		inRange(dst, rest, start, span)
	case 2:
		inRange(dst, Reinterpret[uint16](rest), start, span)
	case 4:
		inRange(dst, Reinterpret[uint32](rest), start, span)
	default:
		inRange(dst, Reinterpret[int64](rest), start, span)
	}
}

func inRange[T lane](dst Mask, values []T, start int64, span uint64) {
	for i, x := range values {
		dst.SetIf(i, uint64(int64(x)-start) <= span)
	}
}

// IsTrue sets dst to the rows that are true.
func IsTrue(dst Mask, flags []bool) {
	InRange(dst, Packed{Data: Reinterpret[byte](flags), Width: 1}, 1, 1)
}

// Bitmap is a set of the integers from Min to Max, which are under 2³¹ apart.
// Bit zero stands for Min.
type Bitmap struct {
	Bits     Mask
	Min, Max int64
}

// InBitmap sets dst to the rows whose value is in set.
func InBitmap(dst Mask, p Packed, set Bitmap) {
	start, span, ok := p.clip(set.Min, set.Max)
	if !ok {
		clear(dst)
		return
	}
	first := uint64(start + p.Base - set.Min)
	done := simdInBitmap(dst, p, start, span, first, set.Bits)
	dst, rest := dst[done/block:], p.Data[done*p.Width:]
	clear(dst)
	switch p.Width {
	case 1:
		inBitmap(dst, rest, start, span, first, set.Bits)
	case 2:
		inBitmap(dst, Reinterpret[uint16](rest), start, span, first, set.Bits)
	case 4:
		inBitmap(dst, Reinterpret[uint32](rest), start, span, first, set.Bits)
	default:
		inBitmap(dst, Reinterpret[int64](rest), start, span, first, set.Bits)
	}
}

func inBitmap[T lane](dst Mask, values []T, start int64, span, first uint64, set Mask) {
	for at := 0; at < len(values); at += block {
		var word uint64 // kept in a register, since this is all of the work where there is no gather
		for i, x := range values[at:min(at+block, len(values))] {
			offset := uint64(int64(x) - start)
			bit := min(offset, span) + first
			word |= set[bit>>6] >> (bit & 63) & uint64(Bit(offset <= span)) << (i & 63)
		}
		dst[at/block] = word
	}
}

// Less sets dst to the rows where a is below b.
func Less(dst Mask, a, b []int64) {
	done := simdCompare(simd.less, dst, a, b)
	clear(dst[done/block:])
	for i := done; i < len(a); i++ {
		dst.SetIf(i, a[i] < b[i])
	}
}

// Equal sets dst to the rows where a equals b.
func Equal(dst Mask, a, b []int64) {
	done := simdCompare(simd.equal, dst, a, b)
	clear(dst[done/block:])
	for i := done; i < len(a); i++ {
		dst.SetIf(i, a[i] == b[i])
	}
}

// RunStarts sets dst to the rows that differ from the one before, and the first.
func RunStarts(dst Mask, values []int64) {
	last := len(values) - 1
	dst[len(dst)-1] = 0
	Equal(dst[:MaskWords(last)], values[:last], values[1:])
	var carry uint64
	for i, same := range dst {
		dst[i], carry = ^(same<<1 | carry), same>>63
	}
	dst.Trim(len(values))
}

// AnyByte sets dst to the places in text that hold one of four bytes.
func AnyByte(dst Mask, text []byte, of [4]byte) {
	done := simdAnyByte(dst, text, of)
	clear(dst[done/block:])
	for i := done; i < len(text); i++ {
		c := text[i]
		dst.SetIf(i, Bit(c == of[0])|Bit(c == of[1])|Bit(c == of[2])|Bit(c == of[3]) != 0)
	}
}

// Candidates sets dst to the places in text where needle may start: those
// that match its first, middle and last byte, the bits of blur aside.
func Candidates(dst Mask, text, needle []byte, blur byte) {
	middle, last := len(needle)/2, len(needle)-1
	want := [4]byte{needle[0] | blur, needle[middle] | blur, needle[last] | blur, blur}
	done := simdCandidates(dst, text, middle, last, want)
	clear(dst[done/block:])
	for i := done; i+last < len(text); i++ {
		if text[i]|blur == want[0] && text[i+middle]|blur == want[1] && text[i+last]|blur == want[2] {
			dst.Set(i)
		}
	}
}
