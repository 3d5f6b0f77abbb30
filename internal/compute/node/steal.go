package node

import (
	"context"
	"slices"
	"sync"

	"mppd/internal/compute"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/store/cache"
)

// leastStolenFrom is the rows of a node's share from which a task outlasts the message that asks for it.
const leastStolenFrom = 1 << 19

// claims settles who runs each of a node's tasks in one step. The first to ask has it, even before the step has reached the node.
type claims struct {
	mu       sync.Mutex
	isStolen map[int]bool // by distribution, for those that are settled
	hasThief bool
}

// claim reports whether a task is the asker's. A node has only one thief, so that may ask twice.
func (c *claims) claim(distribution int, byThief bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasThief = c.hasThief || byThief
	isStolen, isSettled := c.isStolen[distribution]
	if isSettled {
		return isStolen == byThief
	}
	c.isStolen[distribution] = byThief
	return true
}

// isBehind reports whether another node has already run all of its own tasks.
func (c *claims) isBehind() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasThief
}

// A thief takes the tasks that a slower node has yet to start, from its last one back.
// It takes only those that it has cached, since the owner would be done before it had loaded one.
type thief struct {
	*stepRun
	mu   sync.Mutex // workers that have nothing to do wait here, so that they can join the stolen task
	left []int      // the distributions that it may yet ask for
}

// newThief returns nil if the step is not worth stealing from.
func (r *stepRun) newThief(rows float64) *thief {
	if !r.IsStealable || rows < leastStolenFrom && !r.Standby.IsEager {
		return nil
	}
	return &thief{stepRun: r, left: slices.Collect(r.Standby.Distributions.All())}
}

// refill gives the queue one of the victim's tasks, if it has none of its own left.
func (t *thief) refill(ctx context.Context, p *operator.Pipeline, w scheduling.Worker) (err error) {
	if t == nil || t.queue.hasWaiting() && !t.Standby.IsEager {
		return nil
	}
	w.Park(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.left) > 0 {
			err = t.stealNext(ctx, p)
		}
	})
	return err
}

func (t *thief) stealNext(ctx context.Context, p *operator.Pipeline) error {
	left, last := t.left, len(t.left)-1
	t.left = nil
	switch {
	case t.Standby.IsEager:
	case p.Uncached(left[last]) != nil:
		t.warm(p, left)
		return nil
	case t.queue.claims.isBehind():
		return nil
	}
	task := compute.Task{Query: t.Query, Step: t.Step.Number, Distribution: left[last]}
	isStolen, err := t.node.Reach(t.Standby.Victim).Steal(ctx, task)
	if err != nil || !isStolen {
		return err
	}
	t.left = left[:last]
	t.report.Stolen++
	t.queue.add(task.Distribution)
	return nil
}

// warm has what is missing of some distributions loaded, for later queries.
func (t *thief) warm(p *operator.Pipeline, distributions []int) {
	if !t.node.Cache.IsRoomy() {
		return
	}
	var wanted []cache.Wanted
	for _, d := range slices.Backward(distributions) {
		wanted = append(wanted, p.Uncached(d)...)
	}
	t.node.warmer.add(wanted)
}
