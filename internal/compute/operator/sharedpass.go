package operator

import (
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/expr"
)

// A sharedPass joins a broadcast side that has spilled with the left rows of all the node's tasks
// at once, so that it is read only once. The workers first split all the left rows, then join the
// partitions, and keep the results by distribution. Each task then only reads its own.
type sharedPass struct {
	start              sync.Once
	left, results      *dms.Exchange
	splitting, joining *phase
}

// newSharedPass returns nil unless the side serves several tasks, each of them once.
func (b *builder) newSharedPass() *sharedPass {
	if !b.isShared() || b.step.Tasks.Count() < 2 || b.task.isRound || b.node.Kind.TracksRight() {
		return nil
	}
	return &sharedPass{splitting: newPhase(b.step.Tasks.Count()), joining: newPhase(spillPartitions)}
}

func (p *sharedPass) release() {
	if p != nil && p.left != nil {
		p.left.Release()
		p.results.Release()
	}
}

func (g *graceJoin) runShared(p *sharedPass) error {
	g.lanes = g.tasks
	p.start.Do(func() {
		p.left, p.results = g.newLeft(), dms.NewExchange(g.spillSpace(), expr.ColumnTypes(g.output.columns), g.lanes)
	})
	distributions := slices.Collect(g.step.Tasks.All())
	err := g.shareIn(p.splitting, func(i int) error { return g.splitTask(p, distributions[i]) })
	if err == nil {
		err = g.shareIn(p.joining, func(i int) error { return g.joinShared(p, i) })
	}
	if err != nil {
		return err
	}
	chunks := p.results.Partition(g.Distribution())
	return g.morsels(g.builder.slot, len(chunks), func(i int) error { return g.replay(chunks[i:i+1], g.out) })
}

// splitTask runs the left side for some distribution, in place of the current task.
func (g *graceJoin) splitTask(p *sharedPass, distribution int) error {
	current, filters := g.task, slices.Clone(g.KeyFilters)
	g.task = &Task{Distribution: distribution}
	copy(g.KeyFilters, g.step.KeyFilters) // those of the operators above may hold only for the current task
	defer func() {
		g.task.Release()
		g.task = current
		copy(g.KeyFilters, filters)
	}()
	return g.divertTo(p.left, distribution)
}

func (g *graceJoin) joinShared(p *sharedPass, partition int) error {
	a, out, sender := g.Scratch, g.out, p.results.NewSender()
	defer func() { g.out = out }()
	g.out = g.cutting(expr.ColumnTypes(g.output.columns), func(b *vector.Batch) error { return sender.Append(a, g.lane, b) })
	if err := g.joinPartition(p.left, g.whole.spilled.Exchange, partition, 0); err != nil {
		return err
	}
	return sender.Close(a)
}

// A phase is some pieces of work, which any pipelines of a step may take.
type phase struct {
	pieces      int64
	taken, done atomic.Int64
	ended       chan struct{}
}

func newPhase(pieces int) *phase { return &phase{pieces: int64(pieces), ended: make(chan struct{})} }

// shareIn does those pieces that no other pipeline takes, and waits for the rest. If one fails, the whole step is cancelled.
func (pl *Pipeline) shareIn(p *phase, work func(piece int) error) error {
	for i := p.taken.Add(1) - 1; i < p.pieces; i = p.taken.Add(1) - 1 {
		if err := work(int(i)); err != nil {
			return err
		}
		if p.done.Add(1) == p.pieces {
			close(p.ended)
		}
	}
	pl.worker.Park(func() {
		select {
		case <-p.ended:
		case <-pl.ctx.Done():
		}
	})
	return pl.ctx.Err()
}
