// Package diskcache keeps blocks of shared storage's data files on a local disk.
//
// The blocks lie in the slots of one file that has no name, so nothing stale or torn outlives the
// process. Data files never change, so a block is never out of date. If the disk fails or is
// full, reads go to the storage.
package diskcache

import (
	"container/list"
	"context"
	"io"
	"sync"
	"time"

	"mppd/internal/store/object"
	"mppd/internal/store/vfs"
)

const blockSize = 256 << 10

// Cache reads the objects of a bucket. It evicts the blocks that were used least recently.
type Cache struct {
	bucket *object.Bucket
	disk   vfs.File
	slots  int
	// requests bounds those that are under way.
	requests chan struct{}
	alive    context.Context
	stop     context.CancelFunc
	fetching sync.WaitGroup

	mu     sync.Mutex
	files  map[string]*file
	idle   list.List // of the blocks that nobody is using, least recent first
	free   []int     // slots that have been used before
	unused int       // the first slot that never has
}

// A file is an object of which some blocks are cached.
type file struct {
	key    string
	size   int64 // zero until it is known
	blocks map[int64]*block
	// window is the number of blocks that its last miss fetched.
	window int64
	missed time.Time
}

type block struct {
	file  *file
	index int64
	slot  int
	users int
	idle  *list.Element

	ready chan struct{} // is closed once the rest is set
	size  int           // zero if the disk could not take it
	err   error         // of the storage
}

// New returns a cache of so many bytes in an empty file, which it will close.
func New(bucket *object.Bucket, disk vfs.File, capacity int64) *Cache {
	c := &Cache{
		bucket: bucket, disk: disk, slots: int(capacity / blockSize),
		requests: make(chan struct{}, object.Parallel), files: map[string]*file{},
	}
	c.alive, c.stop = context.WithCancel(context.Background())
	return c
}

// Close ends the requests that are under way, and frees the disk.
func (c *Cache) Close() error {
	c.stop()
	c.fetching.Wait()
	return c.disk.Close()
}

// ReadAt is io.ReaderAt's, for an object.
func (c *Cache) ReadAt(key string, p []byte, offset int64) (n int, _ error) {
	if len(p) == 0 {
		return 0, nil
	}
	blocks := c.acquire(key, offset/blockSize, (offset+int64(len(p))-1)/blockSize+1)
	defer c.release(blocks...)
	for _, b := range blocks {
		<-b.ready
		if b.err != nil {
			return n, b.err
		}
		within := (offset + int64(n)) % blockSize
		part := p[n:min(len(p), n+blockSize-int(within))]
		if int(within)+len(part) > b.size {
			break
		}
		if _, err := c.disk.ReadAt(part, b.offset()+within); err != nil {
			break
		}
		n += len(part)
	}
	if n == len(p) {
		return n, nil
	}
	rest, err := c.readPast(key, p[n:], offset+int64(n))
	return n + rest, err
}

func (b *block) offset() int64 { return int64(b.slot) * blockSize }

// readPast reads from the storage, and caches nothing.
func (c *Cache) readPast(key string, p []byte, offset int64) (n int, err error) {
	err = c.bucket.ReadRange(c.alive, key, offset, int64(len(p)), func(body io.Reader, size int64) (err error) {
		n, err = io.ReadFull(body, p[:max(min(int64(len(p)), size-offset), 0)])
		return err
	})
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Size returns that of an object.
func (c *Cache) Size(key string) (size int64, err error) {
	err = c.bucket.ReadRange(c.alive, key, 0, 0, func(_ io.Reader, whole int64) error {
		size = whole
		return nil
	})
	return size, err
}

// Add caches an object that this process has written.
func (c *Cache) Add(key string, body io.ReaderAt, size int64) {
	if size > int64(c.slots)*blockSize/2 {
		return
	}
	c.mu.Lock()
	f := c.file(key)
	f.size = size
	blocks := c.claim(f, 0, blocksIn(size))
	c.mu.Unlock()
	buffer := make([]byte, min(size, blockSize))
	for _, b := range blocks {
		data := buffer[:min(size-b.index*blockSize, blockSize)]
		n, _ := body.ReadAt(data, b.index*blockSize) // a block that is short is passed over
		c.fill(b, data[:n], nil)
	}
}

// Evict frees the blocks of an object that nobody is using.
func (c *Cache) Evict(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.files[key]; f != nil {
		for _, b := range f.blocks {
			if b.users == 0 {
				c.evict(b)
			}
		}
	}
}

func blocksIn(size int64) int64 { return (size + blockSize - 1) / blockSize }

// file returns the entry of an object. It is in the cache only while it has blocks.
func (c *Cache) file(key string) *file {
	if f := c.files[key]; f != nil {
		return f
	}
	return &file{key: key, blocks: map[int64]*block{}}
}

// acquire returns a range of blocks, or as many of the first as there is room for, and has those that are missing fetched.
func (c *Cache) acquire(key string, from, to int64) (blocks []*block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.file(key)
	var missing []*block
	for index := from; index < to; index++ {
		if f.blocks[index] == nil {
			missing = append(missing, c.claim(f, index, index+1)...)
		}
		b := f.blocks[index]
		if b == nil {
			break
		}
		if b.users == 0 {
			c.idle.Remove(b.idle)
		}
		b.users++
		blocks = append(blocks, b)
	}
	if missing != nil {
		c.fetch(c.readAhead(f, missing))
	}
	return blocks
}

// claim gives a slot to each block of a range that has none, while there are any. The caller must fill them.
func (c *Cache) claim(f *file, from, to int64) (claimed []*block) {
	for index := from; index < to; index++ {
		if f.blocks[index] != nil {
			continue
		}
		slot, ok := c.takeSlot()
		if !ok {
			break
		}
		b := &block{file: f, index: index, slot: slot, users: 1, ready: make(chan struct{})}
		f.blocks[index], c.files[f.key] = b, f
		claimed = append(claimed, b)
	}
	return claimed
}

func (c *Cache) takeSlot() (slot int, ok bool) {
	switch {
	case len(c.free) > 0:
	case c.unused < c.slots:
		c.unused++
		return c.unused - 1, true
	case c.idle.Len() > 0:
		c.evict(c.idle.Front().Value.(*block))
	default:
		return 0, false
	}
	slot, c.free = c.free[len(c.free)-1], c.free[:len(c.free)-1]
	return slot, true
}

// fill completes a claimed block, with its bytes or else the storage's error.
func (c *Cache) fill(b *block, data []byte, failure error) {
	b.err = failure
	if _, err := c.disk.WriteAt(data, b.offset()); err == nil {
		b.size = len(data)
	}
	if b.size == 0 {
		c.mu.Lock()
		c.forget(b) // so that the next reader tries again
		c.mu.Unlock()
	}
	close(b.ready)
	c.release(b)
}

func (c *Cache) release(blocks ...*block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range blocks {
		b.users--
		switch {
		case b.users > 0:
		case b.size == 0:
			c.free = append(c.free, b.slot)
		default:
			b.idle = c.idle.PushBack(b)
		}
	}
}

func (c *Cache) evict(b *block) {
	c.idle.Remove(b.idle)
	c.forget(b)
	c.free = append(c.free, b.slot)
}

func (c *Cache) forget(b *block) {
	delete(b.file.blocks, b.index)
	if len(b.file.blocks) == 0 {
		delete(c.files, b.file.key)
	}
}
