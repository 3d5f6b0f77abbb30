package bind

import (
	"slices"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
)

func isRow(e ast.Expr) bool {
	_, ok := e.(*ast.Row)
	return ok
}

// row binds each item of a row, or else the one value that e is.
func (b *Binder) row(k *Block, e ast.Expr) []*expr.Expr {
	if row, ok := e.(*ast.Row); ok {
		CheckLength(len(row.Items), "a row", row)
		return expr.Map(b.exprs(k, row.Items), func(item *expr.Expr) *expr.Expr { return b.computedOnce(k, item) })
	}
	return []*expr.Expr{b.Expr(k, e)}
}

// rowOrSubquery is row for the other side of a comparison with one, where a subquery may have several columns.
func (b *Binder) rowOrSubquery(k *Block, e ast.Expr) []*expr.Expr {
	subquery, ok := e.(*ast.Subquery)
	if !ok {
		return b.row(k, e)
	}
	r := b.Query(subquery.Query, k)
	k.attachValue(r.Node)
	return r.refs()
}

func (r Relation) refs() []*expr.Expr {
	refs := make([]*expr.Expr, len(r.Fields))
	for i, f := range r.Fields {
		refs[i] = f.Column.Ref()
	}
	return refs
}

func checkRows(left, right []*expr.Expr, at ast.Node) {
	if len(left) != len(right) {
		panic(ast.ErrorAt(at, sqlerr.Syntax, "the two sides of this comparison have %d and %d columns", len(left), len(right)))
	}
}

// compareRows compares item by item, from the left.
func (b *Binder) compareRows(op string, left, right []*expr.Expr, at ast.Node) *expr.Expr {
	checkRows(left, right, at)
	terms := make([]*expr.Expr, len(left))
	for i := range terms {
		terms[i] = b.Compare(op, left[i], right[i], at)
	}
	switch op {
	case "=":
		return expr.And(terms...)
	case "<>":
		return expr.Or(terms...)
	}
	result := terms[len(terms)-1]
	for i := len(terms) - 2; i >= 0; i-- {
		result = expr.Or(b.Compare(op[:1], left[i], right[i], at), expr.And(b.Compare("=", left[i], right[i], at), result))
	}
	return result
}

// rowPredicate binds a predicate whose first operand is a row. For any other expression it returns nil.
func (b *Binder) rowPredicate(k *Block, e ast.Expr) *expr.Expr {
	switch e := e.(type) {
	case *ast.Binary:
		if _, ok := typing.Comparisons[e.Op]; ok && (isRow(e.Left) || isRow(e.Right)) {
			return b.compareRows(e.Op, b.rowOrSubquery(k, e.Left), b.rowOrSubquery(k, e.Right), e)
		}
	case *ast.Between:
		if isRow(e.Operand) {
			row := b.row(k, e.Operand)
			return negatedIf(e.Not, expr.And(b.compareRows(">=", row, b.row(k, e.Low), e), b.compareRows("<=", row, b.row(k, e.High), e)))
		}
	case *ast.In:
		if isRow(e.Operand) {
			row, matches := b.row(k, e.Operand), make([]*expr.Expr, len(e.List))
			for i, other := range e.List {
				matches[i] = b.compareRows("=", row, b.row(k, other), other)
			}
			return negatedIf(e.Not, expr.Or(matches...))
		}
	case *ast.Is:
		if isRow(e.Left) {
			return b.rowIs(k, e)
		}
	}
	return nil
}

// rowIs binds IS [NOT] DISTINCT FROM, and IS [NOT] NULL, which must hold for every item.
func (b *Binder) rowIs(k *Block, e *ast.Is) *expr.Expr {
	left, right := b.row(k, e.Left), b.row(k, e.Right)
	if len(right) == 1 && right[0].IsNullConst() {
		return expr.And(expr.Map(left, func(item *expr.Expr) *expr.Expr { return negatedIf(e.Distinct, expr.Predicate(expr.OpIsNull, item)) })...)
	}
	checkRows(left, right, e)
	for i := range left {
		left[i] = expr.Predicate(expr.OpSame, b.Comparable([]*expr.Expr{left[i], right[i]}, e)...)
	}
	return negatedIf(e.Distinct, expr.And(left...))
}

// CheckLength bounds a list whose items are compared with each other.
func CheckLength(n int, what string, at ast.Node) {
	if n > maxColumns {
		panic(ast.ErrorAt(at, sqlerr.TooManyColumns, "%s has at most %d items", what, maxColumns))
	}
}

// rowOrValue is Expr where the name of a table that no column has stands for the record of its columns.
func (b *Binder) rowOrValue(k *Block, e ast.Expr) *expr.Expr {
	ref, isName := e.(*ast.ColumnRef)
	for at := k; isName && at != nil && find(at.Columns, ref.Name) < 0; at = at.outer {
		if slices.ContainsFunc(at.Columns, func(v Visible) bool { return v.isIn(ref.Name) }) {
			return b.record(at.star(&ast.Star{Pos: ast.Pos(e.Offset()), Table: ref.Name}), e)
		}
	}
	return b.Expr(k, e)
}

func (b *Binder) record(columns []Visible, at ast.Node) *expr.Expr {
	values := list.Map(columns, func(v Visible) *expr.Expr { return b.ref(v.Column, at) })
	fields := list.Map(columns, func(v Visible) types.Field { return types.Field{Name: v.Name, Type: v.Column.Type} })
	record := typing.RetypedCall(b.Builtin("ROW", at, values...), types.RecordOf(fields...))
	if !columns[0].isOptional {
		return record
	}
	mark := slices.IndexFunc(columns, func(v Visible) bool { return v.marksRow })
	if mark < 0 {
		panic(sqlerr.Unsupported("the whole row of an outer join's optional side that has no NOT NULL column").At(at.Offset()))
	}
	return expr.When(expr.NotNull(values[mark]), record)
}
