// Package elementary is the exponential, the logarithm and the power, by tables and short polynomials.
//
// They are several times as fast as those of package math, and closer: the error is a little over half
// a unit in the last place. So a result that a float can hold is exact, and nearly all agree with C's.
// Whether a product is fused with a sum is never left to the compiler, so every processor gives the same bits.
// Arguments and results at the edges of the range are left to package math.
package elementary

import "math"

const (
	tableBits = 8
	tableSize = 1 << tableBits
	// ln2High has so few bits that its product with an exponent is exact.
	ln2High = 0x1.62e42ffp-1
	ln2Low  = math.Ln2 - ln2High
	// largestExponent leaves a result well inside the normal floats.
	largestExponent = 700
	leastNormal     = 0x1p-1022
)

// Each function works on a whole slice, so that the processor overlaps the steps of several values. Its dst must be another slice.

// Exp sets dst to eˣ.
func Exp(dst, x []float64) {
	clear(dst)
	exp(dst, x)
	for i, x := range x {
		if !(math.Abs(x) < largestExponent) {
			dst[i] = math.Exp(x)
		}
	}
}

// Log sets dst to the natural logarithms.
func Log(dst, x []float64) {
	var lows [piece]float64
	for ; len(x) > 0; dst, x = dst[min(piece, len(x)):], x[min(piece, len(x)):] {
		low := lows[:min(piece, len(x))]
		log(dst, low, x)
		for i := range low {
			dst[i] += low[i]
			if !isNormal(x[i]) {
				dst[i] = math.Log(x[i])
			}
		}
	}
}

// Pow sets dst to xʸ.
func Pow(dst, x, y []float64) {
	var lows, products [piece]float64
	for ; len(x) > 0; dst, x, y = dst[min(piece, len(x)):], x[min(piece, len(x)):], y[min(piece, len(x)):] {
		n := min(piece, len(x))
		log(dst, lows[:n], x)
		for i, high := range dst[:n] {
			sum := high + lows[i]
			products[i] = float64(y[i] * sum)
			dst[i] = multiplyAdd(y[i], high-sum+lows[i], math.FMA(y[i], sum, -products[i]))
		}
		exp(dst, products[:n])
		for i, product := range products[:n] {
			if !isNormal(x[i]) || !(math.Abs(product) < largestExponent) {
				dst[i] = math.Pow(x[i], y[i])
			}
		}
	}
}

// piece is how many values go through the steps of a function together.
const piece = 128

func isNormal(x float64) bool { return leastNormal <= x && x <= math.MaxFloat64 }

// exp replaces each tail with e to the power x+tail, where tail is far smaller. That is 2^(k/tableSize) × eʳ, for a whole k and a small r.
func exp(tails, exponents []float64) {
	const rounder = 0x1.8p52 // adding it leaves a whole number in the low bits
	tails = tails[:len(exponents)]
	for i, x := range exponents {
		rounded := multiplyAdd(x, tableSize/math.Ln2, rounder)
		k, whole := int64(int32(math.Float64bits(rounded))), rounded-rounder
		r := multiplyAdd(whole, -ln2Low/tableSize, multiplyAdd(whole, -ln2High/tableSize, x)) + tails[i]
		power := &powers[k&(tableSize-1)]
		scale := math.Float64frombits(math.Float64bits(power.high) + uint64(k>>tableBits)<<52)
		square := float64(r * r)
		series := multiplyAdd(square, multiplyAdd(r, 1.0/120, 1.0/24), multiplyAdd(r, 1.0/6, 1.0/2))
		tails[i] = multiplyAdd(scale, multiplyAdd(square, series, power.error+r), scale)
	}
}

// log gives the logarithm of each positive, normal x as a sum of two floats. With x = 2ᵏ × z,
// and c a number from the table that is near z, that is k ln 2 + ln c + ln(1+r), where r = z/c - 1.
func log(highs, lows, values []float64) {
	highs = highs[:len(lows)]
	for i, x := range values[:len(lows)] {
		offset := math.Float64bits(x) - math.Float64bits(leastReduced)
		entry := &logarithms[offset>>(52-tableBits)%tableSize]
		k := float64(int64(offset) >> 52)
		z := math.Float64frombits(math.Float64bits(x) - offset&(0xfff<<52))
		r := math.FMA(z, entry.inverse, -1) // exactly, since the inverse has few bits

		coarse := multiplyAdd(k, ln2High, entry.high) // exactly
		linear := coarse + r
		half := -0.5 * r
		quadratic := float64(half * r)
		high := linear + quadratic
		roundings := (coarse - linear + r) + math.FMA(half, r, -quadratic) + (linear - high + quadratic)

		square := float64(r * r)
		series := multiplyAdd(square, multiplyAdd(square, 1.0/9, multiplyAdd(r, -1.0/8, 1.0/7)), multiplyAdd(r, -1.0/6, 1.0/5))
		series = multiplyAdd(square, series, multiplyAdd(r, -1.0/4, 1.0/3))
		highs[i], lows[i] = high, multiplyAdd(float64(square*r), series, multiplyAdd(k, ln2Low, entry.low)+roundings)
	}
}

// multiplyAdd rounds twice on every processor. Where that will do, it is quicker than math.FMA, which tests for the instruction.
func multiplyAdd(x, y, z float64) float64 { return float64(x*y) + z }
