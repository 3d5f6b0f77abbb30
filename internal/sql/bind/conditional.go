package bind

import (
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
)

// CASE and its like evaluate only the branch that is taken. A subquery in a branch is joined
// to every row beforehand, so its join gets a guard that says which rows will use it.

// Unless notes that what is bound next is not evaluated where a condition is true. The caller restores k.skips.
func (k *Block) Unless(condition *expr.Expr) { k.skips = append(k.skips, condition) }

// RestoreSkips forgets the conditions noted since k.skips had the given value.
func (k *Block) RestoreSkips(skips []*expr.Expr) { k.skips = skips }

// OnlyIf notes that what is bound next is evaluated only where a condition is true, until leave is called.
func (k *Block) OnlyIf(condition *expr.Expr) (leave func()) {
	before := k.skips
	k.Unless(expr.Not(expr.Predicate(expr.OpSame, condition, expr.True)))
	return func() { k.skips = before }
}

// guard returns the condition under which the expression being bound is evaluated, or nil for always.
func (k *Block) guard() *expr.Expr {
	const largest = 10_000 // past this size a guard says less, so that a long CASE of subqueries stays cheap to plan
	var args []*expr.Expr
	size := 0
	for _, skip := range k.skips {
		size += skip.Size()
		// The guard could not repeat a volatile value, and is computed before set-returning functions are.
		if size > largest || skip.IsVolatile() || expr.SetOf(k.sets.columns...).UsedBy(skip) {
			break
		}
		if skip != expr.False {
			args = append(args, skip, expr.False)
		}
	}
	if args == nil {
		return nil
	}
	return expr.Predicate(expr.OpCase, append(args, expr.True)...)
}

// branch binds the result for a condition, and notes that later branches are skipped where it holds.
func (b *Binder) branch(k *Block, condition *expr.Expr, result ast.Expr) *expr.Expr {
	leave := k.OnlyIf(condition)
	value := b.Expr(k, result)
	leave()
	k.Unless(condition)
	return value
}

func (b *Binder) caseExpr(k *Block, e *ast.Case) *expr.Expr {
	if e.Operand == nil {
		return b.branches(k, e, func(when ast.Expr) *expr.Expr { return b.Predicate(k, when) })
	}
	return expr.Let(b.Expr(k, e.Operand), func(operand *expr.Expr) *expr.Expr {
		return b.branches(k, e, func(when ast.Expr) *expr.Expr { return b.Compare("=", operand, b.Expr(k, when), when) })
	})
}

func (b *Binder) branches(k *Block, e *ast.Case, bindCondition func(ast.Expr) *expr.Expr) *expr.Expr {
	defer k.RestoreSkips(k.skips)
	k.Unless(expr.False) // so that even the first condition counts as a branch
	var conditions, results []*expr.Expr
	for _, when := range e.Whens {
		condition := bindCondition(when.Condition)
		conditions, results = append(conditions, condition), append(results, b.branch(k, condition, when.Result))
	}
	otherwise := expr.Const(types.Unknown, types.Null)
	if e.Else != nil {
		otherwise = b.Expr(k, e.Else)
	}
	return b.Choose(conditions, append(results, otherwise), e)
}

// conditional binds the functions that do not evaluate all their arguments, or returns nil.
func (b *Binder) conditional(k *Block, name string, call *ast.Call) *expr.Expr {
	count, ok := map[string]int{"COALESCE": max(len(call.Args), 1), "ISNULL": 2, "NULLIF": 2, "IIF": 3, "CHOOSE": max(len(call.Args), 2)}[name]
	switch {
	case !ok:
		return nil
	case len(call.Args) != count:
		panic(ast.ErrorAt(call, sqlerr.UndefinedFunction, "%s does not take %d arguments", name, len(call.Args)))
	case name == "IIF":
		when := ast.When{Condition: call.Args[0], Result: call.Args[1]}
		return b.caseExpr(k, &ast.Case{Pos: ast.Pos(call.Offset()), Whens: []ast.When{when}, Else: call.Args[2]})
	case name == "CHOOSE":
		return b.chooseNth(k, call)
	case name == "NULLIF":
		return b.nullIf(k, call)
	}
	args := b.fallbacks(k, call.Args)
	if t := args[0].Type; name == "ISNULL" && types.Assignable(args[1].Type, t) && !typing.YieldsTo(t, args[1].Type) {
		args[1] = b.Convert(args[1], t, convert.Explicit, "", call.Args[1])
	}
	return b.Coalesce(args, call)
}

// fallbacks binds values of which each is evaluated only if all before it are NULL.
func (b *Binder) fallbacks(k *Block, list []ast.Expr) []*expr.Expr {
	defer k.RestoreSkips(k.skips)
	values := make([]*expr.Expr, len(list))
	for i, e := range list {
		values[i] = b.Expr(k, e)
		k.Unless(expr.NotNull(values[i]))
	}
	return values
}

func (b *Binder) nullIf(k *Block, call *ast.Call) *expr.Expr {
	return expr.Let(b.Expr(k, call.Args[0]), func(value *expr.Expr) *expr.Expr {
		other := b.Expr(k, call.Args[1])
		equal := b.Compare("=", value, other, call)
		value = b.NullIfOperand(value, other.Type, call)
		return b.Choose([]*expr.Expr{equal}, []*expr.Expr{expr.Const(value.Type, types.Null), value}, call)
	})
}

// chooseNth binds CHOOSE(n, first, second, ...).
func (b *Binder) chooseNth(k *Block, call *ast.Call) *expr.Expr {
	return expr.Let(b.Coerce(b.Expr(k, call.Args[0]), types.BigInt, call), func(n *expr.Expr) *expr.Expr {
		var conditions, results []*expr.Expr
		for i, choice := range call.Args[1:] {
			condition := b.Compare("=", n, expr.Const(types.BigInt, types.IntValue(int64(i+1))), call)
			leave := k.OnlyIf(condition)
			conditions, results = append(conditions, condition), append(results, b.Expr(k, choice))
			leave()
		}
		return b.Choose(conditions, append(results, expr.Const(types.Unknown, types.Null)), call)
	})
}
