package node

import (
	"slices"
	"sync"

	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
)

// A taskQueue hands out the tasks of one step.
type taskQueue struct {
	pools      int
	splittable bool
	claims     *claims // nil unless another node may steal the tasks

	mu       sync.Mutex
	waiting  kernel.Mask    // the tasks that no worker has started
	joinable []*runningTask // those that are running, until a worker finds no more of one to take
	workers  int            // that are on the step
	isEnding bool           // a worker has left, so the others have all that remains
}

type runningTask struct {
	task    operator.Task
	workers int
}

func newTaskQueue(pools int, tasks kernel.Mask, splittable bool) *taskQueue {
	return &taskQueue{pools: pools, splittable: splittable, waiting: slices.Clone(tasks)}
}

// workersFor returns how many workers so many rows can keep busy, or zero if they are too few to need one.
func (q *taskQueue) workersFor(rows float64) int {
	const rowsPerWorker = 8192
	workers := int(min(rows/rowsPerWorker, 1<<20))
	if !q.splittable {
		return min(workers, q.waiting.Count())
	}
	return workers
}

// enter reports whether a worker may join those on the step, of which there may be so many. If so, it must leave.
func (q *taskQueue) enter(most int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.isEnding || q.workers == most {
		return false
	}
	q.workers++
	return true
}

// leave reports whether the worker was the last.
func (q *taskQueue) leave() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isEnding = true
	q.workers--
	return q.workers == 0
}

// keepOnly withdraws the other tasks. Nil keeps all.
func (q *taskQueue) keepOnly(tasks kernel.Mask) {
	if tasks == nil {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting.And(tasks)
}

func (q *taskQueue) hasWaiting() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.waiting.Count() > 0
}

func (q *taskQueue) add(tasks []int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, task := range tasks {
		q.waiting.Set(task)
	}
}

// work runs tasks for a worker of a pool, until none is left. Before each it calls refill, unless that is nil.
func (q *taskQueue) work(home int, refill func() error, run func(*operator.Task) error) error {
	for {
		if refill != nil {
			if err := refill(); err != nil {
				return err
			}
		}
		p := q.take(home)
		if p == nil {
			return nil
		}
		if err := q.runTask(p, run); err != nil {
			return err
		}
	}
}

func (q *taskQueue) runTask(p *runningTask, run func(*operator.Task) error) error {
	defer func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.joinable = slices.DeleteFunc(q.joinable, func(other *runningTask) bool { return other == p })
		p.workers--
		if p.workers == 0 {
			p.task.Release()
		}
	}()
	return run(&p.task)
}

// take prefers a new task of the worker's own pool, then any new task, then the running one with the fewest workers.
func (q *taskQueue) take(home int) (p *runningTask) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if d, ok := q.claimNext(home); ok {
		p = &runningTask{task: operator.Task{Distribution: d}}
		if q.splittable {
			q.joinable = append(q.joinable, p)
		}
	} else if len(q.joinable) > 0 {
		p = slices.MinFunc(q.joinable, func(x, y *runningTask) int { return x.workers - y.workers })
	} else {
		return nil
	}
	p.workers++
	return p
}

// claimNext removes a waiting task, and any before it that have been stolen.
func (q *taskQueue) claimNext(home int) (task int, ok bool) {
	for task, ok = q.nextWaiting(home); ok; task, ok = q.nextWaiting(home) {
		q.waiting.Clear(task)
		if q.claims == nil || q.claims.keep(task) {
			break
		}
	}
	return task, ok
}

func (q *taskQueue) nextWaiting(home int) (task int, ok bool) {
	for task = range q.waiting.All() {
		if task%q.pools == home {
			break
		}
	}
	return task, q.waiting.Has(task)
}
