package remote

import (
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"mppd/internal/compute"
	"mppd/internal/data/kernel"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// A node keeps a copy of its part of each table that it has lately scanned. A request only names the
// states that it needs, and the node asks for a patch from the one that it has, if that is another.

const (
	rememberedTables = 1024
	rememberedStates = 4 // of each, since queries run side by side on different snapshots
	// A segment's cached description and columns hang on it, so one that is sent again must be the same object.
	rememberedSegments = 1 << 17
)

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, _ := lru.New[K, V](size) // only a size below one fails
	return cache
}

// A tableName stands for some distributions of one state of a table.
type tableName struct {
	ID    schema.ID
	State int64
}

// sentTables is the client's record of those that it has named.
type sentTables struct {
	mu     sync.Mutex
	last   int64
	states *lru.Cache[schema.ID, []tableState]
}

type tableState struct {
	number        int64
	table         *manifest.Table
	distributions kernel.Mask
}

// name returns the names of what a request's tasks read.
func (s *sentTables) name(request *compute.Request) (names []tableName) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states == nil {
		s.states = newLRU[schema.ID, []tableState](rememberedTables)
	}
	for id, distributions := range scanned(request) {
		names = append(names, tableName{id, s.number(id, request.Manifest.Table(id), distributions)})
	}
	return names
}

// scanned returns the distributions that a request's tasks may read of each table.
func scanned(request *compute.Request) map[schema.ID]kernel.Mask {
	tables := map[schema.ID]kernel.Mask{}
	for _, share := range request.Shares {
		if share.Tasks == nil {
			continue
		}
		distributions := share.Tasks
		if share.Step.Location == step.Distributions { // even if it is not stealable, so that all queries name one state
			distributions = distributions.Union(request.Standby.Distributions)
		}
		for _, scan := range share.Step.Scans() {
			tables[scan.Table.ID] = tables[scan.Table.ID].Union(distributions)
		}
	}
	return tables
}

func (s *sentTables) number(id schema.ID, table *manifest.Table, distributions kernel.Mask) int64 {
	states, _ := s.states.Get(id)
	for _, state := range states {
		if state.table == table && slices.Equal(state.distributions, distributions) {
			return state.number
		}
	}
	s.last++
	older := states[:min(len(states), rememberedStates-1)]
	s.states.Add(id, append([]tableState{{s.last, table, distributions}}, older...))
	return s.last
}

// tableCallback asks for a table that the request scans, as a patch from the state that the node has.
type tableCallback struct{ Has tableName }

func (m tableCallback) answer(c *caller) (r reply) {
	var base *manifest.Table
	distributions := scanned(c.request)[m.Has.ID]
	states, _ := c.tables.states.Peek(m.Has.ID)
	for _, state := range states {
		if state.number == m.Has.State && slices.Equal(state.distributions, distributions) {
			base, r.Number = state.table, state.number
		}
	}
	r.Patch = c.request.Manifest.Table(m.Has.ID).PatchFrom(base, distributions)
	return r
}

// receivedTables is the server's copies.
type receivedTables struct {
	copies   *lru.Cache[schema.ID, tableCopy]
	segments *lru.Cache[uint64, *segment.Segment]
}

type tableCopy struct {
	state int64
	table *manifest.Table
}

func newReceivedTables() *receivedTables {
	return &receivedTables{newLRU[schema.ID, tableCopy](rememberedTables), newLRU[uint64, *segment.Segment](rememberedSegments)}
}

// tablesByID implements compute.Manifest.
type tablesByID map[schema.ID]*manifest.Table

func (t tablesByID) Table(id schema.ID) *manifest.Table { return t[id] }

func (t *receivedTables) manifest(names []tableName, back callbacks) (_ tablesByID, err error) {
	tables := tablesByID{}
	for _, name := range names {
		if tables[name.ID], err = t.table(name, back); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

func (t *receivedTables) table(name tableName, back callbacks) (*manifest.Table, error) {
	has, _ := t.copies.Get(name.ID)
	if has.state == name.State {
		return has.table, nil
	}
	r, err := back.ask(tableCallback{tableName{name.ID, has.state}})
	if err != nil {
		return nil, err
	}
	if r.Number == 0 {
		has.table = nil
	}
	for _, pages := range r.Patch {
		for _, page := range pages {
			t.intern(page.Parts)
		}
	}
	table, err := r.Patch.Apply(has.table)
	if err == nil {
		t.copies.Add(name.ID, tableCopy{name.State, table})
	}
	return table, err
}

// intern puts the segments that the node knows in the place of their copies.
func (t *receivedTables) intern(parts []manifest.Part) {
	for i, part := range parts {
		if part.Segment == nil {
			continue
		}
		if known, ok := t.segments.Get(part.ID); ok && known.Equal(part.Segment) {
			parts[i].Segment = known
		} else {
			t.segments.Add(part.ID, part.Segment)
		}
	}
}
