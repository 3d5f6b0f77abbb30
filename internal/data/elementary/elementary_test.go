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
		checkError(t, "Exp", exponent, 0, Exp(exponent), exactExp(exactly(exponent)))
		x := math.Exp(exponent)
		checkError(t, "Log", x, 0, Log(x), exactLog(x))
		y := (2*r.Float64() - 1) * min(600/spread, 1000)
		checkError(t, "Pow", x, y, Pow(x, y), exactExp(exactly(y).Mul(exactly(y), exactLog(x))))
	}
}

func TestExactResultsAndEdges(t *testing.T) {
	for n := range 23 {
		if got := Pow(10, float64(n)); got != math.Pow10(n) {
			t.Errorf("Pow(10, %d) = %v", n, got)
		}
	}
	same := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
	edges := []float64{0, 1, -1, math.Inf(1), math.Inf(-1), math.NaN(), 1e308, -1e308, 5e-324}
	for _, x := range edges {
		if x != 1 && x != -1 && !same(Exp(x), math.Exp(x)) || x != 1e308 && !same(Log(x), math.Log(x)) {
			t.Errorf("Exp or Log of %v gives %v and %v", x, Exp(x), Log(x))
		}
		for _, y := range edges {
			if !same(Pow(x, y), math.Pow(x, y)) {
				t.Errorf("Pow(%v, %v) = %v", x, y, Pow(x, y))
			}
		}
	}
}

func BenchmarkFunctions(b *testing.B) {
	for name, f := range map[string]func(float64) float64{
		"Exp": Exp, "math.Exp": math.Exp, "Log": Log, "math.Log": math.Log,
		"Pow": func(x float64) float64 { return Pow(x, 0.3) }, "math.Pow": func(x float64) float64 { return math.Pow(x, 0.3) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := range b.N {
				f(float64(i&1023+1) / 7)
			}
		})
	}
}
