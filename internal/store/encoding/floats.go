package encoding

import (
	"math"

	"mppd/internal/data/vector"
)

// MaxPlaces is the most decimal places that AsDecimals tries.
const MaxPlaces = 9

// AsDecimals finds floats that began as decimals, such as prices and readings,
// and returns their digits. These pack far better than the floats' bits.
func AsDecimals(a *vector.Arena, values []float64) (digits []int64, places int, ok bool) {
	digits = vector.Make[int64](a, len(values))
	for places := range MaxPlaces + 1 {
		if scaleExactly(digits, values, math.Pow10(places)) {
			return digits, places, true
		}
	}
	return nil, 0, false
}

func scaleExactly(digits []int64, values []float64, unit float64) bool {
	const exactInFloat = 1 << 53
	for i, x := range values {
		scaled := math.RoundToEven(x * unit)
		if digits[i] = int64(scaled); !(math.Abs(scaled) < exactInFloat) || math.Float64bits(float64(digits[i])/unit) != math.Float64bits(x) {
			return false
		}
	}
	return true
}

// FromDecimals is the inverse of AsDecimals.
func FromDecimals(dst []float64, digits []int64, places int) {
	unit := math.Pow10(places)
	for i, x := range digits {
		dst[i] = float64(x) / unit
	}
}
