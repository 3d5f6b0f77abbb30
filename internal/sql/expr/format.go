package expr

import (
	"fmt"
	"strings"
	"unicode"

	"mppd/internal/data/convert"
)

// String returns e as SQL, for EXPLAIN.
func (e *Expr) String() string {
	switch e.Op {
	case OpColumn:
		return e.Column.Name
	case OpConst:
		text := convert.DisplayValue(e.Value, e.Type)
		if e.Value.Null || e.Type.IsNumber() {
			return text
		}
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case OpParam:
		return fmt.Sprintf("$%d", e.Index+1)
	case OpCast:
		return fmt.Sprintf("CAST(%s AS %s)", e.Args[0], e.Type)
	case OpNot:
		if e.Args[0].isTest() {
			return "NOT " + e.Args[0].String()
		}
		return "NOT " + e.Args[0].operand()
	case OpIsNull:
		return e.Args[0].operand() + " IS NULL"
	case OpIn:
		return fmt.Sprintf("%s IN (%s)", e.Args[0].operand(), List(e.Args[1:]))
	case OpLike:
		if len(e.Args) == 3 {
			return fmt.Sprintf("%s LIKE %s ESCAPE %s", e.Args[0].operand(), e.Args[1].operand(), e.Args[2].operand())
		}
	case OpCase:
		return e.caseString()
	case OpCoalesce:
		return "COALESCE(" + List(e.Args) + ")"
	case OpLet:
		return fmt.Sprintf("(%s WITH it = %s)", e.Args[1], e.Args[0])
	case OpBound:
		return "it"
	case OpKeyFilter:
		return fmt.Sprintf("%s IN KEYS %d", e.Args[0], e.Index)
	}
	infix := e.infix()
	if infix == "" {
		return e.Function.Function.Name + "(" + List(e.Args) + ")"
	}
	operands := make([]string, len(e.Args))
	for i, arg := range e.Args {
		operands[i] = arg.operand()
		if (e.Op == OpAnd || e.Op == OpOr) && arg.Op != OpAnd && arg.Op != OpOr {
			operands[i] = arg.String()
		}
	}
	return strings.Join(operands, " "+infix+" ")
}

func (e *Expr) infix() string {
	switch e.Op {
	case OpArithmetic:
		return string(e.Operator)
	case OpCompare:
		return e.Comparison.String()
	case OpCall:
		if name := e.Function.Function.Name; len(e.Args) == 2 && !unicode.IsLetter(rune(name[0])) {
			return name
		}
	}
	return map[Op]string{OpSame: "IS NOT DISTINCT FROM", OpAnd: "AND", OpOr: "OR", OpLike: "LIKE"}[e.Op]
}

// isTest reports whether e has an operator that is not infix. As an operand it needs parentheses, except after NOT.
func (e *Expr) isTest() bool {
	return e.Op == OpNot || e.Op == OpIsNull || e.Op == OpIn || e.Op == OpKeyFilter
}

func (e *Expr) operand() string {
	if e.infix() != "" || e.isTest() {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (e *Expr) caseString() string {
	var b strings.Builder
	for i := 0; i+1 < len(e.Args); i += 2 {
		fmt.Fprintf(&b, " WHEN %s THEN %s", e.Args[i], e.Args[i+1])
	}
	return fmt.Sprintf("CASE%s ELSE %s END", b.String(), e.Args[len(e.Args)-1])
}

func (c *Column) String() string { return c.Name }

func (a Aggregate) String() string {
	switch {
	case a.Arg == nil:
		return a.Function.Name + "(*)"
	case a.Distinct:
		return fmt.Sprintf("%s(DISTINCT %s)", a.Function.Name, a.Arg)
	}
	return fmt.Sprintf("%s(%s)", a.Function.Name, a.Arg)
}

// List joins items with commas.
func List[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}
