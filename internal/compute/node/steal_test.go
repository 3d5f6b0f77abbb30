package node

import (
	"slices"
	"testing"

	"mppd/internal/compute"
	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
)

func TestTaskIsForTheFirstToAsk(t *testing.T) {
	n := newNode(t, nil)
	steal := func(distribution int) bool {
		isStolen, _ := n.Steal(t.Context(), compute.Task{Query: 1, Step: 1, Distribution: distribution})
		return isStolen
	}
	if !steal(3) || !steal(3) {
		t.Error("a thief that came before the step, and asked twice, was refused")
	}
	queue := newTaskQueue(1, kernel.Mask{0b1111}, false)
	queue.claims = n.query(1).claimsOf(1)
	var ran []int
	err := queue.work(0, nil, func(task *operator.Task) error {
		ran = append(ran, task.Distribution)
		if steal(task.Distribution) || !steal(2) {
			t.Errorf("while task %d ran, it was stolen or task 2 was not", task.Distribution)
		}
		return nil
	})
	if err != nil || !slices.Equal(ran, []int{0, 1}) {
		t.Errorf("the owner ran %v, and got %v", ran, err)
	}
}
