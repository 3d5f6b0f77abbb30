package arith

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDivisorAgreesWithDivision(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := []int64{math.MaxInt64}
	for shift := 1; shift < 63; shift++ {
		values = append(values, 1<<shift, 1<<shift+1, 1<<shift+r.Int64N(1<<shift))
	}
	for _, value := range values {
		d, last := NewDivisor(value), math.MaxInt64/value*value
		for _, x := range []int64{0, 1, -1, value - 1, value, -value, last, last - 1, -last, -last - 1, math.MaxInt64, math.MinInt64, r.Int64(), -r.Int64()} {
			if got, want := d.quotient(x), x/value; got != want {
				t.Errorf("%d / %d is %d, want %d", x, value, got, want)
			}
			if got, want := d.Floor(x), x/value+(x%value)>>63; got != want {
				t.Errorf("the floor of %d / %d is %d, want %d", x, value, got, want)
			}
		}
	}
}
