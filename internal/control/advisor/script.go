package advisor

import (
	"fmt"
	"slices"
	"strings"

	"mppd/internal/control/catalog"
	"mppd/internal/data/convert"
	"mppd/internal/sql/schema"
)

func quote(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

func qualified(o schema.Object) string { return quote(o.Schema) + "." + quote(o.Name) }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func columnList(table *schema.Table, ids []schema.ColumnID) string {
	return "(" + strings.Join(mapped(ids, func(id schema.ColumnID) string { return quote(table.Column(id).Name) }), ", ") + ")"
}

// A script rebuilds a table, with all that CTAS leaves behind.
type script struct {
	strings.Builder
	catalog catalog.Catalog
	table   *schema.Table
	name    string
}

func (s *script) add(format string, args ...any) { fmt.Fprintf(&s.Builder, format+";\n", args...) }

// writeScript returns one transaction. The rename comes first because its lock keeps out writes that the copy would miss.
// The row filter and masks come off before the copy, so that a user who could not see past them fails, and loses nothing.
func writeScript(c catalog.Catalog, table *schema.Table, to layout, partitioning *schema.Partitioning) string {
	s := &script{catalog: c, table: table, name: qualified(table.Object)}
	old := schema.Object{Schema: table.Schema, Name: fmt.Sprintf("%.100s_old_%d", table.Name, table.ID)}
	policy, filter := c.RowFilter(table.ID)
	s.add("BEGIN TRANSACTION ISOLATION LEVEL READ COMMITTED")
	if policy != nil {
		s.add("ALTER SECURITY POLICY %s DROP FILTER PREDICATE ON %s", qualified(policy.Object), s.name)
	}
	s.add("RENAME OBJECT %s TO %s", s.name, quote(old.Name))
	for _, column := range table.Columns {
		if column.Mask != nil {
			s.add("ALTER TABLE %s ALTER COLUMN %s DROP MASKED", qualified(old), quote(column.Name))
		}
	}
	s.add("CREATE TABLE %s\nWITH (DISTRIBUTION = %s, %s%s)\nAS SELECT * FROM %s", s.name, to, s.storage(), s.partitions(partitioning), qualified(old))
	s.columns()
	s.indexes()
	s.keys()
	s.add("DROP TABLE %s", qualified(old))
	s.statistics()
	if policy != nil {
		s.add("ALTER SECURITY POLICY %s ADD FILTER PREDICATE %s%s ON %s",
			qualified(policy.Object), qualified(filter.Function), columnList(table, filter.Args), s.name)
	}
	s.permissions()
	s.add("COMMIT")
	return s.String()
}

func (s *script) indexColumns(x schema.Index) string {
	return "(" + strings.Join(mapped(x.Keys, func(key schema.IndexKey) string {
		if key.Descending {
			return quote(s.table.Column(key.Column).Name) + " DESC"
		}
		return quote(s.table.Column(key.Column).Name)
	}), ", ") + ")"
}

// storage gives the option for CTAS. A clustered index is made afterwards, as it may be unique or a constraint.
func (s *script) storage() string {
	switch x := s.table.Storage; {
	case x.Kind != schema.Columnstore:
		return "HEAP"
	case x.Keys != nil:
		return "CLUSTERED COLUMNSTORE INDEX ORDER " + s.indexColumns(x)
	}
	return "CLUSTERED COLUMNSTORE INDEX"
}

func (s *script) partitions(p *schema.Partitioning) string {
	if p == nil {
		return ""
	}
	column, side := s.table.Column(p.Column), "LEFT"
	if p.Right {
		side = "RIGHT"
	}
	values := mapped(p.Boundaries, func(b schema.Boundary) string {
		if column.Type.IsBinary() {
			return fmt.Sprintf("0x%X", b.Bytes)
		}
		return literal(convert.DisplayValue(b.Value(), column.Type))
	})
	return fmt.Sprintf(",\n      PARTITION (%s RANGE %s FOR VALUES (%s))", quote(column.Name), side, strings.Join(values, ", "))
}

func (s *script) columns() {
	for _, c := range s.table.Columns {
		if c.Default != "" {
			s.add("ALTER TABLE %s ADD CONSTRAINT %s DEFAULT %s FOR %s", s.name, quote(c.DefaultName), c.Default, quote(c.Name))
		}
		if c.Mask != nil {
			s.add("ALTER TABLE %s ALTER COLUMN %s ADD MASKED WITH (FUNCTION = %s)", s.name, quote(c.Name), literal(c.Mask.Text))
		}
	}
}

func (s *script) indexes() {
	for _, x := range s.table.AllIndexes() {
		unique := ""
		if x.Unique {
			unique = "UNIQUE "
		}
		switch key := s.table.ConstraintNamed(x.Name); {
		case x.Kind == schema.Heap:
		case x.Kind == schema.Columnstore:
			if made := "ClusteredIndex_" + s.table.Name; x.Name != made {
				s.add("EXEC sp_rename %s, %s, 'INDEX'", literal(s.name+"."+quote(made)), literal(x.Name))
			}
		case key != nil && key.Enforced:
			s.add("ALTER TABLE %s ADD CONSTRAINT %s %s %s %s", s.name, quote(key.Name), key.Kind, x.Kind, s.indexColumns(x))
		default:
			s.add("CREATE %s%s INDEX %s ON %s %s", unique, x.Kind, quote(x.Name), s.name, s.indexColumns(x))
		}
		if x.Disabled {
			s.add("ALTER INDEX %s ON %s DISABLE", quote(x.Name), s.name)
		}
	}
}

// keys adds the constraints that have no index, and points other tables' foreign keys at the copy.
func (s *script) keys() {
	for _, key := range s.table.Constraints {
		if key.Kind == schema.ForeignKey {
			s.foreignKey(s.table, key)
		} else if !key.Enforced {
			s.add("ALTER TABLE %s ADD CONSTRAINT %s %s NONCLUSTERED %s NOT ENFORCED", s.name, quote(key.Name), key.Kind, columnList(s.table, key.Columns))
		}
	}
	for _, entry := range s.catalog.Relations() {
		if entry.Table == nil || entry.Table.ID == s.table.ID {
			continue
		}
		for _, key := range entry.Table.Constraints {
			if key.References == s.table.ID {
				s.add("ALTER TABLE %s DROP CONSTRAINT %s", qualified(entry.Table.Object), quote(key.Name))
				s.foreignKey(entry.Table, key)
			}
		}
	}
}

func (s *script) foreignKey(from *schema.Table, key schema.Constraint) {
	to := s.catalog.Snapshot.Definition(key.References)
	if to == nil || slices.ContainsFunc(key.Referenced, func(id schema.ColumnID) bool { return to.Position(id) < 0 }) {
		return // what it referred to has been dropped
	}
	s.add("ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY %s REFERENCES %s %s NOT ENFORCED",
		qualified(from.Object), quote(key.Name), columnList(from, key.Columns), qualified(to.Object), columnList(to, key.Referenced))
}

func (s *script) statistics() {
	for _, statistics := range s.table.Statistics {
		filter := ""
		if statistics.Filter != "" {
			filter = " WHERE " + statistics.Filter
		}
		s.add("CREATE STATISTICS %s ON %s %s%s", quote(statistics.Name), s.name, columnList(s.table, statistics.Columns), filter)
	}
}

func (s *script) permissions() {
	access := s.catalog.Access(s.table.ID)
	if owner := s.catalog.PrincipalByID(access.Owner); access.Owner != 0 && owner != nil {
		s.add("ALTER AUTHORIZATION ON OBJECT::%s TO %s", s.name, quote(owner.Name))
	}
	// Those on the whole table come first, since they replace those on its columns.
	for _, onColumns := range []bool{false, true} {
		for _, g := range access.Grants {
			if onColumns == (g.Column.ID != 0) {
				s.grant(g)
			}
		}
	}
}

func (s *script) grant(g schema.Grant) {
	verb, columns, option := "GRANT", "", ""
	grantee := s.catalog.PrincipalByID(g.Grantee)
	if grantee == nil || g.Column.ID != 0 && s.table.Position(g.Column.ID) < 0 {
		return
	}
	if g.Column.ID != 0 {
		columns = " " + columnList(s.table, []schema.ColumnID{g.Column.ID})
	}
	if g.Deny {
		verb = "DENY"
	} else if g.Grantable {
		option = " WITH GRANT OPTION"
	}
	s.add("%s %s ON OBJECT::%s%s TO %s%s", verb, g.Permission, s.name, columns, quote(grantee.Name), option)
}
