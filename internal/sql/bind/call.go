package bind

import (
	"slices"
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/sugar"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/parser/token"
	"mppd/internal/sql/schema"
)

// builtinSchemas may qualify the name of a built-in function.
var builtinSchemas = []string{"", "pg_catalog", "sys", "information_schema"}

func (b *Binder) call(k *Block, call *ast.Call) *expr.Expr {
	name := strings.ToUpper(call.Last().Text)
	if e := b.pathCall(k, name, call); e != nil {
		return e
	}
	if schema := strings.ToLower(call.Qualifier(1)); !slices.Contains(builtinSchemas, schema) {
		return b.scalarFunction(k, call)
	}
	if e := sugar.Expand(name, call); e != nil {
		return b.Expr(k, e)
	}
	if e := b.analytic(k, name, call); e != nil {
		return e
	}
	if f := function.LookupAggregate(name); f != nil {
		return b.aggregate(k, call, f)
	}
	f := function.LookupScalar(name)
	if call.Star && f != nil && f.TakesStar && call.OrderBy == nil {
		return b.Builtin(name, call, b.allColumns(k, call)...)
	}
	if call.Star || call.Distinct || call.OrderBy != nil {
		panic(ast.ErrorAt(call, sqlerr.WrongObjectType, "%s is not an aggregate", name))
	}
	if e := b.conditional(k, name, call); e != nil {
		return e
	}
	if e := b.arrayCall(k, name, call); e != nil {
		return e
	}
	if f := function.LookupTable(name); f != nil {
		return b.setCall(k, f, call)
	}
	switch {
	case f == nil:
		return b.scalarFunction(k, call)
	case (f.Name == "TO_JSON" || f.Name == "TO_JSONB") && len(call.Args) == 1:
		return b.Builtin(name, call, b.Settled(b.rowOrValue(k, call.Args[0])))
	case f.Topic == function.SequenceTopic && b.constantSequence(call) != nil:
		named := expr.Const(b.TextType(), types.Value{Bytes: b.constantSequence(call).QuotedName()})
		return b.Builtin(name, call, append([]*expr.Expr{named}, b.exprs(k, call.Args[1:])...)...)
	case f.NamesPart && len(call.Args) > 0:
		return b.Builtin(name, call, append([]*expr.Expr{b.DatePart(call.Args[0])}, b.exprs(k, call.Args[1:])...)...)
	}
	return b.Builtin(name, call, b.exprs(k, call.Args)...)
}

func (b *Binder) allColumns(k *Block, at ast.Node) (columns []*expr.Expr) {
	for _, v := range k.star(&ast.Star{Pos: ast.Pos(at.Offset())}) {
		columns = append(columns, b.ref(v.Column, at))
	}
	return columns
}

func unknownFunction(name ast.Name) *sqlerr.Error {
	if slices.Contains(builtinSchemas, strings.ToLower(name.Qualifier(1))) && typing.IsUnbuiltFunction(name.Last().Text) {
		return sqlerr.Unsupported("the function %s", name).At(name.Offset())
	}
	return ast.ErrorAt(name, sqlerr.UndefinedFunction, "function %s does not exist", name).Suggest(name.Last().Text, slices.Values(functionNames()))
}

// constantSequence returns the sequence that a call's first argument names, if that is a literal, perhaps cast to regclass.
func (b *Binder) constantSequence(call *ast.Call) *schema.Sequence {
	if len(call.Args) == 0 {
		return nil
	}
	literal, ok := withoutCasts(call.Args[0]).(*ast.Literal)
	if !ok || literal.Kind != ast.StringLiteral || token.ObjectName(literal.Text) == nil {
		return nil
	}
	s := b.Catalog.Sequence(token.ObjectName(literal.Text))
	if s == nil {
		panic(ast.ErrorAt(literal, sqlerr.UndefinedTable, "sequence %q does not exist", literal.Text))
	}
	return s
}
