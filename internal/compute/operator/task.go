package operator

import (
	"sync"
	"sync/atomic"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/plan"
)

// Task is the work of a step in one distribution, and the state that the lanes doing it share.
type Task struct {
	Distribution int

	mu     sync.Mutex
	states map[plan.Node]*state
}

// state is what a task keeps for one node.
type state struct {
	next atomic.Int64 // the morsel to take

	streamMu sync.Mutex
	stream   dms.Stream

	built chan struct{} // closed when side or err is set
	arena *vector.Arena
	side  *buildSide
	err   error
}

func (t *Task) stateOf(n plan.Node) (s *state, isNew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s = t.states[n]; s != nil {
		return s, false
	}
	if t.states == nil {
		t.states = map[plan.Node]*state{}
	}
	s = &state{}
	if _, isJoin := n.(*plan.Join); isJoin {
		s.built = make(chan struct{})
	}
	t.states[n] = s
	return s, true
}

// Release frees the task's hash tables, once no lane is on it.
func (t *Task) Release() {
	for _, s := range t.states {
		if s.arena != nil {
			s.arena.Release()
		}
		if s.side != nil && s.side.spilled != nil {
			s.side.spilled.Release()
		}
	}
	t.states = nil
}

// morsels runs those of a source's n pieces that no other lane takes.
func (l *Lane) morsels(source plan.Node, n int, run func(i int) error) error {
	if n == 0 {
		return nil
	}
	s, _ := l.task.stateOf(source)
	for mark := l.Scratch.Mark(); ; l.Scratch.Rewind(mark) {
		i := int(s.next.Add(1)) - 1
		if i >= n {
			return nil
		}
		if err := l.Checkpoint(); err != nil {
			return err
		}
		if err := run(i); err != nil {
			return err
		}
	}
}

// buildOnce returns a join's table for a task. The first lane to ask builds it, and others wait.
func (l *Lane) buildOnce(t *Task, n *plan.Join, build func(*vector.Arena) (*buildSide, error)) (*buildSide, error) {
	s, isNew := t.stateOf(n)
	if isNew {
		func() {
			defer close(s.built)
			defer sqlerr.Recover(&s.err)
			s.arena = vector.NewArena(l.query.Memory)
			s.side, s.err = build(s.arena)
		}()
	}
	select {
	case <-s.built:
	default:
		l.worker.Park(func() { <-s.built })
	}
	return s.side, s.err
}
