package cache

import (
	"math"
	"time"

	"mppd/internal/data/memory"
	"mppd/internal/store/segment"
)

// An age is how many scans have begun since a use of a chunk.
type age uint32

const never age = math.MaxUint32

func (c *Cache) ageOf(use uint32) age {
	if use == 0 {
		return never
	}
	return age(c.clock.Load() - use)
}

// history is the ages of the last two uses of a chunk, whether or not it was cached then.
type history struct{ last, beforeLast age }

// use notes one of a chunk, and returns those before it.
func (c *Cache) use(chunk *segment.Chunk) history {
	old := chunk.Uses.Load()
	if uses := old<<32 | uint64(c.clock.Load()); uses != old {
		chunk.Uses.Store(uses)
	}
	return history{c.ageOf(uint32(old)), c.ageOf(uint32(old >> 32))}
}

// coldest returns the least recently used of a few chunks, which a map gives from a random place.
func (c *Cache) coldest() (victim *segment.Chunk, idle age) {
	left := 8
	for chunk := range c.chunks {
		if own := c.ageOf(uint32(chunk.Uses.Load())); own >= idle {
			victim, idle = chunk, own
		}
		left--
		if left == 0 {
			break
		}
	}
	return victim, idle
}

// makeRoom evicts until size more bytes fit beside what queries hold.
func (c *Cache) makeRoom(size int64) {
	for room := c.limit - c.queries.Held() - size; c.size > max(room, 0); {
		if victim, _ := c.coldest(); victim != nil {
			c.evict(victim)
		} else {
			c.evictSomeDescription()
		}
	}
}

// admits reports whether so many bytes fit, once it has evicted what has been idle for longer than an age.
// With spare, it also leaves the room that queries have needed of late, and would soon take back.
func (c *Cache) admits(size int, idleFor age, spare bool) bool {
	if c.queries.ForceSpill {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	held := c.queries.Held()
	if spare && time.Since(c.peakAt) < memory.KeptFor {
		held = max(held, c.peak)
	}
	for c.size+int64(size) > c.limit-held {
		victim, idle := c.coldest()
		if victim == nil || idle <= idleFor {
			return false
		}
		c.evict(victim)
	}
	return true
}

// trim gives up what queries have come to need.
func (c *Cache) trim() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if held := c.queries.Held(); held >= c.peak || time.Since(c.peakAt) >= memory.KeptFor {
		c.peak, c.peakAt = held, time.Now()
	}
	c.makeRoom(0)
}
