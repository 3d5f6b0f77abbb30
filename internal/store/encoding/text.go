package encoding

import (
	"math"

	"github.com/klauspost/compress/s2"

	"mppd/internal/data/collate"
	"mppd/internal/data/vector"
)

// AppendText encodes the rows of a flat vector of bytes.
func AppendText(a *vector.Arena, dst []byte, v *vector.Vector) []byte {
	v = v.Contiguous(a)
	lengths := vector.Make[int64](a, v.Len)
	for i, start := range v.Starts {
		lengths[i] = int64(v.Ends[i] - start)
	}
	data := v.Data[v.Starts[0]:v.Ends[v.Len-1]]
	return AppendBytes(AppendIntegers(a, dst, lengths), s2.Encode(vector.Make[byte](a, s2.MaxEncodedLen(len(data))), data))
}

// Text decodes n rows in memory from home, using a for work.
func (r *Reader) Text(a, home *vector.Arena, n int) *vector.Vector {
	lengths, offsets := vector.Make[int64](a, n), vector.Zeroed[uint32](home, n+1)
	r.Integers(a, lengths, nil)
	compressed, end := r.Bytes(), int64(0)
	for i, length := range lengths {
		end += length
		if uint64(length) > math.MaxInt32 || end > math.MaxInt32 {
			r.Fail()
			return nil
		}
		offsets[i+1] = uint32(end)
	}
	if size, err := s2.DecodedLen(compressed); err != nil || int64(size) != end {
		r.Fail()
		return nil
	}
	data, err := s2.Decode(vector.Make[byte](home, int(end)), compressed)
	if err != nil {
		r.Fail()
	}
	return vector.OfOffsets(nil, offsets, data, collate.IsASCII(data))
}
