package bind

import (
	"slices"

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
	columns []Visible
	scans   []*plan.Scan
	layers  []layer
}

// source binds a table, view or CTE of a FROM clause. Under the target, scans number their rows.
func (b *Binder) source(k *Block, t *ast.Table) {
	isTarget := t == b.Target.Table
	defer func(tracing bool) { b.tracing = tracing }(b.tracing)
	b.tracing = isTarget || b.tracing && k.outer == nil
	entry := b.admit(t, isTarget)
	r, schema := b.table(t)
	scan, isScan := r.Node.(*plan.Scan)
	if isScan && scan.Files == nil && b.tracing && scan.RowID == nil {
		scan.RowID, b.Target.scans = b.Maker.New("row id", types.BigInt), append(b.Target.scans, scan)
	}
	if t.Sample != nil {
		r.Node = b.sampled(r.Node, t.Sample)
	}
	_, isStream := r.Node.(*plan.Stream)
	if entry != nil {
		r = b.secure(entry, r, t)
	}
	k.Node, k.Columns = r.Node, Show(r.Fields, schema, t.Last().Text, t.Alias)
	if isTarget {
		if isStream || isScan && scan.Files != nil {
			b.StoredTable(t.Name)
		}
		output := r.Node.Output()
		b.Target.columns = slices.Clone(k.Columns)
		b.Target.scans = slices.DeleteFunc(b.Target.scans, func(s *plan.Scan) bool { return !output.Has(s.RowID) })
	}
	if entry != nil {
		b.withhold(k, entry, r.Fields)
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
	panic(ast.ErrorAt(name, sqlerr.UndefinedColumn, "column %q does not exist in table %q", name.Text, t.Last().Text).
		Suggest(name.Text, slices.Values(known)))
}

// ScanOf returns the one table that has all the named columns or, given none, that the target reads.
func (t *target) ScanOf(names []ast.Ident) *plan.Scan {
	scans := slices.Clone(t.scans)
	if len(scans) == 0 {
		panic(ast.ErrorAt(t, sqlerr.WrongState, "%q cannot be changed, because its rows are not those of a table", t.Name).
			Hint("It has GROUP BY, DISTINCT, a set operation or the like."))
	}
	for _, name := range names {
		column := t.column(name)
		scans = slices.DeleteFunc(scans, func(s *plan.Scan) bool { return !slices.Contains(s.Columns, column) })
	}
	if len(scans) != 1 && len(t.scans) > 1 {
		panic(ast.ErrorAt(t, sqlerr.WrongState, "%q joins several tables, and a statement can change only one", t.Name))
	} else if len(scans) != 1 {
		return t.scans[0] // and position will say which column is not the table's
	}
	return scans[0]
}

// Positions returns where in the table of a scan each of some columns of the target is.
func (t *target) Positions(scan *plan.Scan, names []ast.Ident) (list []int) {
	for _, name := range names {
		i := slices.Index(scan.Columns, t.column(name))
		if i < 0 {
			panic(ast.ErrorAt(name, sqlerr.WrongState, "column %q of %q is computed, and cannot be changed", name.Text, t.Name))
		} else if slices.Contains(list, i) {
			panic(ast.ErrorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		list = append(list, i)
	}
	return list
}

// OrAll returns the columns that an INSERT lists or, if it lists none, all of them.
func (t *target) OrAll(names []ast.Ident) []ast.Ident {
	if names != nil {
		return names
	}
	for _, v := range t.columns {
		names = append(names, ast.Ident{Pos: t.Last().Pos, Text: v.Name})
	}
	return names
}

// StoredTable returns the table that a statement adds rows to.
func (b *Binder) StoredTable(name ast.Name) *schema.Table {
	entry, err := b.Catalog.Relation(name)
	ast.Must(name, err)
	if entry.Sequence != nil {
		panic(ast.ErrorAt(name, sqlerr.WrongObjectType, "%q is a sequence, not a table", name))
	}
	if entry.Table == nil {
		panic(sqlerr.Unsupported("loading a view").At(name.Offset()))
	}
	if entry.Table.System {
		panic(ast.ErrorAt(name, sqlerr.InsufficientPrivilege, "%q is a system view, and cannot be changed", name))
	}
	if entry.Table.External != nil {
		panic(entry.Table.ReadOnlyError().At(name.Offset()))
	}
	b.Require(schema.Insert, entry.Table.Object, name)
	return entry.Table
}

// Shows reports whether a column of a block is one of the target's.
func (t *target) Shows(v Visible) bool {
	return len(t.columns) > 0 && v.table == t.columns[0].table && v.schema == t.columns[0].schema
}
