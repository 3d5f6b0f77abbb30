package bind

import (
	"math"
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/compound"
	"mppd/internal/data/keys"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind/grouping"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/arrays"
	"mppd/internal/sql/plan"
)

func (b *Binder) array(k *Block, e *ast.Array) *expr.Expr {
	if e.Query != nil {
		return b.arrayOfRows(k, e)
	}
	return b.ArrayOf(b.exprs(k, e.Elements), e)
}

// arrayOfRows binds ARRAY(query) as array_agg over it, in its order.
func (b *Binder) arrayOfRows(k *Block, e *ast.Array) *expr.Expr {
	node, value := b.oneColumn(k, e.Query)
	var by sortKeys
	if sort, ok := node.(*plan.Sort); ok {
		for _, key := range sort.Keys {
			by.values, by.orders = append(by.values, key.Column.Ref()), append(by.orders, key.Order)
		}
	}
	var rows Block
	array := b.addOrdered(&rows, arrays.Aggregate, b.ArrayOf([]*expr.Expr{value}, e), by, false)
	k.attach(&plan.Join{Right: &plan.Aggregate{Unary: plan.Over(node), Aggregates: rows.Aggregates}, Lateral: true})
	return b.Coalesce([]*expr.Expr{array, expr.Const(array.Type, types.Value{})}, e)
}

func (b *Binder) subscript(k *Block, e *ast.Subscript) *expr.Expr {
	return b.subscripted(k, b.Expr(k, e.Operand), e)
}

// subscriptOrAlias binds a select item such as COUNT(*)[total], where what looks like a subscript of no array is an alias.
func (b *Binder) subscriptOrAlias(k *Block, e *ast.Subscript, alias string) (*expr.Expr, string) {
	operand := b.Expr(k, e.Operand)
	if name, ok := e.Index.(*ast.ColumnRef); ok && len(name.Name) == 1 && !e.Slice && alias == "" && !operand.Type.IsArray() {
		return operand, name.Last().Text
	}
	return b.subscripted(k, operand, e), alias
}

func (b *Binder) subscripted(k *Block, array *expr.Expr, e *ast.Subscript) *expr.Expr {
	if array.Type.Domain == types.DomainName && !e.Slice { // which PostgreSQL holds as characters, counted from 0
		position := b.Arithmetic(types.Add, b.Expr(k, e.Index), grouping.IntConst(1), e)
		return b.Builtin("SUBSTRING", e, array, position, grouping.IntConst(1))
	}
	if !array.Type.IsArray() {
		panic(ast.ErrorAt(e, sqlerr.TypeMismatch, "%s is not an array, so it takes no subscript", array.Type).
			Hint("Put a space before a [name] that is an alias."))
	}
	if !e.Slice {
		return b.Builtin(arrays.Subscript, e, array, b.Expr(k, e.Index))
	}
	first, last := grouping.IntConst(0), grouping.IntConst(math.MaxInt32)
	if e.Index != nil {
		first = b.Expr(k, e.Index)
	}
	if e.Last != nil {
		last = b.Expr(k, e.Last)
	}
	return b.Builtin(arrays.Slice, e, array, first, last)
}

func (b *Binder) fieldOf(k *Block, e *ast.FieldOf) *expr.Expr {
	record := b.Expr(k, e.Operand)
	if !record.Type.IsRecord() {
		panic(ast.ErrorAt(e, sqlerr.WrongObjectType, "%s is not a record, so it has no fields", record.Type))
	}
	for i, f := range record.Type.Fields() {
		if collate.SameName(f.Name, e.Field.Text) {
			return typing.RetypedCall(b.Builtin(arrays.Field, e, record, grouping.IntConst(i)), f.Type)
		}
	}
	panic(ast.ErrorAt(e.Field, sqlerr.UndefinedColumn, "the record has no field %q", e.Field.Text))
}

// anyElement binds ANY, and ALL as "not any that fails".
func (b *Binder) anyElement(k *Block, e *ast.AnyElement) *expr.Expr {
	_, isRecord := e.Operand.(*ast.Row)
	if array, ok := e.Array.(*ast.Array); ok && array.Query != nil && !isRecord { // a join, and not a search of the array for each row
		return b.quantified(k, &ast.Quantified{Pos: e.Pos, Operand: e.Operand, Op: e.Op, All: e.All, Query: array.Query})
	}
	operand, op := b.Expr(k, e.Operand), typing.Comparisons[e.Op]
	if e.All {
		op = op.Negated()
	}
	array, operand := b.WithElement(b.Expr(k, e.Array), operand, e)
	element := array.Type.Element()
	switch {
	case op != keys.Equal && op != keys.NotEqual && b.SortKey(operand) != operand:
		panic(sqlerr.Unsupported("%s with an array of %s", e.Op, element).At(e.Offset()))
	case op != keys.Equal || operand.IsInvariant() || !array.IsInvariant():
	case array.Op == expr.OpConst && len(array.Value.Bytes) > 0:
		list := []*expr.Expr{operand}
		for _, value := range compound.ElementValues(array.Value, array.Type) {
			list = append(list, expr.Const(element, value))
		}
		return negatedIf(e.All, expr.Predicate(expr.OpIn, b.Comparable(list, e)...))
	case array.Op == expr.OpCall && array.Function.Function.Name == arrays.Construct:
		return negatedIf(e.All, expr.Predicate(expr.OpIn, b.Comparable(append([]*expr.Expr{operand}, array.Args...), e)...))
	case k.Clause == "WHERE" && array.Any(func(e *expr.Expr) bool { return e.Op == expr.OpParam }):
		return negatedIf(e.All, b.amongElements(k, operand, array, e))
	}
	return negatedIf(e.All, b.Builtin(arrays.Any, e, array, operand, grouping.IntConst(int(op))))
}

// amongElements tests a value by a join, since a driver's list may be long.
func (b *Binder) amongElements(k *Block, value, array *expr.Expr, at ast.Node) *expr.Expr {
	rows, element := b.elements(array, at)
	return b.mark(k, rows, b.Compare("=", b.computedOnce(k, value), element, at))
}

// elements returns a row for each element of an array. A NULL array counts as one NULL.
func (b *Binder) elements(array *expr.Expr, at ast.Node) (plan.Node, *expr.Expr) {
	t := array.Type
	array = b.Coalesce([]*expr.Expr{array, expr.Const(t, compound.ArrayValue(t.Element(), types.Null))}, at)
	element := b.Maker.New("element", t.Element())
	rows := &plan.TableFunction{
		Unary: plan.Over(plan.OneRow()), Function: function.LookupTable("UNNEST"), Args: []*expr.Expr{array}, Columns: []*expr.Column{element},
	}
	return rows, element.Ref()
}

// arrayCall binds the functions that take an array and an element, or returns nil.
func (b *Binder) arrayCall(k *Block, name string, call *ast.Call) *expr.Expr {
	if len(call.Args) != 2 {
		return nil
	}
	switch name {
	case "ARRAY_CAT":
		return b.Concatenation(b.exprs(k, call.Args), call)
	case "ARRAY_APPEND", "ARRAY_PREPEND":
		args, i := b.exprs(k, call.Args), slices.Index([]string{"ARRAY_PREPEND", "ARRAY_APPEND"}, name)
		if array := args[1-i].Type; array.IsArray() && (args[i].Type.IsUnknown() || args[i].Type.IsText()) {
			args[i] = b.Coerce(args[i], array.Element(), call)
		}
		args[i] = b.ArrayOf([]*expr.Expr{args[i]}, call)
		return b.Concatenation(args, call)
	case "ARRAY_POSITION", "ARRAY_REMOVE":
		array, value := b.WithElement(b.Expr(k, call.Args[0]), b.Expr(k, call.Args[1]), call)
		if name == "ARRAY_REMOVE" && value.Type.IsNumber() && array.Type.Element().IsNumber() {
			wider := b.CommonType([]*expr.Expr{b.Maker.New("element", array.Type.Element()).Ref(), value}, call)
			array = b.Coerce(array, types.ArrayOf(wider), call)
		}
		return b.Builtin(name, call, array, value)
	}
	return nil
}
