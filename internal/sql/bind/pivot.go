package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// pivot groups by each column that it does not name, with a filtered aggregate for each value.
func (b *binder) pivot(s *ast.Pivot, outer *block) relation {
	k, f := b.from(s.Source, outer), function.LookupAggregate(s.Aggregate.Last().Text)
	if f == nil || s.Aggregate.Over != nil || s.Aggregate.Filter != nil {
		panic(errorAt(s.Aggregate, sqlerr.WrongObjectType, "PIVOT needs a plain aggregate"))
	}
	k.clause = "PIVOT"
	named := expr.Uses(b.exprs(k, s.Aggregate.Args)...).With(k.resolve(s.For).Column)
	var items []item
	g := grouping{sets: [][]int{nil}}
	for _, f := range k.fieldsWithout(named, s.Values) {
		items, g.keys = append(items, item{f, f.Column.Ref()}), append(g.keys, f.Column.Ref())
	}
	k.clause = ""
	for _, value := range s.Values {
		call, text := *s.Aggregate, &ast.Literal{Pos: value.Pos, Kind: ast.StringLiteral, Text: value.Text}
		call.Filter = &ast.Binary{Pos: value.Pos, Op: "=", Left: &ast.ColumnRef{Name: s.For}, Right: text}
		items = append(items, item{plan.Field{Name: value.Text}, b.aggregate(k, &call, f)})
	}
	b.group(k, g, items, nil)
	return b.project(k.node, items)
}

// fieldsWithout returns the fields that PIVOT or UNPIVOT passes on, and checks that those it adds have new names.
func (k *block) fieldsWithout(used expr.Set, added []ast.Ident) (fields []plan.Field) {
	var names []string
	for _, v := range k.columns {
		if !v.merged && !used.Has(v.Column) {
			fields, names = append(fields, v.Field), append(names, v.Name)
		}
	}
	for _, name := range added {
		if slices.ContainsFunc(names, func(other string) bool { return collate.SameName(other, name.Text) }) {
			panic(errorAt(name, sqlerr.DuplicateColumn, "there is already a column %q", name.Text))
		}
		if names = append(names, name.Text); len(names) > maxColumns {
			panic(errorAt(name, sqlerr.TooManyColumns, "a result has at most %d columns", maxColumns))
		}
	}
	return fields
}

// unpivot gives a row for each of the columns that it names, unless that is NULL.
func (b *binder) unpivot(s *ast.Unpivot, outer *block) relation {
	const longestName = 128
	k, nameType := b.from(s.Source, outer), b.text()
	nameType.Length, nameType.National = longestName, true
	var names, values []*expr.Expr
	for i, name := range s.Columns {
		if slices.ContainsFunc(s.Columns[:i], func(other ast.Ident) bool { return collate.SameName(other.Text, name.Text) }) {
			panic(errorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		v := k.resolve(ast.Name{name})
		names, values = append(names, expr.Const(nameType, types.Value{Bytes: v.Name})), append(values, v.Column.Ref())
	}
	fields := k.fieldsWithout(expr.Uses(values...), []ast.Ident{s.Value, s.For})
	value, name := b.maker.New(s.Value.Text, b.unify(values, s)), b.maker.New(s.For.Text, nameType)
	unfold := &plan.Unfold{Unary: plan.Over(k.node), Columns: []*expr.Column{value, name}}
	for i := range values {
		unfold.Tuples = append(unfold.Tuples, []*expr.Expr{values[i], names[i]})
	}
	fields = append(fields, plan.Field{Name: value.Name, Column: value}, plan.Field{Name: name.Name, Column: name})
	return relation{plan.Where(unfold, expr.NotNull(value.Ref())), fields}
}

// sampled draws a lot for each row of a table, and keeps those below a percentage, or the lowest few.
func (b *binder) sampled(node plan.Node, s *ast.Sample) plan.Node {
	scan, ok := node.(*plan.Scan)
	if !ok {
		panic(errorAt(s, sqlerr.WrongObjectType, "TABLESAMPLE needs a stored table"))
	}
	if scan.RowID == nil {
		scan.RowID = b.maker.New("row id", types.BigInt)
	}
	float := func(f *function.Overload, args ...*expr.Expr) *expr.Expr {
		return expr.New(expr.Head{Op: expr.OpCall, Type: types.Float, Function: f}, args...)
	}
	args, size := []*expr.Expr{scan.RowID.Ref()}, b.constant(s.Size, "TABLESAMPLE")
	if s.Seed != nil {
		args = append(args, b.coerce(b.constant(s.Seed, "TABLESAMPLE"), types.BigInt, s.Seed))
	}
	lot := float(function.Lot, args...)
	if !s.Rows {
		return plan.Where(scan, b.compare("<", lot, float(function.Percentage, b.coerce(size, types.Float, s.Size)), s))
	}
	input, columns := plan.Materialize(b.maker, scan, lot)
	return &plan.Sort{Unary: plan.Over(input), Keys: []plan.SortKey{{Column: columns[0]}}, Count: b.coerce(size, types.BigInt, s.Size)}
}
