package txn

import "mppd/internal/sql/schema"

// SeesLatest fails if a table, which is locked, has changed since a snapshot that is being kept.
// What rewrites a whole table must not miss a row.
func (t *Txn) SeesLatest(table schema.ID) error {
	if t.KeepsSnapshot && !t.store.Latest().Table(table).HasSameSegments(t.base.Table(table)) {
		return conflict("the table")
	}
	return nil
}
