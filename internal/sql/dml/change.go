package dml

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// updatable checks the columns that an UPDATE sets, which are at targets.
func updatable(table *schema.Table, targets []int, names []ast.Ident) []int {
	if i := slices.Index(targets, table.IdentityPosition()); i >= 0 && !table.Columns[targets[i]].Identity.TakesValues {
		panic(ast.ErrorAt(names[i], sqlerr.GeneratedAlways, "IDENTITY column %q cannot be updated", names[i].Text))
	}
	return targets
}

func assigned(set []ast.Assignment) (names []ast.Ident) {
	for _, assignment := range set {
		names = append(names, assignment.Column.Last())
	}
	return names
}

// updated returns the new value of each column of the target's table.
func (b *binder) updated(k *bind.Block, scan *plan.Scan, set []ast.Assignment) []*expr.Expr {
	values := make([]*expr.Expr, len(scan.Columns))
	for i, c := range scan.Columns {
		values[i] = c.Ref()
	}
	k.Clause = "SET"
	for i, position := range updatable(scan.Table, b.Target.Positions(scan, assigned(set)), assigned(set)) {
		if column := set[i].Column; len(column) > 1 && k.Resolve(column).Column != scan.Columns[position] {
			panic(ast.ErrorAt(column, sqlerr.UndefinedColumn, "%q is not a column of the table being updated", column))
		}
		b.Target.Authorize(schema.Update, scan, position)
		value := b.columnValue(k, set[i].Value, scan.Table.Columns[position])
		values[position] = b.MaskedUpdate(k.Node, value, scan.Columns[position])
	}
	return values
}

// targetIn finds the item of FROM that an UPDATE or DELETE means by its target:
// the one with that alias, or else the same table. It returns nil if there is none.
func (b *binder) targetIn(from ast.Source, target *ast.Table) *ast.Table {
	if from == nil || target.Alias.Name.Text != "" {
		return nil
	}
	tables := tablesIn(from)
	for _, t := range tables {
		if len(target.Name) == 1 && collate.SameName(t.Alias.Name.Text, target.Last().Text) {
			return t
		}
	}
	tables = slices.DeleteFunc(tables, func(t *ast.Table) bool { return !b.sameRelation(t.Name, target.Name) })
	if bare := slices.IndexFunc(tables, func(t *ast.Table) bool { return t.Alias.Name.Text == "" }); bare >= 0 {
		return tables[bare]
	}
	switch len(tables) {
	case 0:
		return nil
	case 1:
		return tables[0]
	}
	panic(ast.ErrorAt(target, sqlerr.DuplicateAlias, "table %q is in FROM more than once", target.Name).
		Hint("Name the one to change by its alias."))
}

func (b *binder) sameRelation(x, y ast.Name) bool {
	if first, second := b.FindCTE(x), b.FindCTE(y); first != nil || second != nil {
		return first == second
	}
	first, err := b.Catalog.Relation(x)
	second, otherErr := b.Catalog.Relation(y)
	return err == nil && otherErr == nil && first.Table == second.Table && first.View == second.View
}

func tablesIn(source ast.Source) []*ast.Table {
	switch s := source.(type) {
	case *ast.Table:
		return []*ast.Table{s}
	case *ast.Join:
		return append(tablesIn(s.Left), tablesIn(s.Right)...)
	}
	return nil
}

func (b *binder) change(s *ast.Change) bind.Relation {
	defer b.With(s.With, nil)()
	source, table := s.From, b.targetIn(s.From, s.Target)
	if table == nil {
		table, source = s.Target, s.Target
		if s.From != nil {
			source = &ast.Join{Pos: s.Pos, Left: s.Target, Right: s.From}
		}
	}
	b.Target.Table = table
	k := b.From(source, nil)
	scan := b.Target.ScanOf(assigned(s.Set))
	if k.Node != plan.Node(scan) { // an outer join may have left the target out
		k.Node = plan.Where(k.Node, expr.NotNull(scan.RowID.Ref()))
	}
	b.Where(k, s.Where)
	k.Node = b.Limit(&plan.Sort{Unary: plan.Over(k.Node)}, s.Top, nil)
	r := result{scan: scan, columns: k.Columns, hasOld: true}
	if s.Set == nil {
		b.Target.Authorize(schema.Delete, scan)
		r.Write = &plan.Write{Unary: plan.Over(k.Node), Table: scan.Table, RowID: scan.RowID}
	} else {
		values := b.updated(k, scan, s.Set)
		r.Write = newWrite(b.Binder, scan.Table, k.Node, scan.RowID, values, s)
		r.Assigned = changedBy(scan, values)
	}
	return b.returning(r, s.Returning)
}

// changedBy returns the positions of the columns to which any of some rows gives another value than their own.
func changedBy(scan *plan.Scan, rows ...[]*expr.Expr) (positions []int) {
	for i, c := range scan.Columns {
		if slices.ContainsFunc(rows, func(row []*expr.Expr) bool { return !row[i].Equal(c.Ref()) }) {
			positions = append(positions, i)
		}
	}
	return positions
}
