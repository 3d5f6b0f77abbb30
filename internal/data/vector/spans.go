package vector

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/kernel"
)

// Concat joins, row by row, the parts that are not NULL of some flat vectors of bytes.
func Concat(a *Arena, parts []*Vector) *Vector {
	offsets, ascii := Zeroed[uint32](a, parts[0].Len+1), true
	sizes, total := make([][]uint32, len(parts)), 0
	for p, v := range parts {
		sizes[p], ascii = Make[uint32](a, v.Len), ascii && v.ASCII
		for i, start := range v.Starts {
			size := (v.Ends[i] - start) * uint32(kernel.Bit(!v.IsNull(i)))
			sizes[p][i], total = size, total+int(size)
		}
	}
	checkTextSize(total)
	data, at := Make[byte](a, total+shortText), 0
	for i := range parts[0].Len {
		for p, v := range parts {
			size := int(sizes[p][i])
			copySpan(data[at:], v.Data[v.Starts[i]:], size)
			at += size
		}
		offsets[i+1] = uint32(at)
	}
	return OfOffsets(a, offsets, data[:total], ascii || collate.IsASCII(data[:total]))
}

// shortText is the length up to which one fixed-size move beats a call to copy.
const shortText = 32

// copySpans packs the rows of v into dst, which has shortText bytes to spare.
func copySpans(dst []byte, v *Vector) {
	at, ends := 0, v.Ends[:len(v.Starts)]
	for i, start := range v.Starts {
		size := int(ends[i] - start)
		copySpan(dst[at:], v.Data[start:], size)
		at += size
	}
}

// copySpan copies size bytes, and may spoil those after them in dst, up to shortText.
func copySpan(dst, src []byte, size int) {
	if size <= shortText && len(src) >= shortText {
		*(*[shortText]byte)(dst) = [shortText]byte(src)
	} else {
		copy(dst, src[:size])
	}
}
