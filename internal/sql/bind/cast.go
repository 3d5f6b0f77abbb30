package bind

import (
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
)

// styled binds CONVERT with a style, or PARSE.
func (b *Binder) styled(k *Block, e *ast.Cast, operand *expr.Expr, to types.Type) *expr.Expr {
	name := "CONVERT"
	if e.Parse {
		name = "PARSE"
		if !to.IsNumber() && !to.IsTemporal() {
			panic(ast.ErrorAt(e.Type, sqlerr.CannotCast, "PARSE reads only numbers, dates and times"))
		}
	}
	if e.Try {
		name = "TRY_" + name
	}
	if operand.Type.IsUnknown() {
		operand = b.Coerce(operand, b.TextType(), e)
	}
	call := b.Builtin(name, e, operand, b.Expr(k, e.Style))
	head := call.Head
	head.Type = to
	return expr.New(head, call.Args...)
}

func (b *Binder) cast(k *Block, e *ast.Cast) *expr.Expr {
	if b.Dialect.Has(dialect.PostgresCasts) && !e.Try && e.Style == nil {
		return b.PostgresCast(b.Spelled(b.Expr(k, e.Operand), e), e)
	}
	operand, to := b.Expr(k, e.Operand), b.CastType(e)
	if !to.IsVariant() {
		operand = b.Spelled(operand, e)
	}
	from, mode := operand.Type, convert.Explicit
	switch bare := e.Type.Args == nil; {
	case to.IsText() && from.IsText() && to.Domain == types.NoDomain && from.Domain != types.DomainChar && !from.IsJSON():
		to.Collation, to.Strength = from.Collation, from.Strength
	case to.IsArray() && to.Domain == types.NoDomain && from.IsArray() && from.FirstSubscript() == 0:
		to.Domain = types.DomainFromZero
	case bare && e.Short && to.Kind == types.KindDecimal && from.IsText() && operand.Op == expr.OpConst:
		if written := typing.AsWritten(operand); written.Type.IsExact() {
			to.Scale, to.Elastic = written.Type.Scale, true
		}
	case bare && to.Kind == types.KindDecimal && from.IsExact() && (e.Short || !b.Dialect.Has(dialect.ShortDefaultSizes)):
		to.Scale, to.Elastic = from.Scale, true
	}
	if e.Type.Args == nil && (to.Kind == types.KindChar || to.Kind == types.KindBinary) {
		to.Length = 30
	}
	if e.Try {
		mode = convert.Try
	} else if e.Type.Name == "bytea" || from.IsText() && to.IsFloat() && isPostgresCast(e) {
		mode = convert.Input
	}
	if !types.Castable(from, to) {
		panic(ast.ErrorAt(e, sqlerr.CannotCast, "%s cannot be converted to %s", from, to))
	}
	if e.Style != nil {
		return b.styled(k, e, operand, to)
	}
	if e.Short {
		operand = b.ForPostgresCast(operand, to, e)
	}
	return b.Convert(operand, to, mode, "", e)
}

// isPostgresCast reports whether a cast to a float is spelled as PostgreSQL's are, and so reads NaN and the infinities.
func isPostgresCast(e *ast.Cast) bool {
	return e.Short || e.Type.Name != "float" && e.Type.Name != "real"
}

func (b *Binder) collate(k *Block, e *ast.Collate) *expr.Expr {
	operand := b.Expr(k, e.Operand)
	if operand.Type.IsUnknown() || operand.Type.IsVariant() {
		operand = b.Coerce(operand, b.TextType(), e)
	} else if !operand.Type.IsText() {
		panic(ast.ErrorAt(e.Collation, sqlerr.TypeMismatch, "%s has no collation", operand.Type))
	}
	return typing.WithCollation(operand, b.CollationNamed(e.Collation))
}
