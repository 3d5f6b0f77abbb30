package bind_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mppd/internal/data/list"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

func TestNamesAndNullsOfAResult(t *testing.T) {
	c := plantest.Catalog(t, dialect.Mixed)
	plantest.Expect(t, func(sql string) (string, error) {
		fields := list.Map(plantest.Bound(t, c, sql).Fields, func(f plan.Field) string {
			if f.NotNull {
				return f.Name + " NOT NULL"
			}
			return f.Name
		})
		return strings.Join(fields, ", "), nil
	}, map[string]string{
		"SELECT * FROM store":                                                     "id NOT NULL, city, region",
		"SELECT * FROM store AS s (a, b)":                                         "a NOT NULL, b, region",
		"SELECT * FROM store JOIN customer USING (region)":                        "region, id NOT NULL, city, id NOT NULL, name, tier",
		"SELECT s.id, c.id FROM sale AS s LEFT JOIN customer AS c ON 1 = 1":       "id NOT NULL, id",
		"SELECT s.id, c.id FROM sale AS s FULL JOIN customer AS c ON s.id = c.id": "id, id",
		"SELECT id FROM sale GROUP BY ROLLUP (id)":                                "id",
		"SELECT id AS a FROM sale UNION SELECT region AS b FROM store":            "a",
		"SELECT n = ISNULL(store, 0), COALESCE(store, 0), id + 1 FROM sale":       "n NOT NULL, coalesce, ?column?",
		"SELECT city FROM store ORDER BY region":                                  "city",
		"WITH sale (x) AS (SELECT store FROM sale) SELECT * FROM sale":            "x",
	})
}

func TestParametersTakeTheirTypesFromTheirUse(t *testing.T) {
	q := plantest.Bound(t, plantest.Catalog(t, dialect.Postgres), "SELECT $1 FROM sale WHERE sold > $2 AND store = $3 LIMIT $4")
	if !q.Params[0].IsText() || !slices.Equal(q.Params[1:], []types.Type{types.Date, types.Int, types.BigInt}) {
		t.Errorf("the parameters are %v", q.Params)
	}
}

func TestNamesThatDoNotResolve(t *testing.T) {
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Mixed), map[string]sqlerr.Code{
		"SELECT »amout FROM sale":                                sqlerr.UndefinedColumn,
		"SELECT 1 FROM »sales":                                   sqlerr.UndefinedTable,
		"SELECT »sale.id FROM sale AS s":                         sqlerr.UndefinedTable,
		"SELECT »id FROM sale, store":                            sqlerr.AmbiguousColumn,
		"SELECT 1 FROM sale AS s, »store AS s":                   sqlerr.DuplicateAlias,
		"SELECT id AS x FROM sale WHERE »x > 1":                  sqlerr.UndefinedColumn,
		"SELECT 1 FROM sale AS s, (SELECT »s.id) AS d":           sqlerr.UndefinedTable,
		"SELECT 1 FROM sale JOIN store USING (»city)":            sqlerr.UndefinedColumn,
		"SELECT id AS x, store AS x FROM sale ORDER BY »x":       sqlerr.AmbiguousColumn,
		"SELECT id FROM sale ORDER BY »2":                        sqlerr.InvalidColumnReference,
		"WITH a AS (SELECT 1), »a AS (SELECT 2) SELECT 1":        sqlerr.DuplicateAlias,
		"WITH a AS (SELECT * FROM »b), b AS (SELECT 1) SELECT 1": sqlerr.UndefinedTable,
		"SELECT »no_such(1)":                                     sqlerr.UndefinedFunction,
	})
}

func TestQueriesThatHaveNoMeaning(t *testing.T) {
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Mixed), map[string]sqlerr.Code{
		"SELECT »id, SUM(amount) FROM sale":                       sqlerr.Grouping,
		"SELECT »store FROM sale GROUP BY store + 1":              sqlerr.Grouping,
		"SELECT (SELECT »s.id) FROM sale AS s GROUP BY store":     sqlerr.Grouping,
		"SELECT 1 FROM sale WHERE »SUM(amount) > 0":               sqlerr.Grouping,
		"SELECT MAX(»SUM(amount)) FROM sale":                      sqlerr.Grouping,
		"SELECT 1 FROM sale WHERE »RANK() OVER (ORDER BY id) = 1": sqlerr.Windowing,
		"SELECT DISTINCT store FROM sale ORDER BY »id":            sqlerr.InvalidColumnReference,
		"SELECT TOP »1 WITH TIES id FROM sale":                    sqlerr.Syntax,
		"SELECT 1 UNION »SELECT 1, 2":                             sqlerr.Syntax,
		"SELECT (»SELECT 1, 2)":                                   sqlerr.Syntax,
		"SELECT 1 FROM sale WHERE »sold":                          sqlerr.TypeMismatch,
	})
}

func TestNoArgumentsMakeACallAnInternalError(t *testing.T) {
	values := []string{"NULL", "1", "1.5", "'a'", "'a'::bytea", "CURRENT_DATE", "ARRAY[1]"}
	lists := []string{"", "*"}
	for _, x := range values {
		lists = append(lists, x)
		for _, y := range values {
			lists = append(lists, x+", "+y, x+", "+y+", "+y)
		}
	}
	unregistered := strings.Fields("COALESCE NULLIF ISNULL IIF CHOOSE GROUPING JSON_AGG JSON_OBJECT_AGG LAG NTILE PERCENTILE_CONT")
	for _, name := range slices.AppendSeq(unregistered, function.Names()) {
		for _, args := range lists {
			for _, d := range []dialect.Dialect{dialect.Synapse, dialect.Postgres} {
				call := fmt.Sprintf("%s(%s)", name, args)
				if _, err := plantest.BindExpr(d, call); err != nil && sqlerr.From(err).Code == sqlerr.Internal {
					t.Errorf("in %s, %s: %v", d, call, err)
				}
			}
		}
	}
}
