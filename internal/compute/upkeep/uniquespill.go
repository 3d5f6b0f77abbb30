package upkeep

import (
	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/list"
	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/dms"
	"mppd/internal/sql/step"
)

// checkInParts deals the keys of both sides by their hashes, so that each is read a few times, however many they are.
// The fresh ones would take about size bytes, and have been dealt depth times before.
func (c *uniqueCheck) checkInParts(fresh, rivals keySource, size, depth int) error {
	const mostParts = 64 // each has a chunk open
	parts := min(2*size/c.room()+1, mostParts)
	own, others := dms.NewExchange(c.space, c.types, parts), dms.NewExchange(c.space, c.types, parts)
	defer own.Release()
	defer others.Release()
	if err := c.deal(fresh, own, parts, depth); err != nil {
		return err
	}
	if err := c.deal(rivals, others, parts, depth); err != nil {
		return err
	}
	for i := range parts {
		var err error
		if size/parts > c.room() {
			err = c.checkInParts(c.dealt(own.Partition(i)), c.dealt(others.Partition(i)), size/parts, depth+1)
		} else {
			err = c.checkByHash(c.dealt(own.Partition(i)), c.dealt(others.Partition(i)), own.Rows()/parts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *uniqueCheck) deal(from keySource, to *dms.Exchange, parts, depth int) error {
	sender := to.NewSender()
	router := dms.Router{Move: step.Shuffle, Distributions: parts, KeyTypes: c.types, Salt: uint64(depth + 1), To: sender}
	for i := range c.types {
		router.Keys = append(router.Keys, i)
	}
	if err := from(func(scratch *vector.Arena, b *vector.Batch) error { return router.Route(scratch, 0, b) }); err != nil {
		return err
	}
	return sender.Close(c.arena)
}

func (c *uniqueCheck) dealt(chunks []dms.Chunk) keySource {
	return c.batches(len(chunks), func(scratch *vector.Arena, i int) (*vector.Batch, error) { return chunks[i].Load(scratch) })
}

// checkByHash keeps the fresh keys, about so many, in a hash table.
func (c *uniqueCheck) checkByHash(fresh, rivals keySource, expected int) error {
	defer c.arena.Rewind(c.arena.Mark())
	seen := hashtable.NewGroups(c.arena, c.types, hashtable.Forecast{Groups: expected}, -1)
	err := fresh(func(scratch *vector.Arena, b *vector.Batch) error {
		_, firsts := seen.Assign(scratch, b)
		if len(firsts) == b.Len {
			return nil
		}
		repeats := scratch.NoRows(b.Len)
		for _, row := range firsts {
			repeats.Set(int(row))
		}
		repeats.Not(b.Len)
		return c.violationAmong(b, repeats)
	})
	if err != nil {
		return err
	}
	var index *hashtable.Index
	return rivals(func(scratch *vector.Arena, b *vector.Batch) error {
		if index == nil {
			key := list.Map(c.types, func(t types.Type) hashtable.Key { return hashtable.Key{Type: t, NullsMatch: true} })
			index = hashtable.NewIndex(c.arena, vector.Crew{Scratch: scratch}, key, seen.Keys(c.arena))
		}
		return c.violationAmong(b, index.Matched(scratch, b))
	})
}

// violationAmong returns the error for the first of some rows, if there are any.
func (c *uniqueCheck) violationAmong(b *vector.Batch, rows kernel.Mask) error {
	for row := range rows.All() {
		return c.violation(b, row)
	}
	return nil
}
