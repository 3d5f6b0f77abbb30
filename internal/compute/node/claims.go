package node

import (
	"sync"

	"mppd/internal/data/kernel"
)

// A claimant is who runs a task.
type claimant uint8

const (
	unclaimed claimant = iota
	byOwner
	byThief
)

// claims settles who runs each of a node's tasks in one step. The first to ask has it, even before the step has reached the node.
type claims struct {
	mu       sync.Mutex
	own      kernel.Mask      // nil until the node has started the step
	claimed  map[int]claimant // by distribution
	hasThief bool
}

func (c *claims) start(own kernel.Mask) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.own = own
}

// keep reports whether the node itself is to run a task: one of its own, or one that it has stolen.
func (c *claims) keep(distribution int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own.Has(distribution) && c.claimed[distribution] == unclaimed {
		c.settle(distribution, byOwner)
	}
	return c.claimed[distribution] != byThief
}

func (c *claims) settle(distribution int, by claimant) {
	if c.claimed == nil {
		c.claimed = map[int]claimant{}
	}
	c.claimed[distribution] = by
}

func (c *claims) left() int { return c.own.Count() - len(c.claimed) }

// isNearEnd reports whether few tasks are left.
func (c *claims) isNearEnd() bool {
	const endShare = 3
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.left() <= c.own.Count()/endShare
}

// steal gives a thief the first of some tasks, up to half of all that are left, and returns how many.
func (c *claims) steal(distributions []int) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasThief = true
	for count < len(distributions) && c.claimed[distributions[count]] == byThief {
		count++
	}
	if count > 0 { // a node has only one thief, which must have missed the answer
		return count
	}
	left := len(distributions)
	if c.own != nil {
		left = c.left()
	}
	for count < min((left+1)/2, len(distributions)) && c.claimed[distributions[count]] == unclaimed {
		c.settle(distributions[count], byThief)
		count++
	}
	return count
}

// isBehind reports whether another node has already run all of its own tasks.
func (c *claims) isBehind() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasThief
}
