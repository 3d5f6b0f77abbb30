package function

import (
	byteorder "encoding/binary"
	"math"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Moments gives, as bytes that can be stored, all that the variance of a group depends on.
var Moments = &Aggregate{
	Name: "MOMENTS", Result: returns(types.Type{Kind: types.KindVarbinary}), Merge: mergedMoments,
	New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &variance{arena: a}
		return momentsWriter{s, s}
	},
}

var mergedMoments = &Aggregate{
	Name: "MOMENTS", Result: returns(types.Type{Kind: types.KindVarbinary}),
	New: func(a *vector.Arena, _, _ types.Type) Accumulator {
		s := &variance{arena: a}
		return momentsWriter{momentsReader{s}, s}
	},
}

func init() { mergedMoments.Merge = mergedMoments }

// momentsSize is that of the count, the mean and the squares, each a little-endian float.
const momentsSize = 3 * 8

type momentsWriter struct {
	Accumulator
	state *variance
}

func (w momentsWriter) Result(n int) (*vector.Vector, error) {
	out := vector.NewTextWriter(w.state.arena, n, n*momentsSize)
	for _, m := range vector.GrowTo(w.state.arena, w.state.groups, n, moments{}) {
		data := out.Room(momentsSize)
		for _, x := range [...]float64{m.count, m.mean, m.squares} {
			data = byteorder.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
		out.End(data)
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
		m, part := &r.groups[g], moments{floatIn(data), floatIn(data[8:]), floatIn(data[16:])}
		if part.count == 0 {
			continue
		}
		delta, share := part.mean-m.mean, part.count/(m.count+part.count)
		m.squares += part.squares + m.count*share*delta*delta
		m.mean += delta * share
		m.count += part.count
	}
}

func floatIn(data []byte) float64 { return math.Float64frombits(byteorder.LittleEndian.Uint64(data)) }
