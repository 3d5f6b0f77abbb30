package function

import (
	"mppd/internal/data/arith"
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
	out := vector.NewTextWriter(w.state.arena, n, 0)
	for _, m := range vector.GrowTo(w.state.arena, w.state.groups, n, comoments{}) {
		writeFloats(&out, m.count, m.meanX, m.meanY, m.xx, m.yy, m.xy)
	}
	return out.Vector(), nil
}

type comomentsReader struct{ *regression }

func (r comomentsReader) Add(_ *vector.Arena, groups *Groups, v *vector.Vector) {
	r.groups = vector.GrowTo(r.arena, r.groups, groups.Count, comoments{})
	for i, g := range groups.IDs {
		if data := v.Bytes(i); !v.IsNull(i) && floatAt(data, 0) > 0 {
			r.groups[g].merge(comoments{floatAt(data, 0), floatAt(data, 1), floatAt(data, 2), floatAt(data, 3), floatAt(data, 4), floatAt(data, 5)})
		}
	}
}

func (m *comoments) merge(part comoments) {
	dx, dy, share := arith.Deviation(part.meanX, m.meanX), arith.Deviation(part.meanY, m.meanY), part.count/(m.count+part.count)
	weight := m.count * share
	m.xx, m.yy, m.xy = m.xx+part.xx+weight*dx*dx, m.yy+part.yy+weight*dy*dy, m.xy+part.xy+weight*dx*dy
	m.count, m.meanX, m.meanY = m.count+part.count, m.meanX+dx*share, m.meanY+dy*share
}
