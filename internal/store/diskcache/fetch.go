package diskcache

import (
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// mostJoined is the most blocks in one request. They take about as long to arrive as the first byte does.
	mostJoined = 16
	// mostWindow is the most blocks that one miss fetches, in parallel requests.
	mostWindow = 64
)

// readAhead adds neighbours to the blocks that a read lacks: none for a lone miss, and more with each that soon follows.
// They lie on both sides, since a segment's description comes after its columns and is read before them.
func (c *Cache) readAhead(f *file, missing []*block) []*block {
	if time.Since(f.missed) > time.Second {
		f.window = 1
	} else {
		f.window = max(min(8*f.window, mostWindow, int64(c.slots/16)), 1)
	}
	f.missed = time.Now()
	from, to := missing[0].index, missing[len(missing)-1].index+1
	before := c.claim(f, max(from-f.window/4, 0), from)
	return slices.Concat(before, missing, c.claim(f, to, min(from+f.window, blocksIn(f.size))))
}

// fetch starts the requests for some claimed blocks of a file, in which it joins neighbours.
func (c *Cache) fetch(blocks []*block) {
	for len(blocks) > 0 {
		n := 1
		for n < min(len(blocks), mostJoined) && blocks[n].index == blocks[n-1].index+1 {
			n++
		}
		run := blocks[:n]
		blocks = blocks[n:]
		c.fetching.Go(func() { c.fetchRun(run) })
	}
}

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// fetchRun fills each block as it arrives.
func (c *Cache) fetchRun(run []*block) {
	c.requests <- struct{}{}
	defer func() { <-c.requests }()
	buffer := buffers.Get().(*[blockSize]byte)
	defer buffers.Put(buffer)
	f, filled := run[0].file, 0
	err := c.bucket.ReadRange(c.alive, f.key, run[0].index*blockSize, int64(len(run))*blockSize, func(body io.Reader, size int64) error {
		c.mu.Lock()
		f.size = size
		c.mu.Unlock()
		for i, b := range run {
			data := buffer[:max(min(size-b.index*blockSize, blockSize), 0)]
			if _, err := io.ReadFull(body, data); err != nil {
				return err
			}
			if i == filled { // or else an earlier attempt has
				c.fill(b, data, nil)
				filled++
			}
		}
		return nil
	})
	for _, b := range run[filled:] {
		c.fill(b, nil, err)
	}
}
