package step

import (
	"mppd/internal/data/marshal"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
)

// exprParts is what an expression is made from.
type exprParts struct {
	Head expr.Head
	Args []*expr.Expr
}

// Teach lets a codec carry steps. Functions cross by name and overload.
func Teach(c *marshal.Codec) {
	marshal.Register[*Receive](c)
	marshal.Register[*plan.Scan](c)
	marshal.Register[*plan.Values](c)
	marshal.Register[*plan.Stream](c)
	marshal.Register[*plan.Filter](c)
	marshal.Register[*plan.Compute](c)
	marshal.Register[*plan.TableFunction](c)
	marshal.Register[*plan.Expand](c)
	marshal.Register[*plan.Union](c)
	marshal.Register[*plan.Join](c)
	marshal.Register[*plan.Aggregate](c)
	marshal.Register[*plan.Sort](c)
	marshal.Register[*plan.Window](c)
	marshal.Register[*plan.Recursion](c)
	marshal.Register[*plan.WorkTable](c)
	marshal.Register[*plan.Write](c)

	marshal.Register[plan.CopyInput](c)
	marshal.Register[plan.SystemView](c)

	marshal.Substitute(c, types.Type.Spec, func(s types.Spec) (types.Type, error) { return s.Type(), nil })
	marshal.Substitute(c, (*function.Overload).Ref, function.ScalarRef.Resolve)
	marshal.Substitute(c, (*function.Aggregate).Ref, function.AggregateRef.Resolve)
	marshal.Substitute(c, (*function.Table).Ref, function.TableRef.Resolve)
	marshal.Substitute(c, func(e *expr.Expr) exprParts { return exprParts{e.Head, e.Args} }, exprParts.join)
}

func (p exprParts) join() (_ *expr.Expr, err error) {
	defer sqlerr.Recover(&err)
	return expr.New(p.Head, p.Args...), nil
}
