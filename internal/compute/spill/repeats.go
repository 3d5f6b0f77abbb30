package spill

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
)

// Repeats finds the runs of equal keys in sorted rows, which come a batch at a time.
type Repeats struct {
	Keys []Key

	started bool
	last    []types.Value // the keys of the row before
}

// Next returns the rows of the next batch whose keys are those of the row before.
func (r *Repeats) Next(a *vector.Arena, rows *vector.Batch) kernel.Mask {
	n := rows.Len
	repeats, firstRepeats := a.AllRows(n), r.started
	if !r.started {
		r.last = make([]types.Value, len(r.Keys))
	}
	for i, key := range r.Keys {
		v := rows.Flat(a, key.Place)
		repeats.And(shifted(a, keys.Same(a, v.Slice(a, 0, n-1), v.Slice(a, 1, n), key.Type), n))
		firstRepeats = firstRepeats && keys.Same(a, vector.Repeat(a, key.Type, r.last[i], 1), v.Slice(a, 0, 1), key.Type).Has(0)
		r.last[i] = v.Value(n - 1)
	}
	repeats.Clear(0)
	repeats.SetIf(0, firstRepeats)
	r.started = true
	return repeats
}

// shifted returns a mask of n rows, in which each row has the bit of the row before.
func shifted(a *vector.Arena, mask kernel.Mask, n int) kernel.Mask {
	out := a.NoRows(n)
	copy(out, mask)
	var carry uint64
	for i, word := range out {
		out[i], carry = word<<1|carry, word>>63
	}
	return out
}
