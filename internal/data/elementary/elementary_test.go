package elementary

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

const precision = 160

func exactly(x float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(x) }

// exactExp sums the series for x/2²⁰, and squares that back.
func exactExp(x *big.Float) *big.Float {
	const halvings = 20
	small, sum := exactly(0).SetMantExp(x, -halvings), exactly(1)
	for n := 14.0; n > 0; n-- {
		sum.Add(sum.Quo(sum.Mul(sum, small), exactly(n)), exactly(1))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// exactLog improves an estimate by Newton's method.
func exactLog(x float64) *big.Float {
	y := exactly(math.Log(x))
	for range 2 {
		ratio := exactly(x).Quo(exactly(x), exactExp(y))
		y.Add(y, ratio.Sub(ratio, exactly(1)))
	}
	return y
}

func checkError(t *testing.T, name string, x, y, got float64, want *big.Float) {
	t.Helper()
	const most = 0.53
	unit := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got)
	if units, _ := want.Quo(want.Sub(want, exactly(got)), exactly(unit)).Float64(); math.Abs(units) > most {
		t.Errorf("%s(%v, %v) = %v, which is %.3f units out", name, x, y, got, units)
	}
}

func TestErrorIsAboutHalfAUnit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		spread := []float64{1e-9, 0.01, 0.4, 20, 690}[r.IntN(5)]
		exponent := spread * (2*r.Float64() - 1)
		checkError(t, "Exp", exponent, 0, one(Exp, exponent), exactExp(exactly(exponent)))
		x := math.Exp(exponent)
		checkError(t, "Log", x, 0, one(Log, x), exactLog(x))
		y := (2*r.Float64() - 1) * min(600/spread, 1000)
		checkError(t, "Pow", x, y, pow(x, y), exactExp(exactly(y).Mul(exactly(y), exactLog(x))))
	}
}

func TestExactResultsAndEdges(t *testing.T) {
	for n := range 23 {
		if got := pow(10, float64(n)); got != math.Pow10(n) {
			t.Errorf("Pow(10, %d) = %v", n, got)
		}
	}
	same := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
	edges := []float64{0, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 1e308, -1e308, 5e-324}
	for _, x := range edges {
		if x != 1 && x != -1 && !same(one(Exp, x), math.Exp(x)) || x != 1e308 && !same(one(Log, x), math.Log(x)) {
			t.Errorf("Exp or Log of %v gives %v and %v", x, one(Exp, x), one(Log, x))
		}
		for _, y := range edges {
			if !same(pow(x, y), math.Pow(x, y)) {
				t.Errorf("Pow(%v, %v) = %v", x, y, pow(x, y))
			}
		}
	}
}

// last runs a function on a slice that is longer than a piece, and returns the last result.
func last(f func(dst []float64, n int)) float64 {
	dst := make([]float64, piece+1)
	f(dst, len(dst))
	return dst[piece]
}

func one(f func(dst, x []float64), x float64) float64 {
	return last(func(dst []float64, n int) { f(dst, append(make([]float64, n-1), x)) })
}

func pow(x, y float64) float64 {
	return last(func(dst []float64, n int) { Pow(dst, append(make([]float64, n-1), x), append(make([]float64, n-1), y)) })
}
