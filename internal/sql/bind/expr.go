package bind

import (
	"slices"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
)

// Expr binds an expression over the rows of a block. Its subqueries are joined to the block.
func (b *Binder) Expr(k *Block, e ast.Expr) *expr.Expr {
	b.Catalog.Checkpoint()
	if bound := b.rowPredicate(k, e); bound != nil {
		return bound
	}
	switch e := e.(type) {
	case *ast.Literal:
		return b.Literal(e)
	case *ast.ColumnRef:
		return b.ref(k.Resolve(e.Name).Column, e)
	case *ast.Param:
		return b.param(e)
	case *ast.Variable:
		return b.variable(e)
	case *ast.Unary:
		return b.unary(k, e)
	case *ast.Binary:
		return b.binary(k, e)
	case *ast.Logical:
		return b.logical(k, e)
	case *ast.Is:
		return b.is(k, e)
	case *ast.Between:
		return negatedIf(e.Not, b.between(k, e))
	case *ast.In:
		return negatedIf(e.Not, b.in(k, e))
	case *ast.Like:
		return b.like(k, e)
	case *ast.Case:
		return b.caseExpr(k, e)
	case *ast.Cast:
		return b.cast(k, e)
	case *ast.Collate:
		return b.collate(k, e)
	case *ast.Call:
		return b.call(k, e)
	case *ast.Subquery:
		return b.scalarSubquery(k, e)
	case *ast.Exists:
		return b.exists(k, e)
	case *ast.Quantified:
		return b.quantified(k, e)
	case *ast.Row:
		return b.Builtin("ROW", e, b.exprs(k, e.Items)...)
	case *ast.Array:
		return b.array(k, e)
	case *ast.Subscript:
		return b.subscript(k, e)
	case *ast.FieldOf:
		return b.fieldOf(k, e)
	case *ast.AnyElement:
		return b.anyElement(k, e)
	case *ast.Default:
		panic(ast.ErrorAt(e, sqlerr.Syntax, "DEFAULT can only be the whole of a value in INSERT or UPDATE"))
	}
	panic(ast.ErrorAt(e, sqlerr.Syntax, "* can only be a whole item of a select list"))
}

func (b *Binder) exprs(k *Block, list []ast.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(list))
	for i, e := range list {
		bound[i] = b.Expr(k, e)
	}
	return bound
}

func (b *Binder) ref(column *expr.Column, at ast.Node) *expr.Expr {
	e := column.Ref()
	b.places[e] = at
	return e
}

func (b *Binder) param(p *ast.Param) *expr.Expr {
	if len(b.Views) > 0 {
		panic(ast.ErrorAt(p, sqlerr.UndefinedParameter, "a view cannot have a parameter"))
	}
	for len(b.Params) < p.Number {
		b.Params = append(b.Params, types.Unknown)
	}
	t := b.Params[p.Number-1]
	if t.IsText() && !t.IsJSON() {
		t = b.TextType()
	}
	return expr.New(expr.Head{Op: expr.OpParam, Type: t, Index: p.Number - 1})
}

// Predicate is Expr for a condition.
func (b *Binder) Predicate(k *Block, e ast.Expr) *expr.Expr {
	p := b.Expr(k, e)
	if p.Type != types.Bit && !p.Type.IsUnknown() {
		panic(ast.ErrorAt(e, sqlerr.TypeMismatch, "a condition must be boolean, not %s", p.Type))
	}
	return b.Coerce(p, types.Bit, e)
}

func negatedIf(not bool, e *expr.Expr) *expr.Expr {
	if not {
		return expr.Not(e)
	}
	return e
}

// logical binds AND or OR. An operand guards the subqueries of later ones, but for an AND
// that is in no branch: the optimizer does better with that by pushing its operands down.
func (b *Binder) logical(k *Block, e *ast.Logical) *expr.Expr {
	defer k.RestoreSkips(k.skips)
	guards := e.Or || len(k.skips) > 0
	operands := make([]*expr.Expr, len(e.Operands))
	for i, operand := range e.Operands {
		operands[i] = b.Predicate(k, operand)
		if guards {
			k.Unless(negatedIf(!e.Or, operands[i]))
		}
	}
	if e.Or {
		return expr.Or(operands...)
	}
	return expr.And(operands...)
}

func (b *Binder) is(k *Block, e *ast.Is) *expr.Expr {
	left, right := b.Expr(k, e.Left), b.Expr(k, e.Right)
	if right.IsNullConst() {
		return negatedIf(e.Distinct, expr.Predicate(expr.OpIsNull, left))
	}
	return negatedIf(e.Distinct, expr.Predicate(expr.OpSame, b.Comparable([]*expr.Expr{left, right}, e)...))
}

func (b *Binder) between(k *Block, e *ast.Between) *expr.Expr {
	return expr.Let(b.Expr(k, e.Operand), func(x *expr.Expr) *expr.Expr {
		return expr.And(b.Compare(">=", x, b.Expr(k, e.Low), e), b.Compare("<=", x, b.Expr(k, e.High), e))
	})
}

func (b *Binder) in(k *Block, e *ast.In) *expr.Expr {
	operand, list := b.Expr(k, e.Operand), b.exprs(k, e.List)
	if !slices.ContainsFunc(list, func(e *expr.Expr) bool { return !e.IsInvariant() }) && len(list) > 1 {
		return expr.Predicate(expr.OpIn, b.Comparable(append([]*expr.Expr{operand}, list...), e)...)
	}
	return expr.Let(operand, func(operand *expr.Expr) *expr.Expr {
		for i, value := range list {
			list[i] = b.Compare("=", operand, value, e.List[i])
		}
		return expr.Or(list...)
	})
}

// prefixFunctions has the functions that PostgreSQL also spells as a sign before the argument.
var prefixFunctions = map[string]string{"@": "ABS", "|/": "SQRT", "||/": "CBRT"}

func (b *Binder) unary(k *Block, e *ast.Unary) *expr.Expr {
	if e.Op == "NOT" {
		return expr.Not(b.Predicate(k, e.Operand))
	}
	if n, ok := e.Operand.(*ast.Literal); ok && n.Kind == ast.NumberLiteral && e.Op == "-" {
		return b.Number("-"+n.Text, e)
	}
	if inner, ok := e.Operand.(*ast.Unary); ok && e.Op == "-" && inner.Op == "-" {
		if n, ok := inner.Operand.(*ast.Literal); ok && n.Kind == ast.NumberLiteral && b.Dialect.Has(dialect.PostgresNumbers) {
			return b.Number(n.Text, e)
		}
	}
	operand := b.Expr(k, e.Operand)
	if e.Op == "+" {
		return operand
	} else if operand.Type.IsUnknown() {
		operand = b.Coerce(operand, types.Int, e)
	}
	switch t := operand.Type; {
	case prefixFunctions[e.Op] != "":
		if e.Op != "@" {
			operand = b.Coerce(operand, types.Float, e)
		}
		return b.Builtin(prefixFunctions[e.Op], e, operand)
	case e.Op == "-" && t.IsFloat() && b.Dialect.Has(dialect.PostgresNumbers): // zero has a sign too
		return typing.Calculation(types.Multiply, t, operand, expr.Const(t, types.FloatValue(-1)))
	case e.Op == "~" && t.IsInteger():
		ones, unsigned := t.Range()
		if ones == 0 {
			return b.Builtin("^", e, operand, expr.Const(t, types.IntValue(unsigned)))
		}
		return b.Builtin("^", e, operand, expr.Const(t, types.IntValue(-1)))
	case e.Op == "-" && t.Kind == types.KindInterval:
		return b.Intervals(types.Multiply, operand, expr.Const(types.Int, types.IntValue(-1)), e)
	case e.Op == "-" && t.IsNumber():
		if t.IsInteger() && t.Kind < types.KindSmallInt {
			t = types.SmallInt
		}
		return typing.Calculation(types.Subtract, t, expr.Const(t, types.IntValue(0)), operand)
	}
	panic(ast.ErrorAt(e, sqlerr.UndefinedFunction, "there is no operator %s %s", e.Op, operand.Type))
}

// typedText takes its length from text that is no literal, so that beside an array or JSON it is not read as one.
func (b *Binder) typedText(e *expr.Expr, beside types.Type, written ast.Expr) *expr.Expr {
	if _, isLiteral := written.(*ast.Literal); !isLiteral && e.IsConst() && e.Type.Kind == types.KindVarchar && !e.Type.IsJSON() &&
		(beside.IsArray() || beside.IsJSON()) {
		return b.Coerce(e, e.Type.Unlimited(), written)
	}
	return e
}

func (b *Binder) binary(k *Block, e *ast.Binary) *expr.Expr {
	left, right := b.Expr(k, e.Left), b.Expr(k, e.Right)
	if e.Op == "||" {
		left, right = b.typedText(left, right.Type, e.Left), b.typedText(right, left.Type, e.Right)
	}
	if bound := b.JSONOperator(e.Op, left, right, e); bound != nil {
		return bound
	}
	switch e.Op {
	case "+", "-", "*", "/", "%":
		return b.Arithmetic(types.Operator(e.Op[0]), left, right, e)
	case "=", "<>", "<", "<=", ">", ">=":
		return b.Compare(e.Op, left, right, e)
	case "&", "|", "^":
		if e.Op == "^" && b.Dialect.Has(dialect.CaretIsPower) {
			return b.Builtin("POWER", e, left, right)
		}
		if left.Type.IsInteger() && (right.Type.IsBinary() || right.Type.IsText()) {
			right = b.Coerce(right, left.Type, e)
		} else if right.Type.IsInteger() && (left.Type.IsBinary() || left.Type.IsText()) {
			left = b.Coerce(left, right.Type, e)
		}
	}
	if e.Op == "||" && (left.Type.IsArray() || right.Type.IsArray()) {
		return b.Concatenation([]*expr.Expr{left, right}, e)
	}
	if e.Op == "||" && !left.Type.IsBinary() && !right.Type.IsBinary() {
		left, right = b.PostgresText(left), b.PostgresText(right)
	}
	if function.LookupScalar(e.Op) == nil {
		panic(sqlerr.Unsupported("the operator %s", e.Op).At(e.Offset()))
	}
	return b.Builtin(e.Op, e, left, right)
}
