package ddl

import (
	"cmp"
	"fmt"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/schema"
)

const (
	maxIndexColumns = 16
	maxIndexes      = 999 // nonclustered
)

// design gives a new table, which has its columns, its storage, partitions and keys.
func (b *binder) design(table *schema.Table, s *ast.CreateTable) {
	keys := slices.Clone(s.Keys)
	for _, c := range s.Columns {
		keys = append(keys, c.Keys...)
	}
	// A foreign key may refer to a key of its own table.
	slices.SortStableFunc(keys, func(x, y ast.Key) int { return cmp.Compare(y.Kind, x.Kind) })
	table.Storage = schema.Index{Kind: schema.Heap}
	switch storage := s.Options.Storage; {
	case storage != nil && storage.Kind != schema.Heap:
		addIndex(table, *storage)
	case storage == nil && !slices.ContainsFunc(keys, func(k ast.Key) bool { return k.Clustered }):
		addIndex(table, ast.Index{Kind: schema.Columnstore})
	}
	if p := s.Options.Partitioning; p != nil {
		table.Partitioning = b.partitioning(table, p)
	}
	for _, key := range keys {
		b.addKey(table, key)
	}
}

func indexKeys(table *schema.Table, columns []ast.IndexColumn) (keys []schema.IndexKey) {
	if len(columns) > maxIndexColumns {
		panic(ast.ErrorAt(columns[maxIndexColumns].Name, sqlerr.TooManyColumns, "a key has at most %d columns", maxIndexColumns))
	}
	names := make([]ast.Ident, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	for i, position := range bind.Positions(table, names) {
		keys = append(keys, schema.IndexKey{Column: table.Columns[position].ID, Descending: columns[i].Descending})
	}
	return keys
}

func includedColumns(table *schema.Table, x ast.Index, key []schema.ColumnID) (included []schema.ColumnID) {
	if x.Included == nil {
		return nil
	}
	if x.Kind != schema.Nonclustered {
		panic(ast.ErrorAt(x.Included[0], sqlerr.InvalidTableDefinition, "a clustered index has every column, so it takes no INCLUDE"))
	}
	for i, position := range bind.Positions(table, x.Included) {
		column := table.Columns[position]
		if slices.Contains(key, column.ID) {
			panic(ast.ErrorAt(x.Included[i], sqlerr.DuplicateColumn, "column %q is already in the index's key", column.Name))
		}
		included = append(included, column.ID)
	}
	return included
}

// freeName returns a name that none of a table's indexes and keys has.
func freeName(table *schema.Table, prefix string) string {
	stem := prefix + "_" + table.Name
	name := schema.DerivedName(stem, "")
	for n := 2; isTaken(table, name); n++ {
		name = schema.DerivedName(stem, fmt.Sprintf("_%d", n))
	}
	return name
}

func addIndex(table *schema.Table, x ast.Index) {
	index := schema.Index{Number: 1, Name: x.Name.Text, Kind: x.Kind, Keys: indexKeys(table, x.Columns), Unique: x.Unique}
	index.NullsDistinct = x.Unique && x.NullsDistinct
	index.Included = includedColumns(table, x, index.Columns())
	switch {
	case index.Name != "" && table.IndexNamed(index.Name) != nil:
		panic(ast.ErrorAt(x.Name, sqlerr.DuplicateTable, "table %q already has an index named %q", table.Name, index.Name))
	case table.StatisticsNamed(index.Name) >= 0:
		panic(ast.ErrorAt(x.Name, sqlerr.DuplicateObject, "table %q already has statistics named %q", table.Name, index.Name))
	case x.Kind != schema.Nonclustered && table.Storage.Kind != schema.Heap:
		panic(ast.ErrorAt(x, sqlerr.InvalidTableDefinition, "a table has only one clustered index, and %q has %q", table.Name, table.Storage.Name).
			Hint("Drop it first, or replace it by giving its name and WITH (DROP_EXISTING = ON)."))
	case x.Kind != schema.Nonclustered:
		index.Name = cmp.Or(index.Name, freeName(table, "ClusteredIndex"))
		table.Storage = index
		return
	case len(table.Indexes) == maxIndexes:
		panic(ast.ErrorAt(x, sqlerr.LimitExceeded, "a table has at most %d nonclustered indexes", maxIndexes))
	}
	// The indexes are in order of number, and a new one takes the first that is free.
	at := 0
	for at < len(table.Indexes) && table.Indexes[at].Number == at+2 {
		at++
	}
	index.Number, index.Name = at+2, cmp.Or(index.Name, freeName(table, "IX"))
	table.Indexes = slices.Insert(slices.Clone(table.Indexes), at, index)
}

// addKey adds a constraint and, if it is enforced, its index. The constraint has no ID yet.
// A primary key makes its columns NOT NULL, unless it is NOT ENFORCED.
func (b *binder) addKey(table *schema.Table, k ast.Key) {
	if k.Kind == schema.CheckConstraint {
		b.addCheck(table, k)
		return
	}
	c := schema.Constraint{Name: k.Name.Text, SystemNamed: k.Name.Text == "", Kind: k.Kind, Enforced: !k.NotEnforced}
	c.Columns = schema.Index{Keys: indexKeys(table, k.Columns)}.Columns()
	if c.SystemNamed {
		c.Name = b.constraintName(table, k.Kind, c.Columns)
	}
	checkNameIsFree(table, c.Name, k)
	switch {
	case k.Kind == schema.PrimaryKey && primaryKey(table) != nil:
		panic(ast.ErrorAt(k, sqlerr.InvalidTableDefinition, "a table has only one primary key"))
	case k.Clustered && k.NotEnforced:
		panic(ast.ErrorAt(k, sqlerr.InvalidTableDefinition, "a key that is NOT ENFORCED has no index, so it cannot be CLUSTERED"))
	case k.Kind == schema.ForeignKey:
		c.References, c.Referenced = b.referenced(table, k)
	case c.Enforced:
		index := ast.Index{Pos: k.Pos, Name: ast.Ident{Pos: k.Pos, Text: c.Name}, Kind: schema.Nonclustered, Unique: true, Columns: k.Columns}
		index.NullsDistinct = k.NullsDistinct
		if k.Clustered {
			index.Kind = schema.Clustered
		}
		addIndex(table, index)
	}
	if k.Kind == schema.PrimaryKey && c.Enforced {
		table.Columns = slices.Clone(table.Columns)
		for _, id := range c.Columns {
			table.Columns[table.Position(id)].NotNull = true
		}
	}
	table.Constraints = append(slices.Clip(table.Constraints), c)
}

func primaryKey(table *schema.Table) []schema.ColumnID {
	for _, c := range table.Constraints {
		if c.Kind == schema.PrimaryKey {
			return c.Columns
		}
	}
	return nil
}

// referenced returns the table and columns that a foreign key of from refers to.
func (b *binder) referenced(from *schema.Table, k ast.Key) (schema.ID, []schema.ColumnID) {
	if !k.NotEnforced {
		panic(sqlerr.Unsupported("an enforced foreign key").At(k.Offset()).Hint("Add NOT ENFORCED to record it in the catalog."))
	}
	to := from
	if in := cmp.Or(k.References.Qualifier(1), from.Schema); !collate.SameName(in+"."+k.References.Last().Text, from.QualifiedName()) {
		entry, err := b.Catalog.Relation(k.References)
		ast.Must(k.References, err)
		if to = entry.Table; to == nil || to.System {
			panic(ast.ErrorAt(k.References, sqlerr.WrongObjectType, "%q is not a table", k.References))
		}
	}
	columns := primaryKey(to)
	if k.Referenced != nil {
		columns = nil
		for _, i := range bind.Positions(to, k.Referenced) {
			columns = append(columns, to.Columns[i].ID)
		}
	}
	if len(columns) != len(k.Columns) {
		panic(ast.ErrorAt(k, sqlerr.InvalidTableDefinition, "the foreign key has %d columns, and refers to %d", len(k.Columns), len(columns)))
	}
	return to.ID, columns
}

// Index returns a copy of a table with the index of CREATE INDEX.
func Index(table *schema.Table, s *ast.CreateIndex) (_ *schema.Table, err error) {
	defer sqlerr.Recover(&err)
	changed := *table
	old := table.IndexNamed(s.Index.Name.Text)
	if s.DropExisting {
		// A table's storage has a made-up name unless it was given one, so any clustered index replaces it.
		if old == nil && s.Index.Kind != schema.Nonclustered {
			old = &table.Storage
		}
		if old == nil {
			panic(ast.ErrorAt(s.Index, sqlerr.UndefinedObject, "table %q has no index named %q to replace", table.Name, s.Index.Name.Text))
		}
		dropIndex(&changed, old, s.Index)
	}
	addIndex(&changed, s.Index)
	return &changed, nil
}

// WithoutIndex returns a copy of a table that lacks one of its indexes.
func WithoutIndex(table *schema.Table, index *schema.Index, at ast.Node) (_ *schema.Table, err error) {
	defer sqlerr.Recover(&err)
	changed := *table
	dropIndex(&changed, index, at)
	return &changed, nil
}

func dropIndex(table *schema.Table, index *schema.Index, at ast.Node) {
	if key := table.ConstraintNamed(index.Name); key != nil && key.Enforced {
		panic(ast.ErrorAt(at, sqlerr.DependentObjects, "index %q enforces a %s constraint", index.Name, key.Kind).
			Hint("Use ALTER TABLE ... DROP CONSTRAINT."))
	}
	table.DropIndex(index.Number)
}
