package operator

import (
	"slices"

	"mppd/internal/compute/eval"
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// When the right side of a join does not fit in memory, both sides are split by key and joined
// a partition at a time. A partition that is far too large is split again. One that still does not
// fit, as when one key has most of the rows, is loaded in stretches, and each of its left rows is tried against them all.

// A graceJoin is the work on one spilled side.
type graceJoin struct {
	*join
	builder *builder
	whole   *buildSide
	probe   producer
	// The left rows are stored with their keys after them, in a lane for each task that they come from.
	leftColumns []types.Type
	keyPlaces   []int
	lanes       int
	// lane is that of the rows being matched.
	lane int
}

func (b *builder) keyTypes() (ts []types.Type) {
	for _, key := range b.keys {
		ts = append(ts, key.Type)
	}
	return ts
}

// divert is the join's consumer while the right side is spilled.
func (j *join) divert(b *vector.Batch) error {
	keys, err := eval.Batch(j.Scratch, j.keys, b)
	if err != nil {
		return err
	}
	return j.diverted.add(j.Scratch, beside(j.Scratch, b, keys))
}

func (j *join) runSpilled(b *builder, probe producer) error {
	g := &graceJoin{join: j, builder: b, whole: j.side, probe: probe, leftColumns: slices.Concat(j.leftTypes, b.keyTypes()), lanes: 1}
	for i := range j.keys {
		g.keyPlaces = append(g.keyPlaces, len(j.leftTypes)+i)
	}
	if g.whole.pass != nil && g.step.Tasks.Has(g.Distribution()) { // the pass knows nothing of a stolen task
		return g.runShared(g.whole.pass)
	}
	left := g.newLeft()
	defer left.Release()
	if err := g.divertTo(left, 0); err != nil {
		return err
	}
	return g.joinAll(left, g.whole.spilled.Exchange, 0)
}

func (g *graceJoin) newLeft() *dms.Exchange {
	return dms.NewExchange(g.spillSpace(), g.leftColumns, g.lanes*spillPartitions)
}

// divertTo runs the left side of the current task into a lane.
func (g *graceJoin) divertTo(left *dms.Exchange, lane int) error {
	diverted := g.partitionsIn(left, g.keyPlaces, g.builder.keyTypes(), 0)
	diverted.lane, g.diverted = lane, diverted
	defer func() { g.diverted = nil }()
	if err := g.probe(); err != nil {
		return err
	}
	return diverted.sender.Close(g.Scratch)
}

func (g *graceJoin) joinAll(left, right *dms.Exchange, depth int) error {
	for i := range spillPartitions {
		if err := g.joinPartition(left, right, i, depth); err != nil {
			return err
		}
	}
	return nil
}

func (g *graceJoin) joinPartition(left, right *dms.Exchange, partition, depth int) error {
	const fewChunks, fewStretches = 4, 3
	lanes, chunks := make([][]dms.Chunk, g.lanes), right.Partition(partition)
	hasLeft, rows, bytes := false, 0, 0
	for lane := range lanes {
		lanes[lane] = left.Partition(lane*spillPartitions + partition)
		hasLeft = hasLeft || len(lanes[lane]) > 0
	}
	for _, chunk := range chunks {
		rows, bytes = rows+chunk.Rows, bytes+chunk.Size()
	}
	switch {
	case !hasLeft && !g.node.Kind.TracksRight():
		return nil
	case len(chunks) > fewChunks && rows < right.Rows()/2 && !g.step.Space.Memory.HasRoomFor(bytes/2):
		return g.splitAgain(lanes, chunks, depth+1)
	case g.ranges != nil && rows > 0 && !g.step.Space.Memory.HasRoomFor((bytes+rows*hashtable.OrderedRowBytes)/fewStretches):
		return g.joinSorted(lanes, chunks)
	}
	return g.joinStretches(lanes, chunks, nil)
}

func (g *graceJoin) splitAgain(lanes [][]dms.Chunk, chunks []dms.Chunk, depth int) error {
	b := g.builder
	left, right := g.partitionsIn(g.newLeft(), g.keyPlaces, b.keyTypes(), depth), g.newPartitions(b.storedTypes(), b.keyPlaces, b.keyTypes(), depth)
	defer left.Release()
	defer right.Release()
	split := func(to *partitions, chunks []dms.Chunk) error {
		if err := g.replay(chunks, func(rows *vector.Batch) error { return to.add(g.Scratch, rows) }); err != nil {
			return err
		}
		return to.sender.Close(g.Scratch)
	}
	err := split(right, chunks)
	for ; err == nil && left.lane < len(lanes); left.lane++ {
		err = split(left, lanes[left.lane])
	}
	if err != nil {
		return err
	}
	return g.joinAll(left.Exchange, right.Exchange, depth)
}

// joinStretches takes nil for maps unless the chunks have been sorted.
func (g *graceJoin) joinStretches(lanes [][]dms.Chunk, right []dms.Chunk, maps *zoneMaps) (err error) {
	a := vector.NewArena(g.step.Space.Memory)
	defer a.Release()
	defer g.Scratch.Rewind(g.Scratch.Mark())
	outcomes := make([][]outcome, len(lanes))
	for lane, chunks := range lanes {
		for _, chunk := range chunks {
			outcomes[lane] = append(outcomes[lane], g.newOutcome(chunk.Rows))
		}
	}
	for from, last := 0, false; !last && err == nil; a.Rewind(vector.Mark{}) {
		var taken int
		g.side, taken, err = g.builder.stretch(a, right[from:])
		if err != nil {
			return err
		}
		g.side.buildSummary, last = g.whole.buildSummary, from+taken == len(right)
		mayMatch := func(lane, chunk int) bool { return maps.mayMatch(lane, chunk, from, from+taken) }
		err = g.against(&state{}, func() error { return g.matchLanes(lanes, outcomes, mayMatch, last) })
		from += taken
	}
	return err
}

func (g *graceJoin) matchLanes(lanes [][]dms.Chunk, outcomes [][]outcome, mayMatch func(lane, chunk int) bool, last bool) error {
	for lane, chunks := range lanes {
		g.lane = lane
		for i, chunk := range chunks {
			if !last && !mayMatch(lane, i) {
				continue
			}
			if err := g.matchChunk(chunk, g.keyPlaces, outcomes[lane][i], last); err != nil {
				return err
			}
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

// stretch indexes as many of the first chunks as fit.
func (b *builder) stretch(a *vector.Arena, chunks []dms.Chunk) (_ *buildSide, taken int, _ error) {
	table := vector.NewTable(a, b.storedTypes(), vector.Capacity{})
	for ; taken < len(chunks) && (table.Len == 0 || !b.isFull(a, table.Len)); taken++ {
		err := b.replay(chunks[taken:taken+1], func(rows *vector.Batch) error {
			table.Append(b.Scratch, rows)
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return b.index(a, vector.Crew{Scratch: b.Scratch}, table.Batch(a)), taken, nil
}
