package operator

import (
	"slices"
	"sync"
	"sync/atomic"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
)

// Task is the work of a step in one distribution, and the state that the pipelines doing it share.
type Task struct {
	Distribution int
	isRound      bool // of a recursion

	mu     sync.Mutex
	states *[]state // by slot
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

// idleStates has cleared ones. A query would otherwise leave more of these as garbage than of anything else.
var idleStates = sync.Pool{New: func() any { return new([]state) }}

func (pl *Pipeline) stateIn(t *Task, at slot) *state {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.states == nil {
		t.states, _ = idleStates.Get().(*[]state)
		*t.states = slices.Grow((*t.states)[:0], pl.slots)[:pl.slots]
	}
	return &(*t.states)[at]
}

// Release frees the task's hash tables, once no pipeline is on it.
func (t *Task) Release() {
	if t.states == nil {
		return
	}
	for i := range *t.states {
		s := &(*t.states)[i]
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
	clear(*t.states)
	idleStates.Put(t.states)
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

// A sharedBuild is the right side of a join, for all the pipelines that probe it.
// The first to need it leads the building, and the others take pieces of its jobs, or build other sides, while they wait.
type sharedBuild struct {
	mu      sync.Mutex
	news    chan struct{} // made by the leader, and closed and replaced when the job or isBuilt changes
	job     *job
	isBuilt bool

	arenas []*vector.Arena
	side   *buildSide
	err    error
}

// A job is some pieces of a build.
type job struct {
	pieces      int64
	work        vector.Piece
	taken, done atomic.Int64
	ended       chan struct{}
	failure     atomic.Pointer[error]
}

// get returns the side, after building it or helping to.
func (s *sharedBuild) get(b *builder) (*buildSide, error) {
	s.lead(b)
	for {
		s.mu.Lock()
		news, job, isBuilt := s.news, s.job, s.isBuilt
		s.mu.Unlock()
		if isBuilt {
			return s.side, s.err
		}
		if job != nil {
			job.help(b.Scratch)
		} else if b.buildAhead() {
			continue
		}
		b.await(news)
	}
}

// buildAhead leads the build of a broadcast that no pipeline has begun, and reports whether there was one.
func (pl *Pipeline) buildAhead() bool {
	return !pl.step.Space.Memory.IsShort() &&
		slices.ContainsFunc(pl.broadcasts, func(b *builder) bool { return pl.stateIn(pl.shared, b.slot).lead(b) })
}

// lead builds the side, unless another pipeline has begun to.
func (s *sharedBuild) lead(b *builder) (isFirst bool) {
	s.mu.Lock()
	isFirst = s.news == nil
	if isFirst {
		s.news = make(chan struct{})
	}
	s.mu.Unlock()
	if isFirst {
		defer s.announce(nil)
		defer sqlerr.Recover(&s.err)
		s.side, s.err = b.build(s)
	}
	return isFirst
}

// announce tells the helpers of a job or, if there is none, that the side is built.
func (s *sharedBuild) announce(next *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.news)
	s.news, s.job, s.isBuilt = make(chan struct{}), next, next == nil
}

// newArena returns one that lasts as long as the side. Only the leader calls it.
func (s *sharedBuild) newArena(pl *Pipeline) *vector.Arena {
	s.arenas = append(s.arenas, vector.NewArena(pl.step.Space.Memory))
	return s.arenas[len(s.arenas)-1]
}

// crew returns the leader and whichever pipelines come to help.
func (s *sharedBuild) crew(leader *Pipeline) vector.Crew {
	return vector.Crew{Scratch: leader.Scratch, Share: func(pieces int, work vector.Piece) {
		j := &job{pieces: int64(pieces), work: work, ended: make(chan struct{})}
		s.announce(j)
		j.help(leader.Scratch)
		leader.await(j.ended)
		if err := j.failure.Load(); err != nil {
			panic(sqlerr.From(*err))
		}
	}}
}

func (j *job) help(scratch *vector.Arena) {
	for i := j.taken.Add(1); i <= j.pieces; i = j.taken.Add(1) {
		if err := j.do(scratch, int(i-1)); err != nil {
			j.failure.CompareAndSwap(nil, new(err))
		}
		if j.done.Add(1) == j.pieces {
			close(j.ended)
		}
	}
}

func (j *job) do(scratch *vector.Arena, piece int) (err error) {
	defer sqlerr.Recover(&err)
	if j.failure.Load() == nil {
		j.work(scratch, piece)
	}
	return nil
}
