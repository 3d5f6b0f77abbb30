package function

import (
	byteorder "encoding/binary"
	"math"

	"mppd/internal/data/arith"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Moments gives, as bytes that can be stored, all that the variance of a group depends on.
var Moments = &Aggregate{
	Name: "MOMENTS", Result: Returns(types.Type{Kind: types.KindVarbinary}), Merge: mergedMoments,
	New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &variance{arena: a}
		return momentsWriter{s, s}
	},
}

var mergedMoments = &Aggregate{
	Name: "MOMENTS", Result: Returns(types.Type{Kind: types.KindVarbinary}),
	New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &variance{arena: a}
		return momentsWriter{momentsReader{s}, s}
	},
}

func init() { mergedMoments.Merge = mergedMoments }

type momentsWriter struct {
	Accumulator
	state *variance
}

func (w momentsWriter) Result(n int) (*vector.Vector, error) {
	out := vector.NewTextWriter(w.state.arena, n, 0)
	for _, m := range vector.GrowTo(w.state.arena, w.state.groups, n, moments{}) {
		writeFloats(&out, m.count, m.mean, m.squares)
	}
	return out.Vector(), nil
}

// momentsReader combines parts by the method of Chan, Golub and LeVeque.
type momentsReader struct{ *variance }

func (r momentsReader) Add(_ *vector.Arena, groups *Groups, v *vector.Vector) {
	r.groups = vector.GrowTo(r.arena, r.groups, groups.Count, moments{})
	for i, g := range groups.IDs {
		if v.IsNull(i) {
			continue
		}
		data := v.Bytes(i)
		m, part := &r.groups[g], moments{floatAt(data, 0), floatAt(data, 1), floatAt(data, 2)}
		if part.count == 0 {
			continue
		}
		delta, share := arith.Deviation(part.mean, m.mean), part.count/(m.count+part.count)
		m.squares += part.squares + m.count*share*delta*delta
		m.mean += delta * share
		m.count += part.count
	}
}

// writeFloats adds one row of little-endian floats. Materialized views store such rows.
func writeFloats(w *vector.TextWriter, floats ...float64) {
	data := w.Room(8 * len(floats))
	for _, x := range floats {
		data = byteorder.LittleEndian.AppendUint64(data, math.Float64bits(x))
	}
	w.End(data)
}

func floatAt(row []byte, i int) float64 {
	return math.Float64frombits(byteorder.LittleEndian.Uint64(row[8*i:]))
}
