package ddl_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/test/plantest"
)

func create(t *testing.T, sql string) (*schema.Table, error) {
	s := plantest.Parse[*ast.CreateTable](t, dialect.Mixed, sql)
	table, _, err := ddl.Table(plantest.Catalog(t, dialect.Mixed), s, schema.Object{Schema: "dbo", Name: "t"}, nil, nil)
	return table, err
}

func TestDesignOfANewTable(t *testing.T) {
	plantest.Expect(t, func(definition string) (string, error) {
		table, err := create(t, "CREATE TABLE t "+definition)
		if err != nil {
			return "", err
		}
		text := fmt.Sprint(table.Distribution.Method, table.Distribution.Keys)
		for _, x := range table.AllIndexes() {
			text += fmt.Sprintf(", %d %s", x.Number, x.Kind)
		}
		return text, nil
	}, map[string]string{
		"(a int)": "ROUND_ROBIN[], 1 CLUSTERED COLUMNSTORE",
		"(a int, b int) WITH (HEAP, DISTRIBUTION = HASH(b, a))":     "HASH[2 1], 0 HEAP",
		"(a int PRIMARY KEY CLUSTERED, b int UNIQUE)":               "ROUND_ROBIN[], 1 CLUSTERED, 2 NONCLUSTERED",
		"(a int UNIQUE NOT ENFORCED) WITH (HEAP)":                   "ROUND_ROBIN[], 0 HEAP",
		"WITH (DISTRIBUTION = REPLICATE) AS SELECT * FROM customer": "REPLICATE[], 1 CLUSTERED COLUMNSTORE",
	})
}

func TestInvalidTables(t *testing.T) {
	const partitioned = "CREATE TABLE t (a int) WITH (PARTITION (a RANGE FOR VALUES "
	plantest.Errors(t, func(sql string) error {
		_, err := create(t, sql)
		return err
	}, map[string]sqlerr.Code{
		"CREATE TABLE t (a int, »A int)":                                 sqlerr.DuplicateColumn,
		"CREATE TABLE t (a int) WITH (DISTRIBUTION = HASH(»b))":          sqlerr.UndefinedColumn,
		"CREATE TABLE t (a int PRIMARY KEY, b int »PRIMARY KEY)":         sqlerr.InvalidTableDefinition,
		"CREATE TABLE »t (a int IDENTITY, b int IDENTITY)":               sqlerr.InvalidTableDefinition,
		"CREATE TABLE »t (a int IDENTITY) WITH (DISTRIBUTION = HASH(a))": sqlerr.InvalidTableDefinition,
		"CREATE TABLE »t (a int MASKED WITH (FUNCTION = 'email()'))":     sqlerr.TypeMismatch,
		"CREATE TABLE t (a int CHECK (»b > 0))":                          sqlerr.UndefinedColumn,
		"CREATE TABLE t AS »SELECT id, id FROM sale":                     sqlerr.DuplicateColumn,
		partitioned + "(2, 1, »2)))":                                     sqlerr.InvalidTableDefinition,
		partitioned + "(»1.5)))":                                         sqlerr.InvalidParameter,
	})
}

func TestAlterRewritesRowsOnlyIfItMustAndLeavesTheOldDefinition(t *testing.T) {
	old, err := create(t, `CREATE TABLE t (id int CONSTRAINT pk PRIMARY KEY, name varchar(9) CONSTRAINT uq UNIQUE,
		n int CONSTRAINT ck CHECK (n > 0), note varchar(9) DEFAULT '') WITH (DISTRIBUTION = HASH(id))`)
	if err != nil {
		t.Fatal(err)
	}
	old.Checks[0].ID = 1 // as storing it would; a check with none is new
	c := plantest.Catalog(t, dialect.Mixed)
	before, _ := json.Marshal(old)
	plantest.Expect(t, func(action string) (string, error) {
		_, q, err := ddl.Alter(c, old, plantest.Parse[*ast.AlterTable](t, dialect.Mixed, "ALTER TABLE t "+action), nil)
		if after, _ := json.Marshal(old); !bytes.Equal(before, after) {
			t.Fatalf("%s changed the old definition to %s", action, after)
		}
		switch {
		case q == nil:
			return "nothing", err
		case plantest.Nodes[*plan.Write](q)[0].RowID == nil:
			return "tests", plan.Check(q)
		}
		return "rewrites", plan.Check(q)
	}, map[string]string{
		"ADD x int":                          "nothing",
		"ADD x int NOT NULL DEFAULT 1":       "rewrites",
		"ADD CHECK (n < 9)":                  "tests",
		"ADD CHECK (n < 9) NOT VALID":        "nothing",
		"ADD UNIQUE (n)":                     "rewrites",
		"ALTER COLUMN name TYPE varchar(20)": "nothing",
		"ALTER COLUMN note TYPE varchar(5)":  "rewrites",
		"ALTER COLUMN note DROP DEFAULT":     "nothing",
		"ALTER COLUMN n SET NOT NULL":        "rewrites",
		"DROP COLUMN note":                   "nothing",
		"DROP CONSTRAINT ck":                 "nothing",
		"DROP COLUMN id":                     "error 2BP01",
		"ALTER COLUMN id DROP NOT NULL":      "error 42P16",
		"DROP CONSTRAINT missing":            "error 42704",
	})
}
