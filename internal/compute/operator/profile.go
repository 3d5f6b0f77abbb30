package operator

import (
	"sync"
	"sync/atomic"
	"time"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/step"
)

// Profile collects the measures of one step's operators.
type Profile struct {
	mu    sync.Mutex
	nodes map[plan.Node]*total
}

// A total is the work of an operator in all pipelines.
type total struct {
	step.Measure
	spilled atomic.Int64
}

// Measures returns those of a fragment, in the order of plan.All. Its pipelines must have been released.
func (p *Profile) Measures(root plan.Node) (measures []step.Measure) {
	for n := range plan.All(root) {
		t := p.of(n)
		t.Spilled = t.spilled.Load()
		measures = append(measures, t.Measure)
	}
	return measures
}

func (p *Profile) of(n plan.Node) *total {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nodes == nil {
		p.nodes = map[plan.Node]*total{}
	}
	if p.nodes[n] == nil {
		p.nodes[n] = &total{}
	}
	return p.nodes[n]
}

func (p *Profile) noteRead(n *plan.Scan, partition int) {
	m := p.of(n)
	p.mu.Lock()
	defer p.mu.Unlock()
	m.Partitions = vector.GrowTo(nil, m.Partitions, kernel.MaskWords(partition+1), 0)
	m.Partitions.Set(partition)
}

// A profiler charges a pipeline's time to whichever node is running. Nearly every step has one,
// so a batch costs it no lock, and two readings of the monotonic clock for each operator.
type profiler struct {
	profile *Profile
	shares  []*share
	// running is the node being charged or, while compiling, the one whose input is being compiled.
	running *share
	start   time.Time
	since   time.Duration // from start
}

// A share is the work of an operator in one pipeline.
type share struct {
	step.Measure
	total *total
}

func newProfiler(p *Profile) *profiler { return &profiler{profile: p, start: time.Now()} }

// enter switches to another node, and returns the one before.
func (m *profiler) enter(next *share) *share {
	now, previous := time.Since(m.start), m.running
	if previous != nil {
		previous.Time += now - m.since
	}
	m.running, m.since = next, now
	return previous
}

func (m *profiler) measure(pl *Pipeline, n plan.Node, compile func(Consumer) producer, out Consumer) producer {
	own, parent := &share{total: m.profile.of(n)}, m.running
	own.ByDistribution = make([]int64, pl.tasks)
	m.shares, m.running = append(m.shares, own), own
	run := compile(func(b *vector.Batch) error {
		own.ByDistribution[pl.Distribution()] += int64(b.Len)
		defer m.enter(m.enter(parent))
		return out(b)
	})
	m.running = parent
	return func() error {
		defer m.enter(m.enter(own))
		return run()
	}
}

// finish adds the pipeline's shares to the totals.
func (m *profiler) finish() {
	m.profile.mu.Lock()
	defer m.profile.mu.Unlock()
	for _, s := range m.shares {
		s.total.Add(s.Measure)
	}
}

// spillSpace is where the running operator spills, so that the bytes are charged to it.
func (pl *Pipeline) spillSpace() dms.Space {
	if pl.profiler == nil || pl.profiler.running == nil {
		return pl.step.Space
	}
	return pl.step.Space.Metered(&pl.profiler.running.total.spilled)
}

// atFinish has flush called after the last task, as the work of the operator that is being compiled.
func (pl *Pipeline) atFinish(flush func() error) {
	m := pl.profiler
	if m == nil {
		pl.atEnd = append(pl.atEnd, flush)
		return
	}
	own := m.running
	pl.atEnd = append(pl.atEnd, func() error {
		defer m.enter(m.enter(own))
		return flush()
	})
}
