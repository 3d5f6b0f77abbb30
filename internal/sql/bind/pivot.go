package bind

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// pivot groups by each column that it does not name, with a filtered aggregate for each value.
func (b *Binder) pivot(s *ast.Pivot, outer *Block) Relation {
	k, f := b.From(s.Source, outer), function.LookupAggregate(s.Aggregate.Last().Text)
	if f == nil || s.Aggregate.Over != nil || s.Aggregate.Filter != nil {
		panic(ast.ErrorAt(s.Aggregate, sqlerr.WrongObjectType, "PIVOT needs a plain aggregate"))
	}
	k.Clause = "PIVOT"
	named := expr.Uses(b.exprs(k, s.Aggregate.Args)...).With(k.Resolve(s.For).Column)
	var items []item
	g := grouping.Sets{Sets: [][]int{nil}}
	for _, f := range k.fieldsWithout(named, s.Values) {
		items, g.Keys = append(items, item{f, f.Column.Ref()}), append(g.Keys, f.Column.Ref())
	}
	k.Clause = ""
	for _, value := range s.Values {
		call, text := *s.Aggregate, &ast.Literal{Pos: value.Pos, Kind: ast.StringLiteral, Text: value.Text}
		call.Filter = &ast.Binary{Pos: value.Pos, Op: "=", Left: &ast.ColumnRef{Name: s.For}, Right: text}
		items = append(items, item{plan.Field{Name: value.Text}, b.aggregate(k, &call, f)})
	}
	b.group(k, g, items, nil)
	return b.project(k.Node, items)
}

// fieldsWithout returns the fields that PIVOT or UNPIVOT passes on, and checks that those it adds have new names.
func (k *Block) fieldsWithout(used expr.Set, added []ast.Ident) (fields []plan.Field) {
	var names []string
	for _, v := range k.Columns {
		if !v.merged && !used.Has(v.Column) {
			fields, names = append(fields, v.Field), append(names, v.Name)
		}
	}
	for _, name := range added {
		if slices.ContainsFunc(names, func(other string) bool { return collate.SameName(other, name.Text) }) {
			panic(ast.ErrorAt(name, sqlerr.DuplicateColumn, "there is already a column %q", name.Text))
		}
		if names = append(names, name.Text); len(names) > maxColumns {
			panic(ast.ErrorAt(name, sqlerr.TooManyColumns, "a result has at most %d columns", maxColumns))
		}
	}
	return fields
}

// unpivot gives a row for each of the columns that it names, unless that is NULL.
func (b *Binder) unpivot(s *ast.Unpivot, outer *Block) Relation {
	k, nameType := b.From(s.Source, outer), b.TextType()
	nameType.Length, nameType.National = types.MaxName, true
	var names, values []*expr.Expr
	for i, name := range s.Columns {
		if slices.ContainsFunc(s.Columns[:i], func(other ast.Ident) bool { return collate.SameName(other.Text, name.Text) }) {
			panic(ast.ErrorAt(name, sqlerr.DuplicateColumn, "column %q is listed twice", name.Text))
		}
		v := k.Resolve(ast.Name{name})
		names, values = append(names, expr.Const(nameType, types.Value{Bytes: v.Name})), append(values, v.Column.Ref())
	}
	fields := k.fieldsWithout(expr.Uses(values...), []ast.Ident{s.Value, s.For})
	value, name := b.Maker.New(s.Value.Text, b.Unify(values, s)), b.Maker.New(s.For.Text, nameType)
	unfold := &plan.Expand{Unary: plan.Over(k.Node), Columns: []*expr.Column{value, name}}
	for i := range values {
		unfold.Tuples = append(unfold.Tuples, []*expr.Expr{values[i], names[i]})
	}
	fields = append(fields, plan.Field{Name: value.Name, Column: value}, plan.Field{Name: name.Name, Column: name})
	return Relation{plan.Where(unfold, expr.NotNull(value.Ref())), fields}
}

// sampled draws a lot for each row of a table, and keeps those below a percentage, or the lowest few.
func (b *Binder) sampled(node plan.Node, s *ast.Sample) plan.Node {
	scan, ok := node.(*plan.Scan)
	if !ok || scan.Files != nil {
		panic(ast.ErrorAt(s, sqlerr.WrongObjectType, "TABLESAMPLE needs a stored table"))
	}
	if scan.RowID == nil {
		scan.RowID = b.Maker.New("row id", types.BigInt)
	}
	float := func(f *function.Overload, args ...*expr.Expr) *expr.Expr {
		return expr.New(expr.Head{Op: expr.OpCall, Type: types.Float, Function: f}, args...)
	}
	args, size := []*expr.Expr{scan.RowID.Ref()}, b.constant(s.Size, "TABLESAMPLE")
	if s.Seed != nil {
		args = append(args, b.Coerce(b.constant(s.Seed, "TABLESAMPLE"), types.BigInt, s.Seed))
	}
	lot := float(function.Lot, args...)
	if !s.Rows {
		return plan.Where(scan, b.Compare("<", lot, float(function.Percentage, b.Coerce(size, types.Float, s.Size)), s))
	}
	input, columns := plan.Materialize(b.Maker, scan, lot)
	return &plan.Sort{Unary: plan.Over(input), Keys: []plan.SortKey{{Column: columns[0]}}, Count: b.Coerce(size, types.BigInt, s.Size)}
}
