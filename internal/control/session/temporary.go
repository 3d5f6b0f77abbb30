package session

import (
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// checkTemporary applies the rules that differ between temporary tables and others.
func (s *Session) checkTemporary(table *schema.Table) error {
	switch {
	case table.Session == 0 && table.OnCommit != "":
		return sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT is only for temporary tables")
	case table.Session == 0:
	case table.Partitioning != nil:
		return sqlerr.Unsupported("partitioning a temporary table")
	case slices.ContainsFunc(table.Indexes, func(x schema.Index) bool { return table.ConstraintNamed(x.Name) == nil }):
		return sqlerr.Unsupported("a nonclustered index on a temporary table")
	}
	s.actsOnCommit = s.actsOnCommit || table.OnCommit != ""
	return nil
}

// applyOnCommit drops or empties the temporary tables that were made to last one transaction.
func (s *Session) applyOnCommit() error {
	if !s.actsOnCommit {
		return nil
	}
	var changes []store.Change
	for key, entry := range s.catalog().Temporaries() {
		switch table := entry.Table; {
		case table.OnCommit == schema.DropOnCommit:
			changes = append(changes, catalog.Remove(key, entry)...)
		case table.OnCommit == schema.EmptyOnCommit && s.txn.View().Table(table.ID).Rows() > 0:
			changes = append(changes, store.Change{Kind: store.ClearTable, Table: table.ID})
		}
	}
	return s.txn.Apply(changes...)
}
