package function

import (
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Pair makes the argument of an aggregate OfPairs. It is NULL if either float is.
var Pair = Internal("PAIR", Immutable, func(c *Call) (*vector.Vector, error) {
	ys, xs := c.Args[0].Floats(), c.Args[1].Floats()
	pairs, offsets := vector.Make[pair](c.Arena, c.Len), vector.Make[uint32](c.Arena, c.Len+1)
	offsets[0] = 0
	for i := range pairs {
		pairs[i], offsets[i+1] = pair{ys[i], xs[i]}, uint32(i+1)*pairBytes
	}
	return c.Finish(vector.OfOffsets(c.Arena, offsets, kernel.Reinterpret[byte](pairs), false))
})

type pair struct{ y, x float64 }

const pairBytes = 16

func pairAt(v *vector.Vector, row int) pair {
	return kernel.Reinterpret[pair](v.Data[v.Starts[row]:][:pairBytes])[0]
}

var pairParam = Param{"float y, float x", types.Type.IsBinary, types.Unknown}

// comoments is the count of some pairs, their means, and the sums of the products of their distances from the means.
type comoments struct{ count, meanX, meanY, xx, yy, xy float64 }

func (m comoments) slope() float64 { return m.xy / m.xx }

func (m comoments) intercept() float64 { return m.meanY - m.slope()*m.meanX }

func (m comoments) correlation() float64 {
	return max(-1, min(1, m.xy/(math.Sqrt(m.xx)*math.Sqrt(m.yy))))
}

func (m comoments) determination() float64 {
	if m.yy == 0 { // a level line fits exactly
		return 1
	}
	return m.correlation() * m.correlation()
}

func init() {
	pairComoments.Merge, mergedComoments.Merge = mergedComoments, mergedComoments
	some := func(m comoments) bool { return m.count > 0 }
	several := func(m comoments) bool { return m.count > 1 }
	xVaries := func(m comoments) bool { return m.xx != 0 }
	bothVary := func(m comoments) bool { return m.xx != 0 && m.yy != 0 }
	for _, f := range []struct {
		name, meaning, want string
		defined             func(comoments) bool
		value               func(comoments) float64
	}{
		{"CORR", "correlation coefficient", "-1", bothVary, comoments.correlation},
		{"COVAR_POP", "population covariance", "-0.44", some, func(m comoments) float64 { return m.xy / m.count }},
		{"COVAR_SAMP", "sample covariance", "-0.67", several, func(m comoments) float64 { return m.xy / (m.count - 1) }},
		{"REGR_AVGX", "average x", "1.67", some, func(m comoments) float64 { return m.meanX }},
		{"REGR_AVGY", "average y", "1.67", some, func(m comoments) float64 { return m.meanY }},
		{"REGR_SLOPE", "slope of the least-squares line", "-2", xVaries, comoments.slope},
		{"REGR_INTERCEPT", "y at 0 of the least-squares line", "5", xVaries, comoments.intercept},
		{"REGR_R2", "squared correlation", "1", xVaries, comoments.determination},
		{"REGR_SXX", "sum of squares of x about its mean", "0.67", some, func(m comoments) float64 { return m.xx }},
		{"REGR_SYY", "sum of squares of y about its mean", "2.67", some, func(m comoments) float64 { return m.yy }},
		{"REGR_SXY", "sum of products about the means", "-1.33", some, func(m comoments) float64 { return m.xy }},
	} {
		fromParts := &Aggregate{Name: f.name, Result: Returns(types.Float), Parts: mergedComoments}
		fromParts.FromParts, fromParts.New = fromParts, func(a *vector.Arena, _, _ types.Type) Accumulator {
			return comomentsReader{&regression{arena: a, defined: f.defined, value: f.value}}
		}
		RegisterAggregates(&Aggregate{
			Parts: pairComoments, FromParts: fromParts,
			Name: f.name, Doc: "Gives the " + f.meaning + ", over the pairs with no NULL.",
			Example: Example{"ROUND(" + f.name + "(5 - 2 * x, x), 2)", f.want},
			OfPairs: true, Params: []Param{pairParam}, Result: Returns(types.Float),
			New: func(a *vector.Arena, _, _ types.Type) Accumulator {
				return &regression{arena: a, defined: f.defined, value: f.value}
			},
		})
	}
	RegisterAggregates(&Aggregate{
		Name: "REGR_COUNT", Doc: "Counts the pairs with no NULL.", Example: Example{"REGR_COUNT(1, x)", "3"},
		OfPairs: true, Params: []Param{pairParam}, Result: Count.Result, New: Count.New, Merge: Count.Merge, ZeroIfEmpty: true,
	})
}

// regression extends the method of variance to two variables.
type regression struct {
	arena   *vector.Arena
	defined func(comoments) bool
	value   func(comoments) float64
	groups  []comoments
}

// addSummed is as that of variance.
func (s *regression) addSummed(scratch *vector.Arena, groups *Groups, v *vector.Vector) bool {
	type sums struct{ meanX, meanY, count, x, y, xx, yy, xy float64 }
	batch := vector.Zeroed[sums](scratch, groups.Count)
	for g := range batch {
		batch[g].meanX, batch[g].meanY = s.groups[g].meanX, s.groups[g].meanY
	}
	ids, v := groups.withoutNulls(scratch, v)
	for i, g := range ids {
		b, p := &batch[g], pairAt(v, i)
		dx, dy := p.x-b.meanX, p.y-b.meanY
		b.count, b.x, b.y = b.count+1, b.x+dx, b.y+dy
		b.xx, b.yy, b.xy = b.xx+dx*dx, b.yy+dy*dy, b.xy+dx*dy
	}
	for g, b := range batch {
		if b.count > 0 && s.groups[g].count == 0 || !kernel.IsFinite(b.xx+b.yy) {
			return false
		}
	}
	for g, b := range batch {
		if m := &s.groups[g]; b.count > 0 {
			m.count += b.count
			shiftX, shiftY := b.x/m.count, b.y/m.count
			m.meanX, m.meanY = m.meanX+shiftX, m.meanY+shiftY
			m.xx, m.yy, m.xy = m.xx+(b.xx-shiftX*b.x), m.yy+(b.yy-shiftY*b.y), m.xy+(b.xy-shiftX*b.y)
		}
	}
	return true
}

func (s *regression) Add(scratch *vector.Arena, groups *Groups, v *vector.Vector) {
	s.groups = vector.GrowTo(s.arena, s.groups, groups.Count, comoments{})
	if groups.areLarge() && s.addSummed(scratch, groups, v) {
		return
	}
	for i, g := range groups.IDs {
		if v.IsNull(i) {
			continue
		}
		m, y, x := &s.groups[g], pairAt(v, i).y, pairAt(v, i).x
		dx, dy := arith.Deviation(x, m.meanX), arith.Deviation(y, m.meanY)
		m.count++
		m.meanX += dx / m.count
		m.meanY += dy / m.count
		m.xx += dx * (x - m.meanX)
		m.yy += dy * (y - m.meanY)
		m.xy += dx * (y - m.meanY)
	}
}

func (s *regression) Result(n int) (*vector.Vector, error) {
	out := vector.NewFloats(s.arena, n)
	out.Nulls = vector.Make[bool](s.arena, n)
	for g, m := range vector.GrowTo(s.arena, s.groups, n, comoments{}) {
		if math.IsInf(m.xx, 0) || math.IsInf(m.yy, 0) {
			return nil, arith.Overflow(types.Float)
		}
		out.Floats()[g], out.Nulls[g] = s.value(m), !s.defined(m)
	}
	return out, arith.CheckVariances(s.arena, out)
}
