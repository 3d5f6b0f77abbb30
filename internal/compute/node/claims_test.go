package node

import (
	"slices"
	"testing"

	"mppd/internal/compute/operator"
	"mppd/internal/data/kernel"
)

func TestThiefGetsHalfOfWhatIsLeft(t *testing.T) {
	c := new(claims)
	if first, again := c.steal([]int{9, 8, 7, 6}), c.steal([]int{9, 8, 7, 6}); first != 2 || again != 2 {
		t.Errorf("before the step had come, a thief got %d tasks and then %d", first, again)
	}
	queue := newTaskQueue(1, kernel.Mask{1<<10 - 1}, false)
	queue.claims = c
	c.start(kernel.Mask{1<<10 - 1})
	var ran []int
	err := queue.work(0, nil, func(task *operator.Task) error {
		ran = append(ran, task.Distribution)
		if c.steal([]int{task.Distribution}) != 0 {
			t.Errorf("task %d was stolen while it ran", task.Distribution)
		}
		if task.Distribution == 4 && c.steal([]int{7, 6, 5}) != 2 {
			t.Error("a thief did not get two of the last three tasks")
		}
		return nil
	})
	if err != nil || !slices.Equal(ran, []int{0, 1, 2, 3, 4, 5}) {
		t.Errorf("the owner ran %v, and got %v", ran, err)
	}
}
