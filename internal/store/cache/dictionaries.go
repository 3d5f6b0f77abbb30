package cache

import (
	"sync"

	"mppd/internal/data/kernel"
	"mppd/internal/data/vector"
	"mppd/internal/store/segment"
)

// dictionaries makes segments with the same few values share one dictionary. What
// a query works out for its entries then serves them all, and their codes can be mixed.
type dictionaries struct {
	mu        sync.Mutex
	byContent map[content]*vector.Vector
	size      int
}

type content struct{ ends, data, nulls string }

// share gives a coded vector the dictionary that others have, if its own is short. That one may be in an arena.
func (d *dictionaries) share(v *vector.Vector) {
	const mostBytes, overhead = 2 << 20, 512
	if v == nil || v.Dict == nil || !v.Dict.IsFewAndShort() {
		return
	}
	dict := v.Dict
	key := content{string(kernel.Reinterpret[byte](dict.Ends)), string(dict.Data), string(kernel.Reinterpret[byte](dict.Nulls))}
	d.mu.Lock()
	defer d.mu.Unlock()
	if known := d.byContent[key]; known != nil {
		v.Dict = known
		return
	}
	d.size += dict.Size() + overhead
	if d.byContent == nil || d.size > mostBytes {
		d.byContent, d.size = map[content]*vector.Vector{}, 0
	}
	if !dict.Portable {
		v.Dict = segment.NewColumn(nil, dict).Vector.AsDictionary()
	}
	d.byContent[key] = v.Dict
}

// ShareDictionary gives a coded vector the dictionary that segments with the same values have.
func (c *Cache) ShareDictionary(v *vector.Vector) { c.dictionaries.share(v) }
