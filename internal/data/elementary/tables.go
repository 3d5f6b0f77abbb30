package elementary

import "math"

// The tables are worked out at the start, with about 106 bits. That takes some microseconds.

// A pair is a number as the sum of two floats, of which the second is far smaller.
type pair struct{ high, low float64 }

func normalized(high, low float64) pair {
	sum := high + low
	return pair{sum, high - sum + low}
}

func (a pair) plus(b pair) pair {
	sum := a.high + b.high
	fromB := sum - a.high
	return normalized(sum, (a.high-(sum-fromB))+(b.high-fromB)+a.low+b.low)
}

func (a pair) times(b pair) pair {
	product := float64(a.high * b.high)
	return normalized(product, math.FMA(a.high, b.low, math.FMA(a.low, b.high, math.FMA(a.high, b.high, -product))))
}

func (a pair) over(b float64) pair {
	quotient := a.high / b
	return normalized(quotient, (math.FMA(-quotient, b, a.high)+a.low)/b)
}

// powers has 2^(i/tableSize), as high × (1+error).
var powers = func() (table [tableSize]struct{ high, error float64 }) {
	const terms, nearestLn2 = 12, 0x1.62e42fefa39efp-1
	x, step := pair{nearestLn2 / tableSize, (math.Ln2 - nearestLn2) / tableSize}, pair{high: 1}
	for n := float64(terms); n > 0; n-- {
		step = step.times(x).over(n).plus(pair{high: 1})
	}
	power := pair{high: 1}
	for i := range table {
		table[i].high, table[i].error = power.high, power.low/power.high
		power = power.times(step)
	}
	return table
}()

// leastReduced starts the range that log reduces its argument to, which has 1 near its middle.
const leastReduced = 0.6875

// logarithms has, for each stretch of that range, the inverse of a number in or near it, and that number's logarithm.
var logarithms = func() (table [tableSize]struct{ inverse, high, low float64 }) {
	for i := range table {
		start := func(i int) float64 {
			return math.Float64frombits(math.Float64bits(leastReduced) + uint64(i)<<(52-tableBits))
		}
		from, to, unit := start(i), start(i+1), 1.0/tableSize
		if from >= 1 {
			unit /= 2
		}
		inverse := math.Round(2/(from+to)/unit) * unit
		if from == 1 || to == 1 { // so that a logarithm near zero is not a difference
			inverse = 1
		}
		const grain = 0x1p-32 // that of ln2High
		exact := logOfInverse(inverse)
		high := math.Round(exact.high/grain) * grain
		table[i].inverse, table[i].high, table[i].low = inverse, high, exact.high-high+exact.low
	}
	return table
}()

// logOfInverse returns -ln x, for an x with few bits, as 2 artanh((1-x)/(1+x)).
func logOfInverse(x float64) pair {
	const terms = 20
	z := pair{high: 1 - x}.over(1 + x)
	square, sum := z.times(z), pair{}
	for n := float64(2*terms - 1); n > 0; n -= 2 {
		sum = sum.times(square).plus(pair{high: 2}.over(n))
	}
	return sum.times(z)
}
