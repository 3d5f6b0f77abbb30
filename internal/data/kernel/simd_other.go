//go:build !amd64

package kernel

// HasSIMD reports whether the generated routines are in use.
func HasSIMD() bool { return false }

func deposit(source, places uint64) uint64 { return depositPlain(source, places) }

func simdInRange(Mask, Packed, int64, uint64) int                { return 0 }
func simdInBitmap(Mask, Packed, int64, uint64, uint64, Mask) int { return 0 }
func simdUnpack([]int64, Packed) int                             { return 0 }
func simdCompress([]int64, Packed, Mask) int                     { return 0 }
func simdRows([]int32, Mask) bool                                { return false }
func simdLess(Mask, []int64, []int64) int                        { return 0 }
func simdEqual(Mask, []int64, []int64) int                       { return 0 }
func simdAdd(_, _, _ []int64) int                                { return 0 }
func simdSubtract(_, _, _ []int64) int                           { return 0 }
func simdMultiply(_, _, _ []int64) int                           { return 0 }
func simdAffine(_, _ []int64, _, _ int64) int                    { return 0 }
func simdBuckets(_, _ []int64, _ uint64) int                     { return 0 }
func simdSum([]int64) (int64, int)                               { return 0, 0 }
func simdSumWhere([]int64, Mask) (int64, int)                    { return 0, 0 }
func simdMinMax(_ []int64, lo, hi int64) (int64, int64, int)     { return lo, hi, 0 }
func simdAnyByte(Mask, []byte, [4]byte) int                      { return 0 }
func simdCandidates(Mask, []byte, int, int, [4]byte) int         { return 0 }
func simdNarrow(Packed, []int64) int                             { return 0 }
func simdPackBits([]byte, []int64, int64, int) bool              { return false }
func simdUnpackBits([]int64, []byte, int64, int) bool            { return false }
func simdAddFloats(_, _, _ []int64) int                          { return 0 }
func simdSubtractFloats(_, _, _ []int64) int                     { return 0 }
func simdMultiplyFloats(_, _, _ []int64) int                     { return 0 }
func simdDivideFloats(_, _, _ []int64) int                       { return 0 }
func simdSpread(_, _ []int64, _ Mask) int                        { return 0 }
func simdOrderFloats(_, _ []int64) int                           { return 0 }
func simdSumFloatsWhere([]int64, Mask) (int64, int)              { return 0, 0 }
func simdBlend(_, _, _ []int64, _ Mask) int                      { return 0 }
func simdFillWhere([]int64, int64, Mask) int                     { return 0 }
func simdMix(_, _ []int64) int                                   { return 0 }
