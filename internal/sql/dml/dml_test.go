package dml_test

import (
	"fmt"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
	"mppd/test/plantest"
)

const account = `account (id int IDENTITY, code int NOT NULL UNIQUE, credit int DEFAULT 7 CHECK (credit >= 0))`

func writeOf(t *testing.T, d dialect.Dialect, sql string) *plan.Write {
	return plantest.Nodes[*plan.Write](plantest.Bound(t, plantest.Catalog(t, d, account), sql))[0]
}

func TestWhatAStatementWrites(t *testing.T) {
	const merge = "MERGE account AS a USING store AS s ON a.code = s.id "
	plantest.Expect(t, func(sql string) (string, error) {
		w := writeOf(t, dialect.Mixed, sql)
		return fmt.Sprintf("%s: %d values, %d checks, changes %v", w, len(w.Values), len(w.Checks), w.Assigned), nil
	}, map[string]string{
		"INSERT account VALUES (1, DEFAULT)":                          "Insert into dbo.account: 3 values, 1 checks, changes []",
		"DELETE a FROM store AS s, account AS a":                      "Delete from dbo.account: 0 values, 0 checks, changes []",
		"UPDATE account SET credit = 1, code = code":                  "Update dbo.account: 3 values, 1 checks, changes [2]",
		"UPDATE store SET region = 1 FROM sale AS s, store AS t":      "Update dbo.store: 3 values, 0 checks, changes [2]",
		"WITH c AS (SELECT city AS x FROM store) UPDATE c SET x = ''": "Update dbo.store: 3 values, 0 checks, changes [1]",
		merge + "WHEN MATCHED THEN UPDATE SET credit = 0;":            "Merge into dbo.account: 3 values, 1 checks, changes [2]",
		"INSERT account VALUES (1, 2) ON CONFLICT DO NOTHING":         "Merge into dbo.account: 3 values, 1 checks, changes []",
	})
}

func TestMergeKeepsOnlyTheUnmatchedRowsThatAClauseNeeds(t *testing.T) {
	const inserts, deletes = " WHEN NOT MATCHED THEN INSERT (code) VALUES (s.id)", " WHEN NOT MATCHED BY SOURCE THEN DELETE"
	c := plantest.Catalog(t, dialect.Mixed, account)
	for clauses, want := range map[string]plan.JoinKind{
		" WHEN MATCHED THEN DELETE": plan.Inner,
		inserts:                     plan.Left,
		deletes:                     plan.Left,
		inserts + deletes:           plan.Full,
	} {
		q := plantest.Bound(t, c, "MERGE account AS a USING store AS s ON a.code = s.id"+clauses+";")
		if join := plantest.Nodes[*plan.Join](q)[0]; join.Kind != want {
			t.Errorf("%s: %s", clauses, join)
		}
	}
}

func TestOnlyPostgresFillsFromTheLeft(t *testing.T) {
	const short = "INSERT INTO store VALUES (%s1, 'Oslo')"
	if w := writeOf(t, dialect.Postgres, fmt.Sprintf(short, "")); len(w.Values) != 3 {
		t.Errorf("the row has the values %v", w.Values)
	}
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Synapse), map[string]sqlerr.Code{fmt.Sprintf(short, "»"): sqlerr.Syntax})
}

func TestErrors(t *testing.T) {
	const merge = "MERGE account AS a USING store AS s ON a.code = s.id "
	plantest.BindErrors(t, plantest.Catalog(t, dialect.Mixed, account), map[string]sqlerr.Code{
		"INSERT account (code) VALUES (1), (»2, 3)":                        sqlerr.Syntax,
		"INSERT account (code) »SELECT 1, 2":                               sqlerr.Syntax,
		"INSERT account (code, »code) VALUES (1, 2)":                       sqlerr.DuplicateColumn,
		"INSERT account (»cod) VALUES (1)":                                 sqlerr.UndefinedColumn,
		"INSERT account (code, »id) VALUES (1, 2)":                         sqlerr.GeneratedAlways,
		"INSERT account (code) VALUES (»NEWID())":                          sqlerr.TypeMismatch,
		"INSERT account VALUES (1, 2) »ON CONFLICT (credit) DO NOTHING":    sqlerr.InvalidColumnReference,
		"INSERT account VALUES (1, 2) ON CONFLICT DO »UPDATE SET code = 1": sqlerr.Syntax,
		"UPDATE account SET »id = 1":                                       sqlerr.GeneratedAlways,
		"UPDATE account SET code = »MAX(code)":                             sqlerr.Grouping,
		"UPDATE store SET »c.region = 1 FROM customer AS c":                sqlerr.UndefinedColumn,
		"UPDATE »store SET city = '' FROM store AS a, store AS b":          sqlerr.DuplicateAlias,
		merge + "WHEN NOT MATCHED THEN INSERT (code) VALUES (»credit);":    sqlerr.UndefinedColumn,
		merge + "WHEN NOT MATCHED BY SOURCE AND »region = 1 THEN DELETE;":  sqlerr.UndefinedColumn,
	})
}
