package operator

import (
	"sync"
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// Task is the work of a step in one distribution, and the state that the pipelines doing it share.
type Task struct {
	Distribution int
	isRound      bool // of a recursion

	mu     sync.Mutex
	states []state // by slot
}

// A slot is an operator's place among a task's states. All the pipelines of a step number their operators alike.
type slot int

func (pl *Pipeline) newSlot() slot {
	pl.slots++
	return slot(pl.slots - 1)
}

// state is what a task keeps for one operator.
type state struct {
	next atomic.Int64 // the morsel to take

	streamMu sync.Mutex
	stream   vector.Stream

	input rendezvous
	// matched has the right rows of a join that any pipeline has found a match for. The lock of input guards it.
	matched kernel.Mask
	// exchange has the rows of a grouping or window, by partition.
	exchange *dms.Exchange
	start    sync.Once

	sharedBuild
}

func (pl *Pipeline) stateIn(t *Task, at slot) *state {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.states == nil {
		t.states = make([]state, pl.slots)
	}
	return &t.states[at]
}

// Release frees the task's hash tables, once no pipeline is on it.
func (t *Task) Release() {
	for i := range t.states {
		s := &t.states[i]
		for _, a := range s.arenas {
			a.Release()
		}
		if s.exchange != nil {
			s.exchange.Release()
		}
		if s.side != nil && s.side.spilled != nil {
			s.side.spilled.Release()
			s.side.pass.release()
		}
	}
	t.states = nil
}

// morsels runs those of a source's n pieces that no other pipeline takes.
func (pl *Pipeline) morsels(source slot, n int, run func(i int) error) error {
	if n == 0 {
		return nil
	}
	s := pl.stateIn(pl.task, source)
	for mark := pl.Scratch.Mark(); ; pl.Scratch.Rewind(mark) {
		i := int(s.next.Add(1)) - 1
		if i >= n {
			return nil
		}
		if err := pl.Checkpoint(); err != nil {
			return err
		}
		if err := run(i); err != nil {
			return err
		}
	}
}
