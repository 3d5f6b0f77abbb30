package node

import (
	"sync"
	"sync/atomic"
)

// claims settles who runs each of a node's tasks in one step. The first to ask has it, even before the step has reached the node.
type claims struct {
	// isNearEnd says that few tasks are left, and so that a thief may be asking.
	isNearEnd atomic.Bool

	mu       sync.Mutex
	tasks    int          // zero until the node has started the step
	isStolen map[int]bool // by distribution, for those that are settled
	hasThief bool
}

func (c *claims) start(tasks int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tasks = tasks
}

// keep reports whether the node itself is to run a task.
func (c *claims) keep(distribution int) bool {
	const endShare = 4
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isStolen[distribution] {
		return false
	}
	c.isStolen[distribution] = false
	c.isNearEnd.Store(c.tasks-len(c.isStolen) <= c.tasks/endShare)
	return true
}

// steal gives a thief the first of some tasks, up to half of all that are left, and returns how many.
func (c *claims) steal(distributions []int) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasThief = true
	for count < len(distributions) && c.isStolen[distributions[count]] {
		count++
	}
	if count > 0 { // a node has only one thief, which must have missed the answer
		return count
	}
	left := len(distributions)
	if c.tasks > 0 {
		left = c.tasks - len(c.isStolen)
	}
	for ; count < min((left+1)/2, len(distributions)); count++ {
		if _, isSettled := c.isStolen[distributions[count]]; isSettled {
			break
		}
		c.isStolen[distributions[count]] = true
	}
	return count
}

// isBehind reports whether another node has already run all of its own tasks.
func (c *claims) isBehind() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasThief
}
