package generate

import (
	"fmt"
	"strings"
)

// A scope is the columns that an expression can use, and how much deeper its subqueries may nest.
type scope struct {
	columns []column
	nesting int
}

func (s scope) flat() scope { return scope{columns: s.columns} }

func (g *Generator) kind() kind {
	return pick(g, number, number, number, number, float, text, text, date)
}

// columnOf returns a column of a kind, or a constant if there is none.
func (g *Generator) columnOf(s scope, k kind) string {
	for range 4 * len(s.columns) {
		if c := pick(g, s.columns...); c.kind == k {
			return c.name
		}
	}
	return g.constant(k)
}

func (g *Generator) expr(s scope, k kind, depth int) string {
	operand := func() string { return g.expr(s, k, depth-1) }
	if depth <= 0 || g.oneIn(2) {
		return pick(g, g.columnOf(s, k), g.columnOf(s, k), g.columnOf(s, k), g.columnOf(s, k), g.constant(k))
	}
	switch choice := g.IntN(8); {
	case choice == 0:
		return fmt.Sprintf("CASE WHEN %s THEN %s%s END", g.predicate(s, depth-1), operand(), pick(g, "", " ELSE "+operand()))
	case choice == 1:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "COALESCE", "NULLIF"), operand(), operand())
	case choice <= 3 && s.nesting > 0:
		return g.scalarSubquery(s, k)
	case k == number:
		return pick(g, fmt.Sprintf("(%s %s %s)", operand(), pick(g, "+", "-"), operand()), "("+operand()+" * 3)", "ABS("+operand()+")",
			"("+operand()+" % 4)", "MONTH("+g.expr(s, date, depth-1)+")", "LENGTH(RTRIM("+g.expr(s, text, depth-1)+"))")
	case k == float:
		return fmt.Sprintf("(%s %s %s)", operand(), pick(g, "+", "-"), operand())
	case k == text:
		return pick(g, "LOWER("+operand()+")", "SUBSTRING("+operand()+", 2, 15)", "(RTRIM("+operand()+") || 'b')",
			"CAST("+g.expr(s, date, depth-1)+" AS varchar(10))")
	}
	return "CAST(DATE_TRUNC('" + pick(g, "week", "month") + "', " + operand() + ") AS date)"
}

func (g *Generator) comparison() string { return pick(g, "=", "=", "=", "<>", "<", "<=", ">", ">=") }

func (g *Generator) predicate(s scope, depth int) string {
	k, not := g.kind(), pick(g, "", "", "NOT ")
	value := func() string { return g.expr(s, k, depth-1) }
	switch choice := g.IntN(14); {
	case choice <= 1 && depth > 0:
		return fmt.Sprintf("%s(%s %s %s)", not, g.predicate(s, depth-1), pick(g, "AND", "OR"), g.predicate(s, depth-1))
	case choice <= 4 && s.nesting > 0:
		return g.subqueryTest(s, k, not)
	case choice == 5:
		return fmt.Sprintf("(%s IS %sNULL)", value(), not)
	case choice == 6:
		list := []string{g.constant(k), g.constant(k), pick(g, g.constant(k), g.constant(k), value(), "NULL")}
		return fmt.Sprintf("(%s %sIN (%s))", value(), not, strings.Join(list, ", "))
	case choice == 7:
		return fmt.Sprintf("(%s %sBETWEEN %s AND %s)", value(), not, g.constant(k), value())
	case choice == 8:
		return fmt.Sprintf("(RTRIM(%s) %sLIKE '%s')", g.expr(s, text, depth-1), not, pick(g, "a%", "%b", "%ab%", "_b%", "%ue-1%", "%lo%-2_"))
	case choice == 9:
		return fmt.Sprintf("(%s IS %sDISTINCT FROM %s)", value(), not, value())
	}
	return fmt.Sprintf("(%s %s %s)", value(), g.comparison(), pick(g, value(), g.constant(k)))
}

func (g *Generator) aggregate(s scope, k kind) string {
	distinct := pick(g, "", "", "", "DISTINCT ")
	switch choice := g.IntN(4); {
	case k == number && choice == 0:
		return pick(g, "COUNT(*)", "COUNT("+distinct+g.expr(s.flat(), g.kind(), 1)+")")
	case k != text && choice == 3 && g.oneIn(4):
		return fmt.Sprintf("PERCENTILE_DISC(%s) WITHIN GROUP (ORDER BY %s)", pick(g, "0", "0.5", "1"), g.columnOf(s, k))
	case k <= float && choice <= 2:
		return "SUM(" + distinct + g.expr(s.flat(), k, 1) + ")"
	}
	return pick(g, "MIN(", "MAX(") + g.expr(s.flat(), k, 1) + ")"
}
