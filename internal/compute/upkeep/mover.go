package upkeep

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// quiet is how long a table must go unchanged before the mover compacts it.
const quiet = time.Second

// Mover is the tuple mover. It merges small segments in the background, and rewrites
// those that have many deleted rows. While a table is being written it does only what is
// urgent, and the rest when the table is quiet. It looks only where commits have been.
//
// That changes row IDs, so it leaves alone the segments that a transaction has
// claimed, and gives up if its inputs change meanwhile.
//
// It also counts stale totals again, and has the store relocate what lies in the log or in mostly dead files.
type Mover struct {
	store   *store.Store
	execute Executor
	log     *zap.Logger
	wake    chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	pending map[schema.ID]*pendingTable
}

// StartMover starts that of a store, before any commit. The caller must Stop it.
func StartMover(s *store.Store, execute Executor, log *zap.Logger) *Mover {
	ctx, stop := context.WithCancel(context.Background())
	m := &Mover{store: s, execute: execute, log: log, wake: make(chan struct{}, 1), stop: stop, pending: map[schema.ID]*pendingTable{}}
	for id := range s.Latest().Tables() {
		m.postpone(id, nil)
	}
	s.OnCommit = m.notice
	m.running.Go(func() { m.run(ctx) })
	return m
}

// Stop returns when the mover has ended.
func (m *Mover) Stop() {
	m.stop()
	m.running.Wait()
}

func (m *Mover) run(ctx context.Context) {
	ticker := time.NewTicker(quiet / 2)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
		case <-ticker.C:
		}
		if err := m.merge(ctx); err != nil { // which loses nothing
			m.log.Warn("storage upkeep failed", zap.Error(err))
		}
	}
}

func (m *Mover) merge(ctx context.Context) (err error) {
	if m.store.IsShortOfSpace() { // a merge takes room before it frees any
		return nil
	}
	for id, j := range m.due() {
		done, failure := m.mergeTable(ctx, id, j)
		if done && j.isQuiet {
			done, failure = m.recount(ctx, id)
		}
		if !done && failure == nil {
			m.postpone(id, j.within)
		}
		err = errors.Join(err, failure)
	}
	if err = errors.Join(err, m.store.Relocate(ctx, quiet)); ctx.Err() != nil {
		return nil
	}
	return err
}

// mergeTable reports whether it has left nothing undone for the sake of a transaction.
func (m *Mover) mergeTable(ctx context.Context, id schema.ID, j job) (done bool, _ error) {
	mergeable := m.store.Mergeable(id)
	if mergeable == nil {
		return false, nil
	}
	pin := m.store.Pin(store.Only(id))
	defer pin.Release()
	table := pin.Snapshot.Definition(id)
	if table == nil {
		return true, nil
	}
	done = true
	pick := func(parts []manifest.Part) []manifest.Part {
		if free := Where(mergeable)(parts); len(free) < len(parts) {
			parts, done = free, false
		}
		if parts == nil {
			return nil
		}
		return j.pick(parts)
	}
	changes, err := Rewrite(ctx, m.execute, pin.Snapshot.Table(id), Copy{From: table, To: table, Pick: pick, Origin: segment.Merged, Within: j.within})
	if err != nil || changes == nil {
		return done && err == nil, err
	}
	committed, err := m.store.CommitMerge(pin.Snapshot, id, changes)
	return done && committed, err
}

// recount takes out of a table's totals the values of rows that are gone.
func (m *Mover) recount(ctx context.Context, id schema.ID) (done bool, _ error) {
	pin := m.store.Pin(store.Only(id))
	defer pin.Release()
	data := pin.Snapshot.Table(id)
	if !data.HasStaleTotals() {
		return true, nil
	}
	totals, err := count(ctx, m.store, data)
	if err != nil {
		return false, err
	}
	return m.store.CommitTotals(pin.Snapshot, id, totals)
}
