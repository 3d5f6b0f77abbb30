package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"mppd/internal/compute"
	"mppd/internal/compute/operator"
	"mppd/internal/compute/scheduling"
	"mppd/internal/store/cache"
)

// A share that has fewer rows, or takes less time, would gain less by stealing than it takes to ask.
const (
	leastRowsToSteal = 1 << 19
	leastTimeToSteal = 8 * time.Millisecond
)

// A thief takes the tasks that a slower node has yet to start, from its last one back.
// It takes only those that it has cached, since the owner would be done before it had loaded one.
type thief struct {
	*stepRun
	mu   sync.Mutex // workers that have nothing to do wait here, so that they can join the stolen task
	left []int      // the distributions that it may yet ask for, the last first
}

// newThief returns nil if the step is not worth stealing from.
func (r *stepRun) newThief(rows float64) *thief {
	if !r.IsStealable || rows < leastRowsToSteal && !r.Standby.IsEager {
		return nil
	}
	left := slices.Collect(r.Standby.Distributions.All())
	slices.Reverse(left)
	return &thief{stepRun: r, left: left}
}

// refill gives the queue some of the victim's tasks, if it has none of its own left.
func (t *thief) refill(ctx context.Context, p *operator.Pipeline, w scheduling.Worker) (err error) {
	if t == nil {
		return nil
	}
	if t.queue.claims.isNearEnd() { // the node's own thief may be asking
		t.node.Poller.Hurry()
	}
	if !t.isIdle() {
		return nil
	}
	w.Park(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.left) > 0 && t.isIdle() {
			err = t.steal(ctx, p)
		}
	})
	return err
}

func (t *thief) isIdle() bool { return !t.queue.hasWaiting() || t.Standby.IsEager }

func (t *thief) steal(ctx context.Context, p *operator.Pipeline) error {
	wanted := t.left
	t.left = nil
	if !t.Standby.IsEager {
		wanted = t.worthStealing(p, wanted)
	}
	if len(wanted) == 0 {
		return nil
	}
	count, err := t.node.Reach(t.Standby.Victim).Steal(ctx, compute.Tasks{Query: t.Query, Step: t.Step.Number, Distributions: wanted})
	if err != nil {
		return err
	}
	if count > 1 { // or else the victim had at most one more, and will have started that
		t.left = wanted[count:]
	}
	t.report.Stolen += int64(count)
	t.queue.add(wanted[:count])
	return nil
}

// worthStealing returns the first of some distributions, for as long as the node would run them sooner than their owner.
func (t *thief) worthStealing(p *operator.Pipeline, distributions []int) []int {
	hasSpilled := t.spilled.Load() > 0 // a spilled broadcast is joined once for all of a node's own tasks
	if hasSpilled || time.Since(t.report.Start) < leastTimeToSteal {
		return nil
	}
	cached := t.cached(p, distributions)
	if t.queue.claims.isBehind() {
		return nil
	}
	return cached
}

// cached returns the first of some distributions, up to one that is not. It has the rest loaded, for later queries.
func (t *thief) cached(p *operator.Pipeline, distributions []int) []int {
	var missing []cache.Wanted
	count := 0
	for _, d := range distributions {
		missing = append(missing, p.Uncached(d)...)
		if missing == nil {
			count++
		}
	}
	if missing != nil && t.node.Cache.IsRoomy() {
		t.node.warmer.add(missing)
	}
	return distributions[:count]
}
