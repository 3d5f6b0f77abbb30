package dml

import (
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// A merger binds MERGE to one join of source and target. Each joined row gets
// the number of the first clause that fits it, and that picks its new values.
type merger struct {
	*binder
	*ast.Merge
	joined         *bind.Block
	source, target []bind.Visible
	scan           *plan.Scan
	inSource       *expr.Column // NULL where the join found no source row
}

func (b *binder) merge(s *ast.Merge) bind.Relation {
	defer b.With(s.With, nil)()
	bind.CheckLength(len(s.Clauses), "MERGE", s)
	m := &merger{binder: b, Merge: s}
	m.join()
	clause := m.chooseClause()
	r := result{Write: m.write(clause), scan: m.scan, columns: slices.Concat(m.source, m.target), hasOld: true}
	if s.Returning.IsOutput {
		r.columns = append(r.columns, m.action(r.Write, clause))
	}
	return b.returning(r, s.Returning)
}

// action defines the column $action.
func (m *merger) action(write *plan.Write, clause *expr.Column) bind.Visible {
	t := m.TextType()
	t.Length, t.National = 10, true
	var args []*expr.Expr
	for i, c := range m.Clauses {
		word := [...]string{ast.DoInsert: "INSERT", ast.DoUpdate: "UPDATE", ast.DoDelete: "DELETE"}[c.Action]
		args = append(args, expr.Compare(keys.Equal, clause.Ref(), grouping.IntConst(i)), expr.Const(t, types.Value{Bytes: word}))
	}
	value := expr.New(expr.Head{Op: expr.OpCase, Type: t}, append(args, expr.Const(t, types.Null))...)
	d := plan.Definition{Column: m.Maker.New("$action", t), Value: value}
	write.Input = plan.Define(write.Input, d)
	return bind.Visible{Field: plan.Field{Name: "$action", Column: d.Column}}
}

// write gives each row the values of its clause.
func (m *merger) write(clause *expr.Column) *plan.Write {
	b, s := m.binder, m.Merge
	write := &plan.Write{Table: m.scan.Table, RowID: m.scan.RowID, Merges: true}
	var conditions, deletes []*expr.Expr
	var rows [][]*expr.Expr
	for i, c := range s.Clauses {
		chosen := expr.Compare(keys.Equal, clause.Ref(), grouping.IntConst(i))
		leave := m.joined.OnlyIf(chosen)
		switch c.Action {
		case ast.DoDelete:
			b.Target.Authorize(schema.Delete, m.scan)
			deletes = append(deletes, chosen)
		case ast.DoUpdate:
			write.Once = write.Once || c.Match == ast.Matched
			conditions, rows = append(conditions, chosen), append(rows, b.updated(m.scope(c), m.scan, c.Set))
		case ast.DoInsert:
			b.Target.Authorize(schema.Insert, m.scan)
			conditions, rows = append(conditions, chosen), append(rows, m.inserted(c))
		}
		leave()
	}
	write.Input = m.joined.Node
	if rows == nil {
		return write
	}
	values := make([]*expr.Expr, len(m.scan.Columns))
	for i, column := range m.scan.Table.Columns {
		var args []*expr.Expr
		for j, row := range rows {
			args = append(args, conditions[j], b.Coerce(row[i], column.Type, s))
		}
		// The last needs no condition, unless it could fail on a row that is only being deleted.
		if last := len(args) - 1; deletes == nil || !args[last].MayFail() {
			args = slices.Delete(args, last-1, last)
		} else {
			args = append(args, expr.Const(column.Type, types.Null))
		}
		values[i] = args[0]
		if len(args) > 1 {
			values[i] = expr.New(expr.Head{Op: expr.OpCase, Type: column.Type}, args...)
		}
	}
	write.Input, write.Values = plan.Materialize(b.Maker, write.Input, values...)
	if deletes == nil && !m.has(ast.SourceOnly) {
		write.Assigned = changedBy(m.scan, rows...)
	}
	if deletes != nil {
		write.DeleteOnly = b.Maker.New("deleted", types.Bit)
		write.Input = plan.Define(write.Input, plan.Definition{Column: write.DeleteOnly, Value: expr.Or(deletes...)})
	}
	return Checked(b.Binder, write, write.Table.Checks, write.Values, s)
}

func (m *merger) has(match ast.Match) bool {
	return slices.ContainsFunc(m.Clauses, func(c ast.MergeClause) bool { return c.Match == match })
}

// join keeps the unmatched rows of a side only if some clause is for them.
func (m *merger) join() {
	m.Binder.Target.Table = m.Target
	target, source := m.From(m.Target, nil), m.From(m.Source, nil)
	bind.CheckAliases(target.Columns, source.Columns, m.Source)
	var named []ast.Ident
	for _, c := range m.Clauses {
		named = slices.Concat(named, assigned(c.Set), c.Columns)
	}
	m.scan, m.source, m.target = m.Binder.Target.ScanOf(named), source.Columns, target.Columns
	j := &plan.Join{Left: source.Node, Right: target.Node}
	if j.Right != plan.Node(m.scan) { // an outer join in a view may have left the table out
		j.Right = plan.Where(j.Right, expr.NotNull(m.scan.RowID.Ref()))
	}
	if m.has(ast.TargetOnly) {
		m.inSource = m.Maker.New("in source", types.Bit)
		j.Kind, j.Left, j.Right = plan.Left, j.Right, plan.Define(j.Left, plan.Definition{Column: m.inSource, Value: expr.True})
	}
	if m.has(ast.SourceOnly) && m.has(ast.TargetOnly) {
		j.Kind = plan.Full
	} else if m.has(ast.SourceOnly) {
		j.Kind = plan.Left
	}
	m.joined = &bind.Block{Node: j, Columns: slices.Concat(m.target, m.source), Clause: "a join condition"}
	m.JoinOn(m.joined, j, m.On)
}

// scope shows a clause only the sides that its rows have.
func (m *merger) scope(c ast.MergeClause) *bind.Block {
	m.joined.Clause = "MERGE"
	m.joined.Columns = [...][]bind.Visible{slices.Concat(m.target, m.source), m.source, m.target}[c.Match]
	return m.joined
}

// chooseClause defines the number of each row's clause, and drops the rows that none acts on.
func (m *merger) chooseClause() *expr.Column {
	inTarget, inSource := expr.NotNull(m.scan.RowID.Ref()), expr.True
	if m.inSource != nil {
		inSource = expr.NotNull(m.inSource.Ref())
	}
	defer m.joined.RestoreSkips(nil)
	none := expr.Const(types.Int, types.Null)
	var args []*expr.Expr
	for i, c := range m.Clauses {
		fits := [...]*expr.Expr{expr.And(inTarget, inSource), expr.Not(inTarget), expr.Not(inSource)}[c.Match]
		if c.Condition != nil {
			leave := m.joined.OnlyIf(fits)
			fits = expr.And(fits, m.Predicate(m.scope(c), c.Condition))
			leave()
		}
		m.joined.Unless(fits)
		if c.Action == ast.DoNothing {
			args = append(args, fits, none)
		} else {
			args = append(args, fits, grouping.IntConst(i))
		}
	}
	clause := plan.Definition{Column: m.Maker.New("clause", types.Int)}
	clause.Value = expr.New(expr.Head{Op: expr.OpCase, Type: types.Int}, append(args, none)...)
	m.joined.Node = plan.Where(plan.Define(m.joined.Node, clause), expr.NotNull(clause.Column.Ref()))
	return clause.Column
}

// inserted returns the value of each column of the table for a row that a clause inserts.
func (m *merger) inserted(c ast.MergeClause) []*expr.Expr {
	var targets []int
	if c.Values != nil {
		all := m.Binder.Target.Positions(m.scan, m.Binder.Target.OrAll(c.Columns))
		targets = m.insertable(m.scan.Table, all, given{names: c.Columns, count: len(c.Values), rows: [][]ast.Expr{c.Values}, at: c})
	}
	values := make([]*expr.Expr, len(m.scan.Columns))
	for i, column := range m.scan.Table.Columns {
		if place := slices.Index(targets, i); place >= 0 {
			value := m.columnValue(m.scope(c), c.Values[place], column)
			values[i] = m.Masked(m.joined.Node, value)
		} else {
			values[i] = m.DefaultOf(column, c)
		}
	}
	return values
}
