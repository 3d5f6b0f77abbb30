package kernel

// Unpack widens all of p into dst.
func Unpack(dst []int64, p Packed) {
	done := simdUnpack(dst, p)
	dst, rest := dst[done:], p.Data[done*p.Width:]
	switch p.Width {
	case 1:
		unpack(dst, rest, p.Base)
	case 2:
		unpack(dst, Reinterpret[uint16](rest), p.Base)
	case 4:
		unpack(dst, Reinterpret[uint32](rest), p.Base)
	default:
		copy(dst, Reinterpret[int64](rest))
	}
}

// UnpackFrom is Unpack of each value's distance from an origin.
func UnpackFrom(dst []int64, p Packed, origin int64) {
	if p.Width == 8 {
		Affine(dst, Reinterpret[int64](p.Data), 1, -origin)
		return
	}
	p.Base -= origin
	Unpack(dst, p)
}

func unpack[T lane](dst []int64, values []T, base int64) {
	for i, x := range values[:len(dst)] {
		dst[i] = int64(x) + base
	}
}

// Select widens the given rows of p into dst. If not nil, mask has the same
// rows, which lets a dense selection be read in one sweep.
func Select(dst []int64, p Packed, rows []int32, mask Mask) {
	if mask != nil {
		done := simdCompress(dst[:len(rows)], p, mask)
		dst, rows = dst[done:], rows[done:]
		simdPrefetch(p, rows)
	}
	switch p.Width {
	case 1:
		unpackRows(dst, p.Data, p.Base, rows)
	case 2:
		unpackRows(dst, Reinterpret[uint16](p.Data), p.Base, rows)
	case 4:
		unpackRows(dst, Reinterpret[uint32](p.Data), p.Base, rows)
	default:
		Gather(dst, Reinterpret[int64](p.Data), rows)
	}
}

func unpackRows[T lane](dst []int64, values []T, base int64, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = int64(values[row]) + base
	}
}

// Index is an integer that picks a row.
type Index interface{ int32 | int64 }

// Gather sets dst[i] to values[rows[i]].
func Gather[T any, I Index](dst, values []T, rows []I) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = values[row]
	}
}

// GatherBits sets dst[i] to whether mask has rows[i].
func GatherBits(dst []bool, mask Mask, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = mask.Has(int(row))
	}
}

// Scatter sets dst[rows[i]] to values[i].
func Scatter[T any](dst, values []T, rows []int32) {
	values = values[:len(rows)]
	for i, row := range rows {
		dst[row] = values[i]
	}
}

// Fill sets every element of dst to x.
func Fill[T any](dst []T, x T) {
	if len(dst) == 0 {
		return
	}
	dst[0] = x
	for n := 1; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// Blend sets dst to b in the rows of mask, and to a in the others.
func Blend(dst, a, b []int64, mask Mask) {
	for i := simdBlend(dst, a, b, mask); i < len(dst); i++ {
		dst[i] = a[i] ^ (a[i]^b[i])&-int64(Bit(mask.Has(i)))
	}
}

// FillWhere sets the rows of mask to x.
func FillWhere(dst []int64, x int64, mask Mask) {
	for i := simdFillWhere(dst, x, mask); i < len(dst); i++ {
		dst[i] ^= (dst[i] ^ x) & -int64(Bit(mask.Has(i)))
	}
}
