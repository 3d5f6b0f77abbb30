package query_test

import (
	"strings"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/test/plantest"
)

func sameExprs(t *testing.T, d dialect.Dialect, cases map[string]string) {
	t.Helper()
	for written, meant := range cases {
		if !ast.Same(plantest.ParseExpr(t, d, written), plantest.ParseExpr(t, d, meant)) {
			t.Errorf("in %s, %s is not %s", d, written, meant)
		}
	}
}

func TestPrecedence(t *testing.T) {
	for _, d := range []dialect.Dialect{dialect.Mixed, dialect.Synapse, dialect.Postgres} {
		sameExprs(t, d, map[string]string{
			"a - b - c * d % e":           "(a - b) - ((c * d) % e)",
			"a OR NOT b = c AND d":        "a OR ((NOT (b = c)) AND d)",
			"a BETWEEN b AND c + 1 AND d": "(a BETWEEN b AND (c + 1)) AND d",
			"NOT a + b IS NULL":           "NOT ((a + b) IS NULL)",
			"-a::int":                     "-(a::int)",
			"a || b + c LIKE d":           "(a || (b + c)) LIKE d",
		})
	}
	sameExprs(t, dialect.Synapse, map[string]string{
		"a | b + c":  "(a | b) + c",
		"a ^ b * c":  "a ^ (b * c)",
		"a / -b * c": "a / -(b * c)",
	})
	sameExprs(t, dialect.Postgres, map[string]string{
		"a | b + c":     "a | (b + c)",
		"-a ^ b * c":    "((-a) ^ b) * c",
		"a / -b * c":    "(a / (-b)) * c",
		"a = b IN (c)":  "a = (b IN (c))",
		"a = b IS NULL": "(a = b) IS NULL",
	})
}

func TestSpellingsOfOneThing(t *testing.T) {
	sameExprs(t, dialect.Mixed, map[string]string{
		"a != b":                       "a <> b",
		"a !< b":                       "a >= b",
		"a NOTNULL":                    "a IS DISTINCT FROM NULL",
		"a !~~* b":                     "a NOT ILIKE b",
		"a NOT IN (SELECT b)":          "a <> ALL (SELECT b)",
		"a BETWEEN SYMMETRIC b AND c":  "a BETWEEN b AND c OR a BETWEEN c AND b",
		"CONVERT(int, a)":              "CAST(a AS int)",
		"[a]]b] /* one /* two */ */":   `"a]b"`,
		"f(a ORDER BY b)":              "f(a) WITHIN GROUP (ORDER BY b)",
		"f(a) OVER (ROWS 1 PRECEDING)": "f(a) OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)",
		"(SELECT a FROM t LEFT OUTER JOIN u ON b ORDER BY a ASC)": "(SELECT a FROM t LEFT JOIN u ON b ORDER BY a NULLS FIRST)",
	})
}

func TestIntersectBindsTighterThanUnion(t *testing.T) {
	union, _ := plantest.Parse[*ast.Query](t, dialect.Mixed, "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3").Body.(*ast.SetOperation)
	if right, ok := union.Operands[1].(*ast.SetOperation); union.Op != ast.Union || !ok || right.Op != ast.Intersect {
		t.Errorf("got %s of %T and %T", union.Op, union.Operands[0], union.Operands[1])
	}
}

func TestErrorsPointAtTheFirstTokenThatCannotFollow(t *testing.T) {
	plantest.Errors(t, func(sql string) error {
		_, err := parser.Script(sql, dialect.Mixed.Only())
		return err
	}, map[string]sqlerr.Code{
		"SELECT a, »FROM t":                   sqlerr.Syntax,
		"SELECT (1 + 2»":                      sqlerr.Syntax,
		"SELECT 'é', »'open":                  sqlerr.Syntax,
		"SELECT a IN (»)":                     sqlerr.Syntax,
		"SELECT a BETWEEN 1 »OR 2":            sqlerr.Syntax,
		"SELECT CASE a »END":                  sqlerr.Syntax,
		"SELECT 1 FROM t JOIN u »WHERE a":     sqlerr.Syntax,
		"UPDATE t SET a »1":                   sqlerr.Syntax,
		"SELECT f() OVER (»ROWS 1 FOLLOWING)": sqlerr.Windowing,
		"SELECT f() OVER (»ROWS BETWEEN CURRENT ROW AND 1 PRECEDING)": sqlerr.Windowing,
	})
}

func TestDeepNestingIsAnErrorAndNotAStackOverflow(t *testing.T) {
	for _, unit := range []string{"(", "- ", "NOT ", "1 + ", "(SELECT ", "f("} {
		_, err := parser.Expr(strings.Repeat(unit, 100_000)+"1", dialect.Mixed)
		if err == nil || sqlerr.From(err).Code != sqlerr.TooComplex {
			t.Errorf("%q: got %v", unit, err)
		}
	}
}
