package function

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// These give the comoments of each group as bytes, for another step to merge.
var (
	pairComoments = &Aggregate{Name: "COMOMENTS", Result: Moments.Result, New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &regression{arena: a}
		return comomentsWriter{s, s}
	}}
	mergedComoments = &Aggregate{Name: "COMOMENTS", Result: Moments.Result, New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &regression{arena: a}
		return comomentsWriter{comomentsReader{s}, s}
	}}
)

type comomentsWriter struct {
	Accumulator
	state *regression
}

func (w comomentsWriter) Result(n int) (*vector.Vector, error) {
	out, groups := vector.NewTextWriter(w.state.arena, n, 0), vector.GrowTo(w.state.arena, w.state.groups, n, comoments{})
	for g := range groups {
		out.Add(kernel.Reinterpret[byte](groups[g : g+1]))
	}
	return out.Vector(), nil
}

type comomentsReader struct{ *regression }

func (r comomentsReader) Add(_ *vector.Arena, groups *Groups, v *vector.Vector) {
	r.groups = vector.GrowTo(r.arena, r.groups, groups.Count, comoments{})
	for i, g := range groups.IDs {
		var part [1]comoments
		if copy(kernel.Reinterpret[byte](part[:]), v.Bytes(i)); !v.IsNull(i) && part[0].count > 0 {
			r.groups[g].merge(part[0])
		}
	}
}

func (m *comoments) merge(part comoments) {
	dx, dy, share := part.meanX-m.meanX, part.meanY-m.meanY, part.count/(m.count+part.count)
	weight := m.count * share
	m.xx, m.yy, m.xy = m.xx+part.xx+weight*dx*dx, m.yy+part.yy+weight*dy*dy, m.xy+part.xy+weight*dx*dy
	m.count, m.meanX, m.meanY = m.count+part.count, m.meanX+dx*share, m.meanY+dy*share
}
