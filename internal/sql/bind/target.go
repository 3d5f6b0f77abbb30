package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A target is what a statement changes: a table, or a view or CTE whose rows are those of a table.
type target struct {
	*ast.Table
	// Once it is bound, these are its columns, and the scans that its rows can be traced to.
	columns []visible
	scans   []*plan.Scan
	layers  []layer
}

// source binds a table, view or CTE of a FROM clause. Under the target, scans number their rows.
func (b *binder) source(k *block, t *ast.Table) {
	isTarget := t == b.target.Table
	defer func(tracing bool) { b.tracing = tracing }(b.tracing)
	b.tracing = isTarget || b.tracing && k.outer == nil
	entry := b.admit(t, isTarget)
	r, schema := b.table(t)
	if scan, ok := r.node.(*plan.Scan); ok && b.tracing && scan.RowID == nil {
		scan.RowID, b.target.scans = b.maker.New("row id", types.BigInt), append(b.target.scans, scan)
	}
	if t.Sample != nil {
		r.node = b.sampled(r.node, t.Sample)
	}
	_, isStream := r.node.(*plan.Stream)
	if entry != nil {
		r = b.secure(entry, r, t)
	}
	k.node, k.columns = r.node, show(r.fields, schema, t.Last().Text, t.Alias)
	if isTarget {
		if isStream {
			b.storedTable(t.Name)
		}
		output := r.node.Output()
		b.target.columns = slices.Clone(k.columns)
		b.target.scans = slices.DeleteFunc(b.target.scans, func(s *plan.Scan) bool { return !output.Has(s.RowID) })
	}
	if entry != nil {
		b.withhold(k, entry, r.fields)
	}
}

// column returns the target's column with a name.
func (t *target) column(name ast.Ident) *expr.Column {
	if i := find(t.columns, ast.Name{name}); i >= 0 {
		return t.columns[i].Column
	}
	var known []string
	for _, v := range t.columns {
		known = append(known, v.Name)
	}
	panic(errorAt(name, sqlerr.UndefinedColumn, "column %q does not exist in table %q", name.Text, t.Last().Text).
		Suggest(name.Text, slices.Values(known)))
}

// scanOf returns the one table that has all the named columns or, given none, that the target reads.
func (t *target) scanOf(names []ast.Ident) *plan.Scan {
	scans := slices.Clone(t.scans)
	if len(scans) == 0 {
		panic(errorAt(t, sqlerr.WrongState, "%q cannot be changed, because its rows are not those of a table", t.Name).
			Hint("It has GROUP BY, DISTINCT, a set operation or the like."))
	}
	for _, name := range names {
		column := t.column(name)
		scans = slices.DeleteFunc(scans, func(s *plan.Scan) bool { return !slices.Contains(s.Columns, column) })
	}
	if len(scans) != 1 && len(t.scans) > 1 {
		panic(errorAt(t, sqlerr.WrongState, "%q joins several tables, and a statement can change only one", t.Name))
	} else if len(scans) != 1 {
		return t.scans[0] // and position will say which column is not the table's
	}
	return scans[0]
}

// positions returns where in the table of a scan each of some columns of the target is.
func (t *target) positions(scan *plan.Scan, names []ast.Ident) (list []int) {
	for _, name := range names {
		i := slices.Index(scan.Columns, t.column(name))
		if i < 0 {
			panic(errorAt(name, sqlerr.WrongState, "column %q of %q is computed, and cannot be changed", name.Text, t.Name))
		} else if slices.Contains(list, i) {
			panic(errorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		list = append(list, i)
	}
	return list
}

// orAll returns the columns that an INSERT lists or, if it lists none, all of them.
func (t *target) orAll(names []ast.Ident) []ast.Ident {
	if names != nil {
		return names
	}
	for _, v := range t.columns {
		names = append(names, ast.Ident{Pos: t.Last().Pos, Text: v.Name})
	}
	return names
}

func assigned(set []ast.Assignment) (names []ast.Ident) {
	for _, assignment := range set {
		names = append(names, assignment.Column.Last())
	}
	return names
}

// updated returns the new value of each column of the target's table.
func (b *binder) updated(k *block, scan *plan.Scan, set []ast.Assignment) []*expr.Expr {
	values := make([]*expr.Expr, len(scan.Columns))
	for i, c := range scan.Columns {
		values[i] = c.Ref()
	}
	k.clause = "SET"
	for i, position := range updatable(scan.Table, b.target.positions(scan, assigned(set)), assigned(set)) {
		if column := set[i].Column; len(column) > 1 && k.resolve(column).Column != scan.Columns[position] {
			panic(errorAt(column, sqlerr.UndefinedColumn, "%q is not a column of the table being updated", column))
		}
		b.target.authorize(schema.Update, scan, position)
		value := b.columnValue(k, set[i].Value, scan.Table.Columns[position])
		values[position] = b.maskedUpdate(k.node, value, scan.Columns[position])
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
	panic(errorAt(target, sqlerr.DuplicateAlias, "table %q is in FROM more than once", target.Name).
		Hint("Name the one to change by its alias."))
}

func (b *binder) sameRelation(x, y ast.Name) bool {
	if first, second := b.findCTE(x), b.findCTE(y); first != nil || second != nil {
		return first == second
	}
	first, err := b.catalog.Relation(x)
	second, otherErr := b.catalog.Relation(y)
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

// insertTarget returns the table that an INSERT fills, and the position in it of each column that gets a value.
func (b *binder) insertTarget(name ast.Name, columns []ast.Ident) (*schema.Table, []int) {
	if entry, err := b.catalog.Relation(name); b.findCTE(name) == nil && (err != nil || entry.View == nil) {
		table := b.storedTable(name)
		return table, b.insertable(table, positions(table, columns), columns)
	}
	b.target.Table = &ast.Table{Name: name}
	b.from(b.target.Table, nil)
	all := b.target.orAll(columns)
	scan := b.target.scanOf(all)
	b.target.authorize(schema.Insert, scan)
	return scan.Table, b.insertable(scan.Table, b.target.positions(scan, all), columns)
}
