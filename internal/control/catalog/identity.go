package catalog

import (
	"cmp"
	"iter"
	"strconv"
	"sync"

	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Counters hands out the values of sequences and IDENTITY columns. It works outside transactions,
// so inserts do not wait for each other, and a rollback leaves a gap.
//
// A counter counts steps from the seed. The catalog holds a bound that it has not
// reached, raised a block at a time, and after a restart it goes on from there.
type Counters struct {
	mu       sync.Mutex
	counters map[schema.ID]*counter
}

type counter struct {
	mu sync.Mutex
	position
	bound uint64
}

// A position is that of the next value, in steps from an origin.
type position struct {
	origin int64
	next   uint64
}

func idKey(kind string, id schema.ID) string { return key(kind, strconv.FormatUint(uint64(id), 10)) }

// CounterKey returns the key of the bound of an IDENTITY column.
func CounterKey(identity *schema.Identity) string { return idKey("counter", identity.Counter) }

// lock returns the counter of a sequence, which the caller must unlock.
func (cs *Counters) lock(s *store.Store, q *schema.Sequence) *counter {
	cs.mu.Lock()
	c := cs.counters[q.Numbering.Counter]
	if c == nil {
		c = &counter{position: position{origin: *cmp.Or(q.Numbering.First, &q.Numbering.Seed)}}
		if entry := s.Latest().Entry(CounterKey(&q.Numbering)); entry != nil {
			c.next, c.bound, c.origin = entry.Counter.Bound, entry.Counter.Bound, *cmp.Or(entry.Counter.Origin, &c.origin)
		}
		if cs.counters == nil {
			cs.counters = map[schema.ID]*counter{}
		}
		cs.counters[q.Numbering.Counter] = c
	}
	cs.mu.Unlock()
	c.mu.Lock()
	return c
}

// left counts the values that a sequence has from a position to its end.
func (p position) left(q *schema.Sequence) uint64 {
	all := stepsTo(p.origin, q.Numbering.Step, q.Min, q.Max)
	return all - min(p.next, all)
}

func (p position) value(q *schema.Sequence) int64 { return p.origin + int64(p.next)*q.Numbering.Step }

// past returns the position beyond all the values of an IDENTITY column in some data, which may have been given by hand.
func (p position) past(q *schema.Sequence, view *manifest.Snapshot) position {
	if q.Of != nil {
		span := view.Table(q.Of.ID).Range(q.Of.Columns[q.Of.IdentityPosition()].ID)
		p.next = max(p.next, stepsTo(p.origin, q.Numbering.Step, span.Min, span.Max))
	}
	return p
}

// moveTo puts the counter at a position. If the catalog's bound does not cover that, it stores one with some values to spare.
func (c *counter) moveTo(s *store.Store, q *schema.Sequence, to position) error {
	const leastBlock, largestBlock = 1 << 10, 1 << 20
	if to.origin == c.origin && c.next <= to.next && to.next <= c.bound {
		c.position = to
		return nil
	}
	return c.store(s, q, to, to.next+min(max(to.next, leastBlock), largestBlock, to.left(q)/2))
}

func (c *counter) store(s *store.Store, q *schema.Sequence, at position, bound uint64) error {
	kept := &schema.Counter{Table: q.ID, Bound: bound, Origin: &at.origin}
	if q.Of != nil {
		kept.Table = q.Of.ID
	}
	if err := s.Commit([]manifest.Change{Define(CounterKey(&q.Numbering), &schema.Entry{Counter: kept})}); err != nil {
		return err
	}
	c.position, c.bound = at, bound
	return nil
}

// Take hands out so many values of a sequence, as a statement with a view of the data asks for them.
func (cs *Counters) Take(s *store.Store, view *manifest.Snapshot, q *schema.Sequence, count int, each func(value int64)) error {
	c := cs.lock(s, q)
	defer c.mu.Unlock()
	at := c.past(q, view)
	if !q.Cycles && at.left(q) < uint64(count) {
		if q.Of != nil {
			column := q.Of.Columns[q.Of.IdentityPosition()]
			return sqlerr.New(sqlerr.OutOfRange, "IDENTITY column %q has run out of values of type %s", column.Name, column.Type)
		}
		return sqlerr.New(sqlerr.SequenceExhausted, "sequence %q has run out of values", q.Name)
	}
	for left := at.left(q); count > 0; count, left = count-1, left-1 {
		if left == 0 {
			at = position{origin: q.FirstOfCycle(q.Numbering.Step)}
			left = at.left(q)
		}
		each(at.value(q))
		at.next++
	}
	return c.moveTo(s, q, at)
}

// Position returns the last value that a sequence has handed out or, if isTaken is false, the first that it will.
func (cs *Counters) Position(s *store.Store, view *manifest.Snapshot, q *schema.Sequence) (value int64, isTaken bool) {
	c := cs.lock(s, q)
	defer c.mu.Unlock()
	at := c.past(q, view)
	isTaken = at.next > 0
	at.next = max(at.next, 1) - 1
	return at.value(q), isTaken
}

// SetPosition is the inverse of Position.
func (cs *Counters) SetPosition(s *store.Store, q *schema.Sequence, value int64, isTaken bool) error {
	if value < q.Min || value > q.Max {
		return sqlerr.New(sqlerr.OutOfRange, "the value %d is outside the range of sequence %q, %d to %d", value, q.Name, q.Min, q.Max)
	}
	c := cs.lock(s, q)
	defer c.mu.Unlock()
	at := position{origin: value, next: uint64(kernel.Bit(isTaken))}
	return c.store(s, q, at, at.next)
}

// stepsTo counts the values from an origin up to the far end of a range.
func stepsTo(origin, step, low, high int64) uint64 {
	var steps uint64
	switch {
	case step > 0 && high >= origin:
		steps = uint64(high-origin) / uint64(step)
	case step < 0 && low <= origin:
		steps = uint64(origin-low) / uint64(-step)
	default:
		return 0
	}
	return max(steps, steps+1) // the whole of bigint is one more than fits
}

// Leftovers yields what a crash or a rollback has left in the catalog: temporary tables, and the counters of nothing.
func Leftovers(s *manifest.Snapshot) iter.Seq2[string, *schema.Entry] {
	return func(yield func(string, *schema.Entry) bool) {
		sequences := map[schema.ID]bool{}
		for _, entry := range s.Entries(key("relation")) {
			sequences[entry.Relation().ID] = entry.Sequence != nil
		}
		for key, entry := range s.Entries(key("counter")) {
			if s.Definition(entry.Counter.Table) == nil && !sequences[entry.Counter.Table] && !yield(key, entry) {
				return
			}
		}
		s.Entries(key("temporary"))(yield)
	}
}
