package compute

import (
	"sync"

	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
)

// A board hands out the tasks of one step.
type board struct {
	cluster    *Cluster
	splittable bool

	mu    sync.Mutex
	tasks []posting
}

type posting struct {
	task    operator.Task
	workers int
	// drained says that a worker found no more of it to take.
	started, drained bool
}

func newBoard(c *Cluster, tasks int, splittable bool) *board {
	b := &board{cluster: c, splittable: splittable, tasks: make([]posting, tasks)}
	for d := range b.tasks {
		b.tasks[d].task.Distribution = d
	}
	return b
}

// workersFor returns how many workers so many rows can keep busy, or zero if they are too few to need one.
func (b *board) workersFor(rows float64) int {
	const rowsPerWorker = 8192
	workers := int(min(rows/rowsPerWorker, 1<<20))
	if !b.splittable {
		return min(workers, len(b.tasks))
	}
	return workers
}

// keepOnly withdraws the other tasks. Nil keeps all.
func (b *board) keepOnly(tasks kernel.Mask) {
	if tasks == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for d := range b.tasks {
		b.tasks[d].drained = b.tasks[d].drained || !tasks.Has(d)
	}
}

// work runs tasks for a worker of a node, until none is left.
func (b *board) work(home int, run func(*operator.Task) error) error {
	for p := b.take(home); p != nil; p = b.take(home) {
		if err := b.runTask(p, run); err != nil {
			return err
		}
	}
	return nil
}

func (b *board) runTask(p *posting, run func(*operator.Task) error) error {
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if p.workers, p.drained = p.workers-1, true; p.workers == 0 {
			p.task.Release()
		}
	}()
	return run(&p.task)
}

// take prefers a new task of the worker's own node, then any new task, then the running one with the fewest workers.
func (b *board) take(home int) (best *posting) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for d := range b.tasks {
		p := &b.tasks[d]
		if p.drained || p.started && !b.splittable {
			continue
		}
		if !p.started && b.cluster.Owner(d) == home {
			best = p
			break
		}
		if best == nil || p.workers < best.workers {
			best = p
		}
	}
	if best != nil {
		best.started = true
		best.workers++
	}
	return best
}
