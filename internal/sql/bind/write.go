package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

func (b *binder) storedTable(name ast.Name) *schema.Table {
	if b.findCTE(name) != nil {
		panic(sqlerr.Unsupported("changing a CTE").At(name.Offset()))
	}
	entry, err := b.catalog.Relation(name)
	if check(name, err); entry.Table == nil {
		panic(sqlerr.Unsupported("changing a view").At(name.Offset()))
	}
	if entry.Table.System {
		panic(errorAt(name, sqlerr.InsufficientPrivilege, "%q is a system view, and cannot be changed", name))
	}
	return entry.Table
}

// positions resolves a list of a table's columns. No list means all of them.
func positions(table *schema.Table, names []ast.Ident) (list []int) {
	for i := range table.Columns {
		if names == nil {
			list = append(list, i)
		}
	}
	for _, name := range names {
		i := table.Find(name.Text)
		if i < 0 {
			panic(errorAt(name, sqlerr.UndefinedColumn, "column %q does not exist in table %q", name.Text, table.Name).
				Suggest(name.Text, slices.Values(table.ColumnNames())))
		} else if slices.Contains(list, i) {
			panic(errorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		list = append(list, i)
	}
	return list
}

func (b *binder) insert(s *ast.Insert) plan.Node {
	table := b.storedTable(s.Table)
	defer b.with(s.With, nil)()
	targets := positions(table, s.Columns)
	if s.Source == nil {
		return b.write(table, relation{node: plan.OneRow()}, nil, s)
	}
	checkCount := func(given int, at ast.Node) {
		if given != len(targets) {
			panic(errorAt(at, sqlerr.Syntax, "INSERT has %d values for %d columns", given, len(targets)))
		}
	}
	values, ok := s.Source.Body.(*ast.Values)
	if !ok || s.Source.With != nil || s.Source.OrderBy != nil || s.Source.Limit != (ast.Limit{}) {
		r := b.query(s.Source, nil)
		checkCount(len(r.fields), s.Source)
		return b.write(table, r, targets, s.Source)
	}
	// Each value converts straight to its column's type, not to one in common with the other rows.
	tuples := make([]tuple, len(values.Rows))
	for i, row := range values.Rows {
		checkCount(len(row), row[0])
		t := tuple{block: &block{node: plan.OneRow(), clause: "VALUES"}}
		for c, e := range row {
			column := table.Columns[targets[c]]
			t.values = append(t.values, b.coerce(b.columnValue(t.block, e, column), column.Type, e))
		}
		tuples[i] = t
	}
	return b.write(table, b.tuples(tuples), targets, s.Source)
}

// write inserts each field of r in the column at the same place in targets, and defaults in the rest.
func (b *binder) write(table *schema.Table, r relation, targets []int, at ast.Node) plan.Node {
	values := make([]*expr.Expr, len(table.Columns))
	for i, column := range table.Columns {
		if field := slices.Index(targets, i); field >= 0 {
			values[i] = b.assign(definitionIfUnknown(r.node, r.fields[field].Column), column, at)
		} else {
			values[i] = b.defaultOf(column, at)
		}
	}
	input, columns := plan.Materialize(b.maker, r.node, values...)
	return &plan.Write{Unary: plan.Over(input), Table: table, Values: columns}
}

func (b *binder) columnValue(k *block, e ast.Expr, column schema.Column) *expr.Expr {
	if _, ok := e.(*ast.Default); ok {
		return b.defaultOf(column, e)
	}
	return b.assign(b.expr(k, e), column, e)
}

func (b *binder) defaultOf(column schema.Column, use ast.Node) *expr.Expr {
	if column.Default == "" {
		return expr.Const(column.Type, types.Null)
	}
	return stored(use, "default of column "+column.Name, func() *expr.Expr {
		e, err := parser.Expr(column.Default)
		check(use, err)
		return b.defaultValue(e, column)
	})
}

func (b *binder) defaultValue(e ast.Expr, column schema.Column) *expr.Expr {
	value := b.assign(b.expr(&block{node: plan.OneRow(), clause: "a default"}, e), column, e)
	if value.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn || e.Op == expr.OpParam }) {
		panic(errorAt(e, sqlerr.InvalidTableDefinition, "a default cannot use a subquery or a parameter"))
	}
	return value
}

func (b *binder) change(s *ast.Change) plan.Node {
	defer b.with(s.With, nil)()
	source := s.From
	if b.target = b.targetIn(s.From, s.Target); b.target == nil {
		if b.target, source = s.Target, s.Target; s.From != nil {
			source = &ast.Join{Pos: s.Pos, Left: s.Target, Right: s.From}
		}
	}
	table := b.storedTable(b.target.Name)
	k := b.from(source, nil)
	b.where(k, s.Where)
	scan := b.targetScan
	if s.From != nil { // an outer join may have left the target out
		k.node = plan.Where(k.node, expr.NotNull(scan.RowID.Ref()))
	}
	k.node = b.limit(&plan.Sort{Unary: plan.Over(k.node)}, s.Top)
	if s.Set == nil {
		return &plan.Write{Unary: plan.Over(k.node), Table: table, RowID: scan.RowID}
	}
	names, values := make([]ast.Ident, len(s.Set)), make([]*expr.Expr, len(table.Columns))
	for i, assignment := range s.Set {
		names[i] = assignment.Column.Last()
	}
	for i, c := range scan.Columns {
		values[i] = c.Ref()
	}
	k.clause = "SET"
	for i, position := range positions(table, names) {
		if column := s.Set[i].Column; len(column) > 1 && k.resolve(column).Column != scan.Columns[position] {
			panic(errorAt(column, sqlerr.UndefinedColumn, "%q is not a column of the table being updated", column))
		}
		values[position] = b.columnValue(k, s.Set[i].Value, table.Columns[position])
	}
	input, columns := plan.Materialize(b.maker, k.node, values...)
	return &plan.Write{Unary: plan.Over(input), Table: table, RowID: scan.RowID, Values: columns}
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
	wanted := b.storedTable(target.Name)
	tables = slices.DeleteFunc(tables, func(t *ast.Table) bool {
		entry, err := b.catalog.Relation(t.Name)
		return err != nil || entry.Table != wanted || b.findCTE(t.Name) != nil
	})
	if bare := slices.IndexFunc(tables, func(t *ast.Table) bool { return t.Alias.Name.Text == "" }); bare >= 0 {
		return tables[bare]
	}
	switch len(tables) {
	case 0:
		return nil
	case 1:
		return tables[0]
	}
	panic(errorAt(target, sqlerr.DuplicateAlias, "table %q is in FROM more than once", target.Name).Hint("Name the one to change by its alias."))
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

const guessedCopyRows = 1e6

// CopyIn binds COPY FROM to a plan that reads a Stream, and returns the columns that the stream must have.
func CopyIn(catalog Catalog, s *ast.Copy) (query *plan.Query, columns []schema.Column, err error) {
	query, err = run(catalog, nil, func(b *binder) *plan.Query {
		table, stream := b.storedTable(s.Table), &plan.Stream{Leaf: plan.Leaf{Estimate: plan.Estimate{Rows: guessedCopyRows}}, Source: plan.CopyInput{}}
		targets, r := positions(table, s.Columns), relation{node: stream}
		for _, i := range targets {
			column := b.maker.New(table.Columns[i].Name, table.Columns[i].Type)
			columns, stream.Columns = append(columns, table.Columns[i]), append(stream.Columns, column)
			r.fields = append(r.fields, plan.Field{Column: column})
		}
		return b.finish(relation{node: b.write(table, r, targets, s)})
	})
	return query, columns, err
}
