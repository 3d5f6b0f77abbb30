package bind

import (
	"slices"
	"strings"

	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function/textfn"
	"mppd/internal/sql/plan"
)

func (b *Binder) like(k *Block, e *ast.Like) *expr.Expr {
	operand := b.Expr(k, e.Operand)
	if e.Quantifier == "" {
		return b.matches(k, e, operand, b.Expr(k, e.Pattern))
	}
	all := e.Quantifier == "ALL"
	if array, ok := e.Pattern.(*ast.Array); ok && array.Query == nil {
		return expr.Let(operand, func(operand *expr.Expr) *expr.Expr {
			tests := expr.Map(b.exprs(k, array.Elements), func(pattern *expr.Expr) *expr.Expr { return b.matches(k, e, operand, pattern) })
			if all {
				return expr.And(tests...)
			}
			return expr.Or(tests...)
		})
	}
	operand = b.computedOnce(k, operand)
	patterns, pattern := b.patterns(k, e.Pattern)
	return negatedIf(all, b.mark(k, patterns, negatedIf(all, b.matches(k, e, operand, pattern))))
}

// patterns returns the rows of the subquery or array after LIKE ANY or ALL.
func (b *Binder) patterns(k *Block, e ast.Expr) (rows plan.Node, pattern *expr.Expr) {
	if subquery, ok := e.(*ast.Subquery); ok {
		return b.oneColumn(k, subquery.Query)
	}
	array := b.Expr(k, e)
	if !array.Type.IsArray() {
		array = b.Coerce(array, types.ArrayOf(b.TextType()), e)
	}
	return b.elements(array, e)
}

// matches binds the test of e for one pattern.
func (b *Binder) matches(k *Block, e *ast.Like, operand, pattern *expr.Expr) *expr.Expr {
	args := []*expr.Expr{operand, pattern}
	if e.Escape != nil {
		args = append(args, b.Expr(k, e.Escape))
	}
	for i, arg := range args {
		if !arg.Type.IsText() || arg.Type.IsJSON() {
			args[i] = b.Coerce(arg, b.TextType(), e)
		}
	}
	caseless := collate.Default
	if b.Dialect.Has(dialect.PostgresLike) && args[0].Type.Collation.Unpadded() == collate.C {
		args[0], caseless = typing.WithPadding(args[0]), collate.Caseless
		args[1] = b.PostgresText(args[1])
	}
	if e.IgnoreCase {
		args[0] = typing.WithCollation(args[0], caseless)
	}
	if e.IgnoreCase || b.Dialect.Has(dialect.PostgresLike) {
		if pattern := args[1]; pattern.Op != expr.OpConst || e.Escape != nil || strings.ContainsAny(pattern.Value.Bytes, `[\`) {
			head := expr.Head{Op: expr.OpCall, Type: pattern.Type.Unlimited(), Function: textfn.LikePattern}
			args[1] = expr.New(head, slices.Clone(args[1:])...)
		}
	} else if args[0].Type.Domain == types.DomainName { // drivers send names as patterns, and know of no classes
		text := func(s string) *expr.Expr { return expr.Const(b.TextType(), types.Value{Bytes: s}) }
		args[1] = b.Builtin("REPLACE", e, args[1], text("["), text("[[]"))
	}
	head := expr.Head{Op: expr.OpLike, Type: types.Bit}
	if b.Dialect.Has(dialect.TSQLLike) && !e.IgnoreCase {
		head.BlanksCount = args[0].Type.National || args[1].Type.National
		if e.Escape == nil {
			args = append(args, expr.Const(b.TextType(), types.Value{}))
		}
	}
	return negatedIf(e.Not, expr.New(head, b.Comparable(args, e)...))
}
