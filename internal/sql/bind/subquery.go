package bind

import (
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

func (b *binder) oneColumn(k *block, q *ast.Query) (plan.Node, *expr.Expr) {
	r := b.query(q, k)
	if len(r.fields) != 1 {
		panic(errorAt(q, sqlerr.Syntax, "this subquery must have one column, not %d", len(r.fields)))
	}
	return r.node, r.fields[0].Column.Ref()
}

func (b *binder) scalarSubquery(k *block, e *ast.Subquery) *expr.Expr {
	node, value := b.oneColumn(k, e.Query)
	kind := plan.Single
	if plan.IsOneRow(node) {
		kind = plan.Inner
	} else if plan.IsAtMostOneRow(node) {
		kind = plan.Left
	}
	k.attach(&plan.Join{Kind: kind, Right: node, Lateral: true})
	return value
}

func (b *binder) exists(k *block, e *ast.Exists) *expr.Expr {
	q := *e.Query
	if s, ok := q.Body.(*ast.Select); ok && len(s.Items) == 1 && q.OrderBy == nil {
		if star, ok := s.Items[0].Expr.(*ast.Star); ok { // here * means no column at all, even with GROUP BY
			body := *s
			body.Items, q.Body = []ast.SelectItem{{Expr: &ast.Literal{Pos: star.Pos}}}, &body
		}
	}
	return b.mark(k, b.query(&q, k).node, expr.True)
}

// quantified binds ANY, and ALL as "not any that fails".
func (b *binder) quantified(k *block, e *ast.Quantified) *expr.Expr {
	operand := b.expr(k, e.Operand)
	node, value := b.oneColumn(k, e.Query)
	test := b.compare(e.Op, operand, value, e)
	if e.All {
		test = expr.Compare(test.Comparison.Negated(), test.Args[0], test.Args[1])
	}
	return negatedIf(e.All, b.mark(k, node, test))
}

func (b *binder) mark(k *block, subquery plan.Node, test *expr.Expr) *expr.Expr {
	mark := b.maker.New("matched", types.Bit)
	k.attach(&plan.Join{Kind: plan.Mark, Right: subquery, Lateral: true, Mark: mark, Test: test})
	return mark.Ref()
}
