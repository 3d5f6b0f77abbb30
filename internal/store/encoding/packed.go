package encoding

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
)

// Packed is Integers for values that are known to fit dst. It decodes them at that width where it can.
func (r *Reader) Packed(a *vector.Arena, dst kernel.Packed, present kernel.Mask) {
	if present == nil {
		r.packed(a, dst, 1, multipleTag)
	} else {
		r.spreadPacked(a, dst, present, 1, multipleTag)
	}
}

// packed fills dst with a run's values times a factor.
func (r *Reader) packed(a *vector.Arena, dst kernel.Packed, factor int64, highest byte) {
	whole, n := *r, dst.Len()
	switch tag := r.Byte(); {
	case tag == blocksTag:
		work := vector.Make[int64](a, blockLen)
		for from := 0; from < n; from += blockLen {
			to := min(from+blockLen, n)
			data, base, width := r.block(to - from)
			dst.Slice(from, to).UnpackBits(data, base, width, factor, work)
		}
	case tag > highest || n == 0:
		r.Fail()
	case tag == multipleTag:
		r.packed(a, dst, r.Int(), commonTag)
	case tag == repeatsTag:
		r.spreadPacked(a, dst, r.Mask(a, n), factor, deltaTag)
	default:
		values := vector.Make[int64](a, n)
		*r = whole
		r.integers(a, values, highest)
		if factor != 1 {
			kernel.Affine(values, values, factor, 0)
		}
		dst.Set(values)
	}
}

func (r *Reader) spreadPacked(a *vector.Arena, dst kernel.Packed, mask kernel.Mask, factor int64, highest byte) {
	values := dst
	values.Data = vector.Make[byte](a, mask.Count()*dst.Width)
	r.packed(a, values, factor, highest)
	if len(values.Data) == 0 {
		clear(dst.Data)
		return
	}
	dst.Spread(values, mask)
}
