// Package txn is transactions and their locks.
//
// A transaction is a list of changes that only it can see: its view is a
// snapshot of the store with that list applied. So readers never wait, DDL
// rolls back like anything else, and committing is handing the list to the store.
package txn

import (
	"context"
	"slices"
	"sync/atomic"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Txn is a transaction. One goroutine uses it at a time.
type Txn struct {
	store *store.Store
	locks *Locks
	// KeepsSnapshot makes the first snapshot last for the whole transaction. Set it before the first Refresh.
	KeepsSnapshot bool
	// Reach gives the tables of a kept snapshot that the transaction can read, and ReadOnly says that it is not expected to write any.
	Reach    func(*manifest.Snapshot) store.Scope
	ReadOnly bool

	id         atomic.Uint64
	owner      Owner
	claims     map[schema.ID]func()
	base, view *manifest.Snapshot
	pin        *store.Pin   // of base
	narrowed   bool         // the pin no longer covers all that the next statement may read
	shared     []*store.Pin // for Share
	changes    []manifest.Change
	keyed      map[schema.ID]keyed
	run        run
	hooks      []func(committed bool)

	current overlay // what Current last returned
	// touched covers the first so many changes.
	touched     manifest.Footprint
	inFootprint int
}

// Begin starts a transaction.
func Begin(s *store.Store, locks *Locks) *Txn {
	return &Txn{store: s, locks: locks, Reach: func(*manifest.Snapshot) store.Scope { return nil }}
}

// View returns what the transaction sees, as of the last Refresh. Before the first it is nil.
func (t *Txn) View() *manifest.Snapshot { return t.view }

// HasChanges reports whether there is anything to commit.
func (t *Txn) HasChanges() bool { return len(t.changes) > 0 }

// Refresh brings the view up to date with other transactions' commits, unless the snapshot is being kept.
func (t *Txn) Refresh() {
	if t.repin() {
		t.base, t.view = t.pin.Snapshot, t.viewOf(t.pin.Snapshot, t.overlay())
	}
}

// Claim keeps background merges away from a table until the transaction ends. Refresh after it.
func (t *Txn) Claim(table schema.ID) {
	if t.claims == nil {
		t.claims = map[schema.ID]func(){}
	}
	if t.claims[table] == nil {
		t.claims[table] = t.store.Claim(table)
	}
}

// Lock locks the definition under a catalog key until the transaction ends, and refreshes the view.
func (t *Txn) Lock(ctx context.Context, key string, mode Mode) error {
	if err := t.locks.Acquire(ctx, &t.owner, key, mode); err != nil {
		return err
	}
	t.Refresh()
	if t.KeepsSnapshot && t.store.Latest().Entry(key) != t.base.Entry(key) {
		return conflict("an object")
	}
	return nil
}

func conflict(what string) error {
	return sqlerr.New(sqlerr.SerializationFailure, "another transaction has changed %s since this one's snapshot", what).
		Hint("Roll back, and run the transaction again.")
}

// Apply adds changes, which it takes over even if it fails.
func (t *Txn) Apply(changes ...manifest.Change) error { return t.Write(context.Background(), changes) }

// Write is Apply for changes that may have new rows. The check of their keys ends when ctx does.
func (t *Txn) Write(ctx context.Context, changes []manifest.Change) error {
	if t.KeepsSnapshot && t.clashes(changes) {
		t.store.Discard(changes)
		return conflict("these rows")
	}
	after := t.view.With(changes)
	if err := t.checkKeys(ctx, after, changes); err != nil {
		t.store.Discard(changes)
		return err
	}
	t.changes, t.view = append(t.changes, changes...), after
	return t.extendRun(changes)
}

// Share is Apply for changes that make new tables from the segments of the view, whose files it keeps until the end.
func (t *Txn) Share(changes []manifest.Change) error {
	t.shared, t.changes, t.view = append(t.shared, t.store.PinAgain(t.base, nil)), append(t.changes, changes...), t.view.With(changes)
	return t.extendRun(changes)
}

// clashes reports whether some of the rows that changes delete have been deleted by others.
func (t *Txn) clashes(changes []manifest.Change) bool {
	var current *manifest.Snapshot
	return slices.ContainsFunc(changes, func(c manifest.Change) bool {
		if c.Kind != manifest.DeleteRows {
			return false
		} else if current == nil {
			current = t.Current()
		}
		part, exists := current.Table(c.Table).Find(c.Distribution, c.SegmentID)
		both := slices.Clone(part.Deleted)
		both.And(c.Rows)
		return !exists || both.Count() > 0
	})
}

// Commit ends the transaction, making its changes durable unless it fails.
func (t *Txn) Commit() (err error) {
	defer func() { t.end(err == nil) }()
	if len(t.changes) == 0 {
		return nil
	}
	if t.run.statements >= gatherAtCommit {
		if err := t.gather(0); err != nil {
			t.store.Discard(t.changes)
			return err
		}
	}
	if t.keyed != nil {
		return t.store.CommitIf(t.changes, func(after *manifest.Snapshot) error { return t.checkRivals(context.Background(), after) })
	}
	return t.store.Commit(t.changes)
}

// Rollback ends the transaction and forgets its changes.
func (t *Txn) Rollback() {
	t.store.Discard(t.changes)
	t.end(false)
}

// OnEnd has a function called when the work so far commits or is undone, while the transaction still has its locks.
func (t *Txn) OnEnd(hook func(committed bool)) { t.hooks = append(t.hooks, hook) }

// runHooks calls and forgets all but the first so many.
func (t *Txn) runHooks(keep int, committed bool) {
	for _, hook := range t.hooks[keep:] {
		hook(committed)
	}
	t.hooks = t.hooks[:keep]
}

func (t *Txn) end(committed bool) {
	t.runHooks(0, committed)
	for _, pin := range t.shared {
		pin.Release()
	}
	for _, release := range t.claims {
		release()
	}
	t.locks.Release(&t.owner)
	if t.base != nil {
		t.pin.Release()
	}
}

// ID numbers the transaction, when it is first asked.
func (t *Txn) ID() uint64 {
	if t.id.Load() == 0 {
		t.id.CompareAndSwap(0, uint64(t.store.NewID()))
	}
	return t.id.Load()
}
