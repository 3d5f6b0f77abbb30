package materialized

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"mppd/internal/control/catalog"
	"mppd/internal/control/txn"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Maintainer keeps views current, in the transaction of the statement that changes their tables.
type Maintainer struct {
	Store   *store.Store
	Txn     *txn.Txn
	Sizes   *Sizes
	Catalog func() catalog.Catalog
	Lock    func(key string, mode txn.Mode) error
	// Run runs a plan that writes a hidden table, under the default regional settings.
	Run func(*plan.Query, Overrides) error
}

// Sizes remembers how many rows each hidden table had when it was last merged, or first seen.
type Sizes struct{ rows sync.Map }

// joinLock is held by those who write the tables of a join: each one's new rows must meet the others'.
// The writers of the main table share it.
func joinLock(v *view) string { return fmt.Sprint("join\x00", v.Stored.ID) }

// rowsLock is held by whoever removes rows of a hidden table.
func rowsLock(v *view) string { return fmt.Sprint("partials\x00", v.Stored.ID) }

// Apply applies the changes that a statement has made to a table, which is locked, and passes them on to its views.
func (k Maintainer) Apply(ctx context.Context, table *schema.Table, changes []manifest.Change) error {
	if len(changes) == 0 {
		return nil
	}
	views, err := k.lockViews(table, slices.ContainsFunc(changes, isDeletion))
	if err != nil {
		k.Store.Discard(changes)
		return err
	}
	d := deltaOf(k.Txn.View(), table.ID, changes)
	if err := k.Txn.Write(ctx, changes); err != nil {
		return err
	}
	d.after = k.Txn.View().Table(table.ID)
	for _, v := range views {
		for _, s := range v.follow(d) {
			if err := k.Run(s.query, s.overrides); err != nil {
				return err
			}
		}
	}
	for _, v := range views { // last, since a lock moves the snapshot on
		if err := k.compactIfDue(v); err != nil {
			return err
		}
	}
	return nil
}

func (k Maintainer) lockViews(table *schema.Table, deletes bool) (views []*view, err error) {
	for _, definition := range Of(k.Catalog(), table) {
		v, err := load(k.Catalog(), definition)
		if err == nil && v.isStale() {
			continue
		}
		if err == nil && len(v.scans) > 1 {
			if err = k.lockJoin(v, table.ID); err == nil { // the other tables may have been altered meanwhile
				v, err = load(k.Catalog(), definition)
			}
		}
		if err == nil && deletes && !v.subtracts() {
			k.Txn.Claim(v.Stored.ID)
			err = k.Lock(rowsLock(v), txn.Update)
		}
		if err != nil {
			return nil, err
		}
		views = append(views, v)
	}
	return views, nil
}

func (k Maintainer) lockJoin(v *view, written schema.ID) error {
	mode := txn.Exclusive
	if written == v.Main {
		mode = txn.Shared
	}
	if err := k.Lock(joinLock(v), mode); err != nil {
		return err
	}
	own := occurrences(v.scans, written)[0]
	for _, other := range slices.Delete(slices.Clone(v.scans), own, own+1) {
		if err := k.Txn.SeesLatest(other.Table.ID); err != nil {
			return err
		}
	}
	return nil
}

// Truncate empties the views over a table that has been emptied, and is locked against all writers.
func (k Maintainer) Truncate(table *schema.Table) error {
	for _, definition := range Of(k.Catalog(), table) {
		v := &view{Materialization: definition.Materialized}
		if err := k.Lock(joinLock(v), txn.Exclusive); err != nil {
			return err
		}
		if err := k.clear(v.Stored); err != nil {
			return err
		}
	}
	return nil
}

func (k Maintainer) clear(stored *schema.Table) error {
	k.Txn.Claim(stored.ID)
	k.Sizes.rows.Delete(stored.ID)
	return k.Txn.Apply(manifest.Change{Kind: manifest.ClearTable, Table: stored.ID})
}

// compactIfDue merges the groups of a hidden table that has doubled, so each row is rewritten
// twice on average. It never waits or conflicts: a later writer will do as well.
func (k Maintainer) compactIfDue(v *view) error {
	const slack = 4096
	id := v.Stored.ID
	rows := k.Txn.View().Table(id).Rows()
	known, _ := k.Sizes.rows.LoadOrStore(id, rows)
	if settled, _ := known.(int64); rows <= 2*settled+slack || k.Txn.KeepsSnapshot {
		return nil
	}
	k.Txn.Claim(id)
	impatient, cancel := context.WithCancel(context.Background())
	cancel()
	if busy := k.Txn.Lock(impatient, rowsLock(v), txn.Update) != nil; busy {
		return nil
	}
	old := k.Txn.View().Table(id)
	var removals []manifest.Change
	for distribution, part := range old.All() {
		removals = append(removals, manifest.Change{Kind: manifest.RemoveSegment, Table: id, Distribution: distribution, SegmentID: part.ID})
	}
	if err := k.Txn.Apply(removals...); err != nil {
		return err
	}
	s := v.compaction(old)
	err := k.Run(s.query, s.overrides)
	k.Sizes.rows.Store(id, k.Txn.View().Table(id).Rows())
	return err
}
