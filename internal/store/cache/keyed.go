package cache

import "mppd/internal/store/segment"

// Key names something that was read from outside the warehouse.
type Key struct {
	// Source is a file or a table, with its version. An item never changes, so a new version needs a new key.
	Source string
	Part   string
}

// Item is what the cache keeps under a Key.
type Item interface {
	// Size returns the bytes that the item holds.
	Size() int
}

// A keyedItem is evicted through a chunk of its own.
type keyedItem struct {
	Item
	handle segment.Chunk
}

// Get returns the item under a key, or nil.
func (c *Cache) Get(key Key) Item {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := c.items[key]
	if found == nil {
		return nil
	}
	c.use(&found.handle)
	return found.Item
}

// Put keeps an item that is wholly on the heap, unless it would take too much of the budget.
func (c *Cache) Put(key Key, item Item) {
	const largestShare = 4
	if column, ok := item.(*segment.Column); ok {
		c.dictionaries.share(column.Vector)
	}
	size := int64(item.Size() + len(key.Source) + len(key.Part))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.items[key] != nil || size > c.limit/largestShare {
		return
	}
	if c.items == nil {
		c.items, c.keys = map[Key]*keyedItem{}, map[*segment.Chunk]Key{}
	}
	c.makeRoom(size)
	added := &keyedItem{Item: item}
	c.clock.Add(1)
	c.use(&added.handle)
	c.items[key], c.keys[&added.handle] = added, key
	c.chunks[&added.handle], c.size = size, c.size+size
}

// HasRoom reports whether so many bytes fit without evicting any.
func (c *Cache) HasRoom(size int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size+int64(size) <= c.limit-c.queries.Held()
}

func (c *Cache) evictKeyed(handle *segment.Chunk) {
	if key, ok := c.keys[handle]; ok {
		delete(c.items, key)
		delete(c.keys, handle)
	}
}
