package operator

import (
	"sync"
	"sync/atomic"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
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

	built chan struct{} // made by the first pipeline to need the side, and closed when that or err is set
	arena *vector.Arena
	side  *buildSide
	err   error
}

func (pl *Pipeline) stateIn(t *Task, at slot) *state {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.states == nil {
		t.states = make([]state, pl.slots)
	}
	return &t.states[at]
}

// claimBuild reports whether the caller is the first to need the side of a join.
func (t *Task) claimBuild(s *state) (first bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if first = s.built == nil; first {
		s.built = make(chan struct{})
	}
	return first
}

// Release frees the task's hash tables, once no pipeline is on it.
func (t *Task) Release() {
	for i := range t.states {
		s := &t.states[i]
		if s.arena != nil {
			s.arena.Release()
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

// buildOnce returns a join's table for a task. The first pipeline to ask builds it, and others wait.
func (pl *Pipeline) buildOnce(t *Task, join slot, build func(*vector.Arena) (*buildSide, error)) (*buildSide, error) {
	s := pl.stateIn(t, join)
	if t.claimBuild(s) {
		func() {
			defer close(s.built)
			defer sqlerr.Recover(&s.err)
			s.arena = vector.NewArena(pl.step.Space.Memory)
			s.side, s.err = build(s.arena)
		}()
	}
	select {
	case <-s.built:
	default:
		pl.worker.Park(func() { <-s.built })
	}
	return s.side, s.err
}
