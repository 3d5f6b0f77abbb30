package typing

import (
	"slices"

	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
)

// These are the rules that a dedicated pool has, and the mixed dialect leaves out because they lose information.

// RulesOf returns the rules by which a dialect converts.
func RulesOf(d dialect.Dialect) convert.Rules {
	if d.Has(dialect.TSQLConversions) {
		return convert.TSQL
	}
	return 0
}

// sizedNames are the types whose size T-SQL fills in. Others, such as text, have no limit there either.
var sizedNames = []string{"varchar", "nvarchar", "varbinary", "char varying", "character varying", "nchar varying", "binary varying"}

// defaultSize gives a type that was written without a size the one that T-SQL assumes.
func (c *Checker) defaultSize(t types.Type, name ast.TypeName, length int) types.Type {
	switch {
	case name.Args != nil || !c.Dialect.Has(dialect.ShortDefaultSizes):
	case t.Kind == types.KindDecimal:
		return types.Decimal(18, 0)
	case slices.Contains(sizedNames, name.Name):
		t.Length = length
	}
	return t
}

// CastType resolves the type of a cast. After ::, it is PostgreSQL's spelling, to which T-SQL's sizes do not apply.
func (c *Checker) CastType(e *ast.Cast) types.Type {
	if e.Short && c.Dialect.Has(dialect.ShortDefaultSizes) {
		defer c.InDialect(dialect.Mixed)()
	}
	return c.defaultSize(c.TypeNamed(e.Type), e.Type, 30)
}

// convertStrings gives the string constants among some operands the type of a decimal that they meet.
func (c *Checker) convertStrings(operands []*expr.Expr, at ast.Node) {
	if !c.Dialect.Has(dialect.TSQLConversions) {
		return
	}
	var met types.Type
	for _, e := range operands {
		if e.Type.Kind == types.KindDecimal && e.Type.Scale >= met.Scale {
			met = e.Type
		}
	}
	for i, e := range operands {
		if !met.IsUnknown() && e.IsConst() && e.Type.IsText() {
			operands[i] = c.Coerce(e, met, at)
		}
	}
}

// declaredLengths has the length of a function's result, where its rule gives none. Zero is the most that the type
// has, unless an argument is max.
var declaredLengths = map[string]int{
	"||": 0, "CONCAT": 0, "CONCAT_WS": 0, "HASHBYTES": 8000, "REPLACE": 0, "SPACE": 0, "STR": 0, "STUFF": 0,
	"CHAR": 1, "DATENAME": 30, "DB_NAME": 128, "QUOTENAME": 258, "SOUNDEX": 5, "FORMAT": 0,
}

// declaredResult converts a call of a built-in function to the type that T-SQL gives it. written has its arguments, unconverted.
func (c *Checker) declaredResult(call *expr.Expr, written []*expr.Expr, at ast.Node) *expr.Expr {
	if !c.Dialect.Has(dialect.DeclaredResults) || call.Op != expr.OpCall {
		return call
	}
	t, name := call.Type, call.Function.Function.Name
	length, isListed := declaredLengths[name]
	switch {
	case t.Kind == types.KindDateTime:
		return c.Convert(call, t, convert.Store, "", at) // which rounds
	case length > 0:
		t.Length = length
		return RetypedCall(call, t)
	case isListed && (t.Length == 0 || t.Length > t.Widest().Length) && !slices.ContainsFunc(written, isMax):
		return c.Convert(call, t.Widest(), convert.Explicit, "", at)
	case name == "LEFT" || name == "RIGHT" || name == "SUBSTRING" && len(call.Args) == 3:
		if count := call.Args[len(call.Args)-1]; count.IsConst() && count.Type.IsInteger() {
			t.Length = min(t.Length, max(int(count.Value.Int()), 1))
		}
		return RetypedCall(call, t)
	case (name == "FLOOR" || name == "CEILING" || name == "SIGN") && written[0].Type.IsMoney():
		return c.Convert(call, types.Money, convert.Explicit, "", at)
	case name == "SIGN" && written[0].Type.Kind == types.KindDecimal:
		signed := written[0].Type
		signed.Precision = min(max(signed.Precision, signed.Scale+1), wide.MaxDigits)
		return c.Convert(call, signed, convert.Explicit, "", at)
	case name == "@@ROWCOUNT":
		return c.Convert(call, types.Int, convert.Explicit, "", at)
	}
	return call
}

func isMax(e *expr.Expr) bool { return (e.Type.IsText() || e.Type.IsBinary()) && e.Type.Length == 0 }

// IntegerAggregate converts the result of an aggregate with a name, over a type, to the integer type that T-SQL gives it.
func (c *Checker) IntegerAggregate(name string, result *expr.Expr, over types.Type) *expr.Expr {
	isNarrow := name == "COUNT" || name == "SUM" && over.IsInteger() && over.Kind < types.KindBigInt
	if !isNarrow || !c.Dialect.Has(dialect.IntegerAggregates) {
		return result
	}
	return expr.Cast(result, types.Int, convert.Explicit)
}
