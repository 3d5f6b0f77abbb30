package scripting

import (
	"fmt"
	"slices"

	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

func indexKeys(table *schema.Table, x schema.Index) string {
	return list(x.Keys, func(key schema.IndexKey) string {
		if key.Descending {
			return Quote(table.Column(key.Column).Name) + " DESC"
		}
		return Quote(table.Column(key.Column).Name)
	})
}

// Indexes adds those that Options does not make, with the keys that they enforce.
func (s *Script) Indexes() {
	s.indexes()
	s.disableIndexes() // last, as a table whose storage is disabled takes no index
}

func (s *Script) indexes() {
	for _, x := range s.table.AllIndexes() {
		if s.table.External == nil {
			s.index(x)
		}
	}
}

func (s *Script) disableIndexes() {
	for _, x := range s.table.AllIndexes() {
		if x.Disabled {
			s.Add("ALTER INDEX %s ON %s DISABLE", Quote(x.Name), s.name)
		}
	}
}

func (s *Script) index(x schema.Index) {
	unique, included, nulls := "", "", ""
	if x.NullsDistinct {
		nulls = " NULLS DISTINCT"
	}
	if x.Unique {
		unique = "UNIQUE "
	}
	if x.Included != nil {
		included = " INCLUDE " + Columns(s.table, x.Included)
	}
	switch key := s.table.ConstraintNamed(x.Name); {
	case x.Kind == schema.Heap:
	case x.Kind == schema.Columnstore:
		if made := schema.DerivedName("ClusteredIndex_"+s.table.Name, ""); x.Name != made {
			s.Add("EXEC sp_rename %s, %s, 'INDEX'", Literal(s.name+"."+Quote(made)), Literal(x.Name))
		}
	case key != nil && key.Enforced:
		s.Add("ALTER TABLE %s ADD CONSTRAINT %s %s%s %s %s", s.name, Quote(key.Name), key.Kind, nulls, x.Kind, indexKeys(s.table, x))
	default:
		s.Add("CREATE %s%s INDEX %s ON %s %s%s%s", unique, x.Kind, Quote(x.Name), s.name, indexKeys(s.table, x), included, nulls)
	}
}

// Keys adds the constraints that have no index.
func (s *Script) Keys() {
	s.unenforcedKeys()
	s.foreignKeys()
}

func (s *Script) unenforcedKeys() {
	for _, key := range s.table.Constraints {
		if key.Kind != schema.ForeignKey && !key.Enforced {
			s.Add("ALTER TABLE %s ADD CONSTRAINT %s %s NONCLUSTERED %s NOT ENFORCED", s.name, Quote(key.Name), key.Kind, Columns(s.table, key.Columns))
		}
	}
}

func (s *Script) foreignKeys() {
	for _, key := range s.table.Constraints {
		if key.Kind == schema.ForeignKey {
			s.ForeignKey(s.table, key)
		}
	}
}

// ForeignKey adds one to any table, unless what it referred to has been dropped.
func (s *Script) ForeignKey(from *schema.Table, key schema.Constraint) {
	to := s.catalog.Snapshot.Definition(key.References)
	if to == nil || slices.ContainsFunc(key.Referenced, func(id schema.ColumnID) bool { return to.Position(id) < 0 }) {
		return
	}
	s.Add("ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY %s REFERENCES %s %s NOT ENFORCED",
		Name(from.Object), Quote(key.Name), Columns(from, key.Columns), Name(to.Object), Columns(to, key.Referenced))
}

// Statistics adds those that were created by name.
func (s *Script) Statistics() {
	for _, statistics := range s.table.Statistics {
		s.statistics(statistics)
	}
}

func (s *Script) statistics(statistics schema.Statistics) {
	filter := ""
	if statistics.Filter != "" {
		filter = " WHERE " + statistics.Filter
	}
	s.Add("CREATE STATISTICS %s ON %s %s%s", Quote(statistics.Name), s.name, Columns(s.table, statistics.Columns), filter)
}

// ChecksAndSequences adds the CHECK constraints, and gives columns the sequences that they own.
func (s *Script) ChecksAndSequences() {
	for _, check := range s.table.Checks {
		s.addIn(check.Dialect == dialect.Postgres, "%s", s.check(check))
	}
	s.ownedSequences()
}

func (s *Script) check(check schema.Check) string {
	tested := ""
	if check.Unvalidated {
		tested = " WITH NOCHECK"
	}
	return fmt.Sprintf("ALTER TABLE %s%s ADD CONSTRAINT %s CHECK (%s)", s.name, tested, Quote(check.Name), check.Text)
}

func (s *Script) ownedSequences() {
	for _, column := range s.table.Columns {
		if owned := s.catalog.OwnedSequence(column); owned != nil {
			s.Add("ALTER SEQUENCE %s OWNED BY %s.%s", Name(owned.Object), s.name, Quote(column.Name))
		}
	}
}
