package typing

import (
	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/data/wide"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/function/datefn"
	"mppd/internal/sql/function/mathfn"
	"mppd/internal/sql/function/textfn"
)

func internalCall(f *function.Overload, result types.Type, args ...*expr.Expr) *expr.Expr {
	return expr.New(expr.Head{Op: expr.OpCall, Type: result, Function: f}, args...)
}

// ForPostgresCast prepares the operand of ::, so that T-SQL's conversion of it gives what PostgreSQL's would.
func (c *Checker) ForPostgresCast(e *expr.Expr, to types.Type, at ast.Node) *expr.Expr {
	from := e.Type
	switch {
	case to.IsInteger() && to.Kind != types.KindBit:
		return rounded(e)
	case to.IsText() && to.Domain == types.NoDomain:
		return c.PostgresText(e)
	case from.Kind == types.KindDateTimeOffset && to.IsTemporal() && to.Kind != from.Kind:
		return internalCall(datefn.SessionTime, types.DateTime2, e)
	case to.Kind == types.KindDateTimeOffset && (from.Kind == types.KindDate || from.IsTimestamp()):
		return internalCall(datefn.SessionInstant, types.DateTimeOffset, c.convert(e, types.DateTime2, convert.Explicit, "", at))
	}
	return e
}

// postgresConversion returns the operand and the mode with which a conversion gives what PostgreSQL's would.
func (c *Checker) postgresConversion(e *expr.Expr, to types.Type, mode convert.Mode, at ast.Node) (*expr.Expr, convert.Mode) {
	switch from := e.Type; {
	case from == to, from.Kind == types.KindChar && to.Kind == types.KindChar:
		return e, mode
	case convert.DiffersInPostgres(from, to) && from.IsTemporal():
		return c.ForPostgresCast(e, to, at), convert.Postgres
	case convert.DiffersInPostgres(from, to):
		if now := c.namedMoment(e, to, at); now != nil {
			return c.ForPostgresCast(now, to, at), convert.Explicit
		}
		return e, convert.Postgres
	case to.IsText() && from.IsExact() && !from.IsInteger() || to.IsText() && to.Length > 0 && from.IsInteger():
		return internalCall(textfn.Displayed, c.TextType(), e), mode // as text, it may be cut short
	}
	return c.ForPostgresCast(e, to, at), mode
}

// PostgresCast binds a CAST or :: in a dialect that has PostgreSQL's.
func (c *Checker) PostgresCast(e *expr.Expr, cast *ast.Cast) *expr.Expr {
	from, to := e.Type, c.TypeNamed(cast.Type)
	switch bare := cast.Type.Args == nil; {
	case !types.Castable(from, to) && !convert.IsBetweenTimeAndInterval(from, to):
		panic(ast.ErrorAt(cast, sqlerr.CannotCast, "%s cannot be converted to %s", from, to))
	case to.IsText() && to.Domain == types.NoDomain:
		if cast.Type.Name == "bpchar" && bare {
			to.Kind = types.KindChar
		}
		if from.IsText() && from.Domain != types.DomainChar && !from.IsJSON() {
			to.Collation, to.Strength = varying(from).Collation, from.Strength
		}
		to = Collated(to, to.Collation)
	case to.IsArray() && to.Domain == types.NoDomain && from.IsArray() && from.FirstSubscript() == 0:
		to.Domain = types.DomainFromZero
	case to == types.Numeric:
		if e = AsWritten(e); e.Type.IsExact() {
			to = types.NumericOf(e.Type.WholeDigits(), e.Type.Scale, e.Type.Trimmed)
		}
	}
	converted := c.Convert(e, to, convert.Explicit, "", cast)
	if c.isUntyped(converted) && converted.IsConst() { // it would pass for a literal
		return expr.New(expr.Head{Op: expr.OpCast, Type: to}, converted)
	}
	return converted
}

// Common is types.Common in the dialect.
func (c *Checker) Common(a, b types.Type) (types.Type, error) {
	t, err := types.Common(a, b)
	switch {
	case err != nil || a.IsUnknown() || b.IsUnknown():
	case t.IsText() && (a.IsJSON() || b.IsJSON()):
		t = types.JSON
		if a.Domain == types.DomainJSONB || b.Domain == types.DomainJSONB {
			t = types.JSONB
		}
	case t.Kind == types.KindDecimal && a.IsExact() && b.IsExact() && c.Dialect.Has(dialect.PostgresNumbers):
		t = types.CommonNumeric(a, b)
	case t.IsText() && t.Domain == types.NoDomain && c.Dialect.Has(dialect.ExactText):
		t.Kind = a.Kind
		if a.Length != b.Length || a.Kind != b.Kind {
			t.Length = 0
		}
	}
	return t, err
}

// ColumnType returns the type of a new column that is declared as t, or that a query fills with values of t.
func (c *Checker) ColumnType(t types.Type) types.Type {
	const microseconds = 6
	switch {
	case t.IsJSON():
		t = sentJSON(t)
	case t.Kind == types.KindChar && t.Length == 0:
		t.Kind = types.KindVarchar
	case t.Trimmed && t.Scale > types.NumericScale:
		t = types.Numeric
	case t.Elastic && c.Dialect.Has(dialect.PostgresNumbers):
		t.Precision = wide.MaxDigits
	case t.IsTemporal() && c.Dialect.Has(dialect.PostgresTimes):
		t.Scale = min(t.Scale, microseconds)
	}
	return t
}

// SortKey returns a value that is ordered as the dialect orders e.
func (c *Checker) SortKey(e *expr.Expr) *expr.Expr {
	checkOrdered(e)
	if e.Type.Kind != types.KindUUID || !c.Dialect.Has(dialect.UUIDsSortAsWritten) {
		return e
	}
	return internalCall(textfn.WrittenUUID, types.Varbinary, e)
}

func rounded(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case t.IsFloat():
		return internalCall(mathfn.NearestOfFloat, t, e)
	case t.Kind == types.KindDecimal && t.Scale > 0:
		return internalCall(mathfn.NearestOfDecimal, types.Decimal(t.Precision-t.Scale+1, 0), e)
	}
	return e
}

// PostgresText converts e to text if PostgreSQL spells its type otherwise than T-SQL, and else returns e.
func (c *Checker) PostgresText(e *expr.Expr) *expr.Expr {
	switch t := e.Type; {
	case t.IsText():
		return unpadded(e)
	case t.HasInstant():
		return internalCall(textfn.DisplayedInZone, c.TextType(), e)
	case t.Kind == types.KindBit, t.Kind == types.KindUUID, t.IsFloat(), t.IsBinary(), t.IsTemporal() && t.Kind != types.KindDate:
		return internalCall(textfn.Displayed, c.TextType(), e)
	}
	return e
}

// ignoresPadding lists the functions that only PostgreSQL has, and that take a char(n) without its padding there.
var ignoresPadding = []string{
	"BIT_LENGTH", "BTRIM", "INITCAP", "LENGTH", "LPAD", "MD5", "POSITION", "QUOTE_IDENT", "QUOTE_LITERAL", "QUOTE_NULLABLE",
	"REGEXP_COUNT", "REGEXP_INSTR", "REGEXP_LIKE", "REGEXP_MATCH", "REGEXP_REPLACE", "REGEXP_SPLIT_TO_ARRAY",
	"REGEXP_SUBSTR", "REPEAT", "RPAD", "SPLIT_PART",
	"STARTS_WITH", "STRING_TO_ARRAY", "STRPOS",
}

// unpadded drops the trailing spaces of a char(n), and returns anything else unchanged.
func unpadded(e *expr.Expr) *expr.Expr {
	t := e.Type
	if t.Kind != types.KindChar || t.Domain != types.NoDomain {
		return e
	}
	return internalCall(textfn.Unpadded, varying(t), e)
}

// matchExactly makes the text among some argument types compare by code point. A COLLATE clause
// still has its say, and so has a name in the catalog, since names match without case.
func matchExactly(args []types.Type) {
	if args[0].Strength == types.Explicit || args[0].Domain == types.DomainName {
		return
	}
	for i, t := range args {
		if t.IsText() {
			args[i].Collation = collate.Binary
		}
	}
}
