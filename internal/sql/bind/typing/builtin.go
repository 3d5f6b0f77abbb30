package typing

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	_ "mppd/internal/sql/function/formatfn" // registers its functions
)

// Builtin calls a function of the registry.
func (c *Checker) Builtin(name string, at ast.Node, args ...*expr.Expr) *expr.Expr {
	if c.Dialect.Has(dialect.PostgresCalls) {
		return c.postgresCall(name, args, at)
	}
	return c.call(name, at, args...)
}

// call is Builtin for the overload that suits the arguments as they are.
func (c *Checker) call(name string, at ast.Node, args ...*expr.Expr) *expr.Expr {
	f, head := function.LookupScalar(name), expr.Head{Op: expr.OpCall}
	switch {
	case f.Unifies && len(args) > 0:
		if c.Unify(args, at); name == "GREATEST" || name == "LEAST" {
			checkOrdered(args[0])
		}
	case slices.Contains(ignoresPadding, f.Name):
		args = expr.Map(args, unpadded)
	case name == "LOG" && c.Dialect.Has(dialect.GuessesLogBase) && len(args) == 2 && args[0].Op == expr.OpConst && !args[1].IsInvariant():
		slices.Reverse(args) // PostgreSQL has the base first
	case name == "JSON_MODIFY" && len(args) == 3:
		args[2] = markJSON(args[2])
	case name == "RAND" && len(args) == 0:
		head.Index = at.Offset()
	}
	overload, wanted, err := f.Resolve(c.Dialect, expr.Types(args))
	ast.Must(at, err)
	written := slices.Clone(args)
	for i, t := range wanted {
		if t.IsJSON() && overload.Params[min(i, len(overload.Params)-1)].Name == "text" {
			wanted[i] = t.Unlimited()
		}
	}
	c.exactParameters(overload, wanted)
	head.Function, head.Type = overload, overload.Result(wanted)
	if overload.MatchesExactly {
		matchExactly(wanted)
	}
	args = c.CoerceAll(args, wanted, at)
	if f.Inspect != nil {
		head.Type, err = f.Inspect(head.Type, wanted, constants(args))
		ast.Must(at, err)
	}
	if head.Type.IsText() && head.Type.Strength == types.Coercible && head.Type.Domain == types.NoDomain {
		head.Type = Collated(head.Type, c.TextType().Collation)
	}
	return c.declaredResult(c.heedOffsets(expr.New(head, args...), written, 0, at), written, at)
}

func constants(args []*expr.Expr) []*types.Value {
	values := make([]*types.Value, len(args))
	for i, arg := range args {
		if arg.Op == expr.OpConst {
			values[i] = &arg.Value
		}
	}
	return values
}

// DatePart returns as text the bare word that names a part of a date.
func (c *Checker) DatePart(e ast.Expr) *expr.Expr {
	switch e := e.(type) {
	case *ast.ColumnRef:
		return expr.Const(c.TextType(), types.Value{Bytes: e.String()})
	case *ast.Literal:
		return expr.Const(c.TextType(), types.Value{Bytes: e.Text})
	}
	panic(ast.ErrorAt(e, sqlerr.Syntax, "a date part must be a word, such as day"))
}

// markJSON gives a result of JSON_QUERY or JSON_MODIFY the type json, so that it is not quoted again.
func markJSON(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpCall || e.Function.Function.Name != "JSON_QUERY" && e.Function.Function.Name != "JSON_MODIFY" {
		return e
	}
	head := e.Head
	head.Type.Domain = types.DomainJSON
	return expr.New(head, e.Args...)
}
