package dml

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func (b *binder) insert(s *ast.Insert) bind.Relation {
	defer b.With(s.With, nil)()
	into := b.insertTarget(s)
	rows, targets := b.insertedRows(s, into)
	if s.Conflict != nil {
		return b.returning(b.upsert(s, into, rows, targets), s.Returning)
	}
	r := result{Write: Insert(b.Binder, into.table, rows, targets, sourceOf(s)), scan: into.scan}
	if into.block != nil {
		r.columns = into.block.Columns
	}
	return b.returning(r, s.Returning)
}

func sourceOf(s *ast.Insert) ast.Node {
	if s.Source == nil {
		return s
	}
	return s.Source
}

// insertedRows binds the source of an INSERT, and returns the position in the table for each of its fields.
func (b *binder) insertedRows(s *ast.Insert, into insertTarget) (bind.Relation, []int) {
	if s.Source == nil {
		return bind.Relation{Node: plan.OneRow()}, nil
	}
	table, written := into.table, given{names: s.Columns, overrides: s.Overrides, at: s.Source}
	values, ok := s.Source.Body.(*ast.Values)
	if !ok || s.Source.With != nil || s.Source.OrderBy != nil || s.Source.Limit != (ast.Limit{}) {
		r := b.Query(s.Source, nil)
		written.count = len(r.Fields)
		return r, b.insertable(table, into.positions, written)
	}
	written.count, written.rows, written.at = len(values.Rows[0]), values.Rows, values.Rows[0][0]
	targets := b.insertable(table, into.positions, written)
	// Each value converts straight to its column's type, not to one in common with the other rows.
	tuples := make([]bind.Tuple, len(values.Rows))
	for i, row := range values.Rows {
		checkCount(len(row), targets, row[0])
		t := bind.Tuple{Block: &bind.Block{Node: plan.OneRow(), Clause: "VALUES"}}
		for c, e := range row {
			column := table.Columns[targets[c]]
			t.Values = append(t.Values, b.Coerce(b.columnValue(t.Block, e, column), column.Type, e))
		}
		tuples[i] = t
	}
	return b.Tuples(tuples), targets
}

// Insert inserts each field of r in the column at the same place in targets, and defaults in the rest.
func Insert(b *bind.Binder, table *schema.Table, r bind.Relation, targets []int, at ast.Node) *plan.Write {
	r = b.MaskFields(r)
	return newWrite(b, table, r.Node, nil, rowValues(b, table, r, targets, at), at)
}

// rowValues returns the value of each column of a table, for Insert.
func rowValues(b *bind.Binder, table *schema.Table, r bind.Relation, targets []int, at ast.Node) []*expr.Expr {
	values := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		if field := slices.Index(targets, i); field >= 0 {
			values[i] = b.Assign(bind.DefinitionIfUnknown(r.Node, r.Fields[field].Column), column, at)
		} else {
			values[i] = b.DefaultOf(column, at)
		}
	}
	return values
}

func (b *binder) columnValue(k *bind.Block, e ast.Expr, column schema.Column) *expr.Expr {
	if _, ok := e.(*ast.Default); ok {
		return b.DefaultOf(column, e)
	}
	return b.Assign(b.Expr(k, e), column, e)
}

func checkCount(count int, targets []int, at ast.Node) {
	if count != len(targets) {
		panic(ast.ErrorAt(at, sqlerr.Syntax, "INSERT has %d values for %d columns", count, len(targets)))
	}
}

// given is what a statement supplies for each new row.
type given struct {
	names     []ast.Ident // nil if it lists no columns
	count     int
	rows      [][]ast.Expr // nil for a query
	overrides bool
	at        ast.Node
}

// isDefault reports whether every row has the keyword DEFAULT at a place.
func (g given) isDefault(place int) bool {
	return g.rows != nil && list.Every(g.rows, func(row []ast.Expr) bool {
		_, ok := row[min(place, len(row)-1)].(*ast.Default)
		return ok
	})
}

// insertable returns those of targets that get a value. With no list of columns, T-SQL passes over the IDENTITY one.
func (b *binder) insertable(table *schema.Table, targets []int, g given) []int {
	fromLeft := g.names == nil && b.Dialect.Has(dialect.InsertsFromLeft)
	if i := slices.Index(targets, table.IdentityPosition()); i >= 0 {
		column := table.Columns[targets[i]]
		accepts := column.Identity.TakesValues || g.overrides || g.isDefault(i)
		switch {
		case g.names == nil && (!accepts || !fromLeft && g.count < len(targets)):
			targets = slices.Delete(targets, i, i+1)
			fromLeft = fromLeft && g.count <= i
		case !accepts && !b.Catalog.TakesIdentityValues(table):
			panic(ast.ErrorAt(g.names[i], sqlerr.GeneratedAlways, "IDENTITY column %q makes its own values", column.Name).
				Hint("To give it one, first run SET IDENTITY_INSERT %s ON, or write OVERRIDING SYSTEM VALUE.", table.Name))
		}
	}
	if fromLeft {
		targets = targets[:min(g.count, len(targets))]
	}
	checkCount(g.count, targets, g.at)
	return targets
}

// An insertTarget is the table that an INSERT fills, and the position in it of each column that is listed, or else of all.
type insertTarget struct {
	table     *schema.Table
	positions []int
	// The target is bound as a source only if it is a view or a CTE, or if the statement reads its columns.
	block *bind.Block
	scan  *plan.Scan
}

func (b *binder) insertTarget(s *ast.Insert) insertTarget {
	entry, err := b.Catalog.Relation(s.Table)
	isTable := b.FindCTE(s.Table) == nil && (err != nil || entry.View == nil)
	switch {
	case isTable && s.Conflict == nil && s.Returning.Items == nil:
		table := b.StoredTable(s.Table)
		return insertTarget{table: table, positions: bind.Positions(table, s.Columns)}
	case !isTable && s.Conflict != nil:
		panic(sqlerr.Unsupported("ON CONFLICT through a view").At(s.Conflict.Offset()))
	}
	b.Target.Table = &ast.Table{Name: s.Table, Alias: ast.Alias{Name: s.Alias}}
	k := b.From(b.Target.Table, nil)
	all := b.Target.OrAll(s.Columns)
	scan := b.Target.ScanOf(all)
	b.Target.Authorize(schema.Insert, scan)
	return insertTarget{scan.Table, b.Target.Positions(scan, all), k, scan}
}
