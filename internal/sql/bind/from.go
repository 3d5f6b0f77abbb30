package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/sugar"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// From binds a FROM clause, which may be nil, to a new block.
func (b *Binder) From(source ast.Source, outer *Block) *Block {
	k := &Block{outer: outer, Node: plan.OneRow()}
	b.Catalog.Checkpoint()
	b.sources++
	if b.sources > maxSources && source != nil {
		panic(ast.ErrorAt(source, sqlerr.TooComplex, "the statement reads more than %d tables and subqueries", maxSources))
	}
	switch s := source.(type) {
	case *ast.Table:
		if sequence := b.sequenceIn(s); sequence != nil {
			return b.From(sugar.SequenceRow(sequence, s), outer)
		}
		b.source(k, s)
	case *ast.Pivot:
		r := b.pivot(s, outer)
		k.Node, k.Columns = r.Node, Show(r.Fields, "", "", s.Alias)
	case *ast.Unpivot:
		r := b.unpivot(s, outer)
		k.Node, k.Columns = r.Node, Show(r.Fields, "", "", s.Alias)
	case *ast.Derived:
		r := b.Query(s.Query, outer)
		k.Node, k.Columns = r.Node, Show(r.Fields, "", "", s.Alias)
	case *ast.OpenRowset:
		b.openRowset(k, s)
	case *ast.TableCall:
		if b.isTableFunction(s.Name) {
			b.tableFunction(k, s)
		} else {
			b.tableCall(k, s)
		}
	case *ast.Join:
		b.join(k, s)
	}
	return k
}

// sequenceIn returns the sequence that a FROM clause reads as a table, or nil.
func (b *Binder) sequenceIn(t *ast.Table) *schema.Sequence {
	if entry, _ := b.Catalog.Find(t.Name); entry != nil && entry.Sequence == nil || b.FindCTE(t.Name) != nil {
		return nil
	}
	sequence := b.Catalog.Sequence(t.Name)
	if sequence != nil && t == b.Target.Table {
		panic(ast.ErrorAt(t, sqlerr.WrongObjectType, "%q is a sequence, not a table", t.Name))
	}
	return sequence
}

func (b *Binder) table(t *ast.Table) (r Relation, schema string) {
	if c := b.FindCTE(t.Name); c != nil {
		return b.readCTE(c), ""
	}
	entry, err := b.Catalog.Relation(t.Name)
	ast.Must(t, err)
	if entry.Routine != nil {
		panic(ast.ErrorAt(t, sqlerr.WrongObjectType, "%q is a procedure or function, not a table", t.Name))
	}
	if entry.View != nil {
		return b.View(entry.View, t), entry.View.Schema
	}
	r, scan := b.Scan(entry.Table)
	if entry.Table.System {
		r.Node = &plan.Stream{Source: plan.SystemView{Table: entry.Table}, Columns: scan.Columns}
	} else if entry.Table.External != nil {
		scan.Files = b.TableFiles(entry.Table, t)
	}
	return r, entry.Table.Schema
}

// Scan returns all the rows and columns of a table, with no check of permissions.
func (b *Binder) Scan(table *schema.Table) (Relation, *plan.Scan) {
	scan := &plan.Scan{Table: table}
	r := Relation{Node: scan}
	for i, c := range table.Columns {
		if c.Type.IsText() && !c.Type.IsJSON() {
			c.Type.Strength = types.Implicit
			if c.Type.Collation == b.Collation && b.Dialect.Has(dialect.OwnCollationWins) {
				c.Type.Strength = types.Inherited
			}
		}
		column := b.Maker.New(c.Name, c.Type)
		scan.Columns = append(scan.Columns, column)
		r.Fields = append(r.Fields, plan.Field{
			Name: c.Name, Column: column, NotNull: c.NotNull, Hidden: c.Hidden, Table: table.ID, Position: i, Identity: c.Identity != nil,
		})
	}
	return r, scan
}

// View binds the text of a view.
func (b *Binder) View(view *schema.View, use ast.Node) Relation {
	switch {
	case slices.Contains(b.Views, view.ID):
		panic(ast.ErrorAt(use, sqlerr.InvalidDefinition, "view %q is defined in terms of itself", view.Name))
	case len(b.Views) == maxViews:
		panic(ast.ErrorAt(use, sqlerr.TooComplex, "views are nested more than %d deep", maxViews))
	}
	defer func(ctes *cte, views []schema.ID, catalog Catalog) { b.ctes, b.Views, b.Catalog = ctes, views, catalog }(b.ctes, b.Views, b.Catalog)
	b.ctes, b.Views, b.Catalog = nil, append(b.Views, view.ID), b.Catalog.Within(view.Object, view.Dialect)
	return stored(use, "view "+view.QualifiedName(), func() Relation {
		defer b.InDialect(view.Dialect)()
		query, err := parser.Query(view.Text, view.Dialect)
		ast.Must(use, err)
		r, names := b.Query(query, nil), make([]ast.Ident, len(view.Columns))
		for i, name := range view.Columns {
			names[i].Text = name
		}
		return Relation{r.Node, renamed(r.Fields, names)}
	})
}

func (b *Binder) join(k *Block, s *ast.Join) {
	left, context := b.From(s.Left, k.outer), k.outer
	_, isCall := s.Right.(*ast.TableCall)
	lateral := (s.Lateral || isCall) && s.Kind <= ast.LeftJoin
	if lateral {
		left.Clause, context = "FROM", left
	}
	right := b.From(s.Right, context)
	CheckAliases(left.Columns, right.Columns, s.Right)
	if s.Kind == ast.LeftJoin || s.Kind == ast.FullJoin {
		makeNullable(right.Columns)
	}
	if s.Kind == ast.RightJoin || s.Kind == ast.FullJoin {
		makeNullable(left.Columns)
	}
	j := &plan.Join{Left: left.Node, Right: right.Node, Lateral: lateral}
	j.PerRow = lateral && s.Lateral && (isCall || readsNoTable(right.Node))
	j.Kind = [...]plan.JoinKind{plan.Inner, plan.Left, plan.Left, plan.Full}[s.Kind]
	if s.Kind == ast.RightJoin {
		j.Left, j.Right = j.Right, j.Left
	}
	k.Node, k.Columns, k.Clause = j, append(left.Columns, right.Columns...), "a join condition"
	switch {
	case s.On != nil:
		b.JoinOn(k, j, s.On)
	case s.Natural || s.Using != nil:
		b.joinUsing(k, j, s, len(left.Columns))
	}
}

func readsNoTable(root plan.Node) bool {
	for n := range plan.All(root) {
		if _, isValues := n.(*plan.Values); !isValues && len(n.Inputs()) == 0 {
			return false
		}
	}
	return true
}

// CheckAliases fails if the two sides of a join have a table of the same name.
func CheckAliases(left, right []Visible, at ast.Node) {
	for i, r := range right {
		if r.table == "" || i > 0 && right[i-1].table == r.table {
			continue
		}
		if slices.ContainsFunc(left, func(l Visible) bool {
			return collate.SameName(l.table, r.table) && (l.schema == r.schema || l.schema == "" || r.schema == "")
		}) {
			panic(ast.ErrorAt(at, sqlerr.DuplicateAlias, "table name %q is used twice in one FROM clause", r.table).Hint("Give one of them an alias."))
		}
	}
}

func makeNullable(columns []Visible) {
	for i := range columns {
		v := &columns[i]
		v.marksRow, v.isOptional, v.NotNull = v.marksRow || v.NotNull, true, false
	}
}

// JoinOn binds the condition of a join.
func (b *Binder) JoinOn(k *Block, j *plan.Join, on ast.Expr) {
	k.deferring = j.Kind != plan.Inner
	conditions := b.Predicate(k, on).Split(expr.OpAnd)
	if k.Node != plan.Node(j) { // subqueries have been attached above
		k.Node = plan.Where(k.Node, conditions...)
		return
	}
	for _, subquery := range k.deferred {
		unguarded := *subquery
		unguarded.Guard = nil
		if needsBothSides(subquery, j) && !needsBothSides(&unguarded, j) {
			subquery.Guard = nil // it is not worth a cross product
		}
		usesLeft, usesRight := needs(subquery, j.Left.Output()), needs(subquery, j.Right.Output())
		switch {
		case usesLeft && !usesRight:
			subquery.Left, j.Left = j.Left, subquery
		case usesLeft && j.Kind == plan.Full:
			panic(sqlerr.Unsupported("a subquery on both sides of a FULL JOIN").At(on.Offset()))
		default:
			subquery.Left, j.Right, j.Lateral = j.Right, subquery, j.Lateral || usesLeft
		}
	}
	j.On, k.deferring, k.deferred = conditions, false, nil
}

func needsBothSides(subquery, j *plan.Join) bool {
	return needs(subquery, j.Left.Output()) && needs(subquery, j.Right.Output())
}

// needs reports whether a subquery that is not yet attached uses some of columns.
func needs(subquery *plan.Join, columns expr.Set) bool {
	return plan.ExprColumns(subquery).Overlaps(columns) || len(plan.Mentioned(subquery.Right, columns)) > 0
}

// joinUsing binds USING or NATURAL. The block's columns are the left side's up to split.
func (b *Binder) joinUsing(k *Block, j *plan.Join, s *ast.Join, split int) {
	left, right, names := &Block{Columns: k.Columns[:split]}, &Block{Columns: k.Columns[split:]}, s.Using
	for _, v := range left.Columns {
		if name := (ast.Ident{Pos: s.Pos, Text: v.Name}); s.Natural && !v.merged && !v.Hidden && find(right.Columns, ast.Name{name}) >= 0 {
			names = append(names, name)
		}
	}
	var shared []Visible
	for _, name := range names {
		l, r := left.Resolve(ast.Name{name}), right.Resolve(ast.Name{name})
		l.merged, r.merged = true, true
		j.On = append(j.On, b.Compare("=", l.Column.Ref(), r.Column.Ref(), name))
		field := l.Field
		switch s.Kind {
		case ast.RightJoin:
			field = r.Field
		case ast.FullJoin:
			either := b.Coalesce([]*expr.Expr{l.Column.Ref(), r.Column.Ref()}, name)
			field = plan.Field{Name: l.Name, Column: b.Maker.New(l.Name, either.Type)}
			k.Node = plan.Define(k.Node, plan.Definition{Column: field.Column, Value: either})
		}
		shared = append(shared, Visible{Field: field})
	}
	k.Columns = append(shared, k.Columns...)
}
