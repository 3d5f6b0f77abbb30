package cache

import (
	"fmt"
	"testing"

	"mppd/internal/data/memory"
)

type sized int

func (s sized) Size() int { return int(s) }

func TestKeyedItemsStayWithinTheLimit(t *testing.T) {
	const limit, size, count = 1 << 20, 100 << 10, 50
	c, kept := New(nil, memory.NewPool(limit), limit), 0
	for i := range count {
		c.Put(Key{Source: fmt.Sprint(i)}, sized(size))
	}
	for i := range count {
		if c.Get(Key{Source: fmt.Sprint(i)}) != nil {
			kept++
		}
	}
	if kept != limit/size || c.HasRoom(size) {
		t.Errorf("%d items are kept", kept)
	}
	c.Empty()
	if c.Get(Key{Source: fmt.Sprint(count - 1)}) != nil || !c.HasRoom(limit) {
		t.Error("an empty cache holds an item")
	}
}
