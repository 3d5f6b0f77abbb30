package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// When the right side of a join does not fit in memory, both sides are split by
// key and joined a partition at a time. A partition that still does not fit,
// as when one key has most of the rows, is loaded in stretches, and each of
// its left rows is tried against them all.

func (b *builder) keyTypes() (ts []types.Type) {
	for _, key := range b.keys {
		ts = append(ts, key.Type)
	}
	return ts
}

// divert is the join's consumer while the right side is spilled. It stores each left row with its keys after it.
func (j *join) divert(b *vector.Batch) error {
	keys, err := eval.Batch(j.Scratch, j.keys, b)
	if err != nil {
		return err
	}
	return j.diverted.add(j.Scratch, beside(j.Scratch, b, keys))
}

func (j *join) runSpilled(b *builder, probe producer) error {
	keyPlaces := make([]int, len(j.keys))
	for i := range keyPlaces {
		keyPlaces[i] = len(j.leftTypes) + i
	}
	whole, left := j.side, j.newPartitions(slices.Concat(j.leftTypes, b.keyTypes()), keyPlaces, b.keyTypes(), 0)
	defer left.Release()
	j.diverted = left
	err := probe()
	j.diverted = nil
	if err != nil {
		return err
	}
	if err := left.sender.Close(j.Scratch); err != nil {
		return err
	}
	a := vector.NewArena(j.step.Space.Memory)
	defer a.Release()
	for i := range spillPartitions {
		if err := j.joinPartition(a, b, whole, left.Partition(i), whole.spilled.Partition(i), keyPlaces); err != nil {
			return err
		}
	}
	return nil
}

func (j *join) joinPartition(a *vector.Arena, b *builder, whole *buildSide, left, right []dms.Chunk, keyPlaces []int) error {
	defer j.Scratch.Rewind(j.Scratch.Mark())
	outcomes := make([]outcome, len(left))
	for i, chunk := range left {
		outcomes[i] = j.newOutcome(chunk.Rows)
	}
	for last := len(left) == 0 && !j.node.Kind.TracksRight(); !last; {
		a.Rewind(vector.Mark{})
		var err error
		if j.side, right, err = b.stretch(a, right); err != nil {
			return err
		}
		j.side.buildSummary, last = whole.buildSummary, len(right) == 0
		err = j.against(func() error {
			for i, chunk := range left {
				if err := j.matchChunk(chunk, keyPlaces, outcomes[i], last); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *join) matchChunk(chunk dms.Chunk, keyPlaces []int, o outcome, last bool) error {
	defer j.Scratch.Rewind(j.Scratch.Mark())
	j.worker.Yield()
	rows, err := chunk.Load(j.Scratch)
	if err != nil {
		return err
	}
	keys := rows.Project(j.Scratch, keyPlaces)
	if err := j.match(rows, keys, o); err != nil || !last {
		return err
	}
	return j.finish(rows, keys, o)
}

// stretch indexes as many chunks as fit, and returns the rest.
func (b *builder) stretch(a *vector.Arena, chunks []dms.Chunk) (*buildSide, []dms.Chunk, error) {
	table := vector.NewTable(a, b.storedTypes(), vector.Capacity{})
	for len(chunks) > 0 && (table.Len == 0 || !b.isFull(a, table.Len)) {
		err := b.replay(chunks[:1], func(rows *vector.Batch) error {
			table.Append(b.Scratch, rows)
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
		chunks = chunks[1:]
	}
	return b.index(a, table.Batch(a)), chunks, nil
}
