package catalog

import (
	"iter"
	"strconv"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Counters hands out the values of IDENTITY columns. It works outside transactions,
// so inserts do not wait for each other, and a rollback leaves a gap.
//
// A counter counts steps from the seed. The catalog holds a bound that it has not
// reached, raised a block at a time, and after a restart it goes on from there.
type Counters struct {
	mu       sync.Mutex
	counters map[schema.ID]*counter
}

type counter struct {
	mu          sync.Mutex
	next, bound uint64
}

func idKey(kind string, id schema.ID) string { return key(kind, strconv.FormatUint(uint64(id), 10)) }

// CounterKey returns the key of the bound of an IDENTITY column.
func CounterKey(identity *schema.Identity) string { return idKey("counter", identity.Counter) }

func (cs *Counters) counter(s *store.Store, identity *schema.Identity) *counter {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.counters[identity.Counter]
	if c == nil {
		c = &counter{}
		if entry := s.Latest().Entry(CounterKey(identity)); entry != nil {
			c.next, c.bound = entry.Counter.Bound, entry.Counter.Bound
		}
		if cs.counters == nil {
			cs.counters = map[schema.ID]*counter{}
		}
		cs.counters[identity.Counter] = c
	}
	return c
}

// Source returns a function that takes the values for so many rows of a table, and returns the first.
// They are beyond all in data, which may have been given values by hand.
func (cs *Counters) Source(s *store.Store, table *schema.Table, data *manifest.Table) func(rows int) (int64, error) {
	column := table.Columns[table.IdentityPosition()]
	identity, c := column.Identity, cs.counter(s, column.Identity)
	most := stepsTo(identity, column.Type.Range)
	span := data.Range(column.ID)
	used := stepsTo(identity, func() (int64, int64) { return span.Min, span.Max })
	return func(rows int) (int64, error) {
		const leastBlock, largestBlock = 1 << 10, 1 << 20
		c.mu.Lock()
		defer c.mu.Unlock()
		first := max(c.next, used)
		if first > most || most-first < uint64(rows) {
			return 0, sqlerr.New(sqlerr.OutOfRange, "IDENTITY column %q has run out of values of type %s", column.Name, column.Type)
		}
		next := first + uint64(rows)
		if next > c.bound {
			bound := next + min(max(next, leastBlock), largestBlock, (most-next)/2)
			entry := &schema.Entry{Counter: &schema.Counter{Table: table.ID, Bound: bound}}
			if err := s.Commit([]manifest.Change{Define(CounterKey(identity), entry)}); err != nil {
				return 0, err
			}
			c.bound = bound
		}
		c.next = next
		return identity.Seed + int64(first)*identity.Step, nil
	}
}

// stepsTo counts the values of an IDENTITY up to the far end of a range.
func stepsTo(identity *schema.Identity, span func() (low, high int64)) uint64 {
	var steps uint64
	switch low, high := span(); {
	case identity.Step > 0 && high >= identity.Seed:
		steps = uint64(high-identity.Seed) / uint64(identity.Step)
	case identity.Step < 0 && low <= identity.Seed:
		steps = uint64(identity.Seed-low) / uint64(-identity.Step)
	default:
		return 0
	}
	return max(steps, steps+1) // the whole of bigint is one more than fits
}

// Leftovers yields what a crash or a rollback has left in the catalog: temporary tables, and the counters of no table.
func Leftovers(s *manifest.Snapshot) iter.Seq2[string, *schema.Entry] {
	return func(yield func(string, *schema.Entry) bool) {
		for key, entry := range s.Entries(key("counter")) {
			if s.Definition(entry.Counter.Table) == nil && !yield(key, entry) {
				return
			}
		}
		s.Entries(key("temporary"))(yield)
	}
}
