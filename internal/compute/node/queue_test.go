package node

import (
	"slices"
	"testing"

	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
)

func TestWorkerTakesItsOwnPoolFirst(t *testing.T) {
	var order []int
	err := newTaskQueue(2, kernel.Mask{0b111011}, false).work(1, nil, func(task *operator.Task) error {
		order = append(order, task.Distribution)
		return nil
	})
	if err != nil || len(order) != 5 || !slices.Equal(order[:3], []int{1, 3, 5}) {
		t.Errorf("ran %v, and got %v", order, err)
	}
}

func TestIdleWorkerJoinsTheTaskWithFewest(t *testing.T) {
	q := newTaskQueue(1, kernel.Mask{0b11}, true)
	first, second := q.take(0), q.take(0)
	if third, fourth := q.take(0), q.take(0); third == fourth || first.workers != 2 || second.workers != 2 {
		t.Errorf("the tasks have %d and %d workers", first.workers, second.workers)
	}
	q = newTaskQueue(1, kernel.Mask{0b1}, false)
	if q.take(0) == nil || q.take(0) != nil {
		t.Error("a task that cannot be split did not get one worker")
	}
}

func TestOnlyTheLastWorkerToLeaveEndsAStep(t *testing.T) {
	q := newTaskQueue(1, kernel.Mask{0b1}, true)
	if entered := [...]bool{q.enter(2), q.enter(2), q.enter(2)}; entered != [...]bool{true, true, false} {
		t.Fatalf("of three workers, these entered: %v", entered)
	}
	if q.leave() || q.enter(2) || !q.leave() || q.enter(2) {
		t.Error("the step could have ended twice")
	}
}
