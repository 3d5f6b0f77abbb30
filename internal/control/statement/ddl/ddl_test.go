package ddl_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestEachKindIsCreatedAndDroppedOnce(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int)")
	for _, test := range []struct{ kind, name, definition, duplicate, missing string }{
		{"DATABASE", "x", "", "42P04", "3D000"},
		{"SCHEMA", "x", "", "42P06", "3F000"},
		{"TABLE", "x", "(n int)", "42P07", "42P01"},
		{"VIEW", "x", "AS SELECT n FROM t", "42P07", "42P01"},
		{"SEQUENCE", "x", "", "42P07", "42P01"},
		{"FUNCTION", "x", "() RETURNS int AS BEGIN RETURN 1 END", "42P07", "42883"},
		{"INDEX", "x ON t", "(n)", "42P07", "42704"},
	} {
		create, drop := "CREATE "+test.kind, "DROP "+test.kind
		definition := create + " " + test.name + " " + test.definition
		s.Expect([][2]string{
			{"BEGIN", "BEGIN"},
			{definition, create},
			{"ROLLBACK", "ROLLBACK"},
			{definition, create},
			{strings.ToUpper(definition), test.duplicate},
			{drop + " " + test.name, drop},
			{drop + " " + test.name, test.missing},
			{drop + " IF EXISTS " + test.name, "NOTICE " + test.missing + ", " + drop},
		})
	}
}

func TestRefusedStatementChangesNothing(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE t WITH (PARTITION (n RANGE FOR VALUES (5))) AS SELECT value AS n, 0 AS m FROM generate_series(1, 9);
		CREATE TABLE stage AS SELECT * FROM t`)
	c.Run("CREATE SCHEMA s")
	c.Run("CREATE VIEW s.v AS SELECT 1 AS n")
	state := func() string {
		return c.Run("SELECT script FROM sys.database_script ORDER BY ordinal") + c.Run("SELECT SUM(n), (SELECT SUM(n) FROM stage) FROM t")
	}
	before := state()
	for sql, code := range map[string]string{
		"DROP TABLE t, missing":                                                 "42P01",
		"DROP TABLE stage, s.v":                                                 "42809",
		"DROP SCHEMA s":                                                         "2BP01",
		"DROP SCHEMA dbo CASCADE":                                               "42501",
		"TRUNCATE TABLE t, missing":                                             "42P01",
		"CREATE TABLE x AS SELECT 1 / m AS n FROM t":                            "22012",
		"CREATE OR ALTER VIEW t AS SELECT 1 AS n":                               "42P07",
		"CREATE UNIQUE INDEX x ON t (m)":                                        "23505",
		"RENAME OBJECT stage TO T":                                              "42P07",
		"EXEC sp_rename 't.n', 'M', 'COLUMN'":                                   "42701",
		"ALTER SCHEMA missing TRANSFER t":                                       "3F000",
		"ALTER TABLE stage SWITCH TO t":                                         "42P16",
		"ALTER TABLE stage SWITCH TO t PARTITION 1":                             "55000",
		"ALTER TABLE stage SWITCH TO t PARTITION 1 WITH (TRUNCATE_TARGET = ON)": "23514",
	} {
		c.Fails(sql, code)
		if after := state(); after != before {
			t.Fatalf("%s leaves\n%s\nof\n%s", sql, after, before)
		}
	}
}

func TestSplitAndMergeKeepEachRowInItsPartition(t *testing.T) {
	c := harness.Start(t, control.Config{Distributions: 2}).Connect(t)
	c.Run("CREATE TABLE t WITH (PARTITION (n RANGE LEFT FOR VALUES ())) AS SELECT value AS n FROM generate_series(1, 100)")
	r, isBoundary := rand.New(rand.NewPCG(1, 0)), map[int]bool{}
	for range 25 {
		at := 20 * r.IntN(6)
		c.Run(fmt.Sprintf("ALTER TABLE t %s RANGE (%d)", map[bool]string{false: "SPLIT", true: "MERGE"}[isBoundary[at]], at))
		isBoundary[at] = !isBoundary[at]
		var want []string
		previous := 0
		for n := range 101 {
			if isBoundary[n] {
				want = append(want, fmt.Sprint(n-previous))
				previous = n
			}
		}
		want = append(want, fmt.Sprint(100-previous))
		c.Expect("SELECT rows FROM sys.partitions WHERE object_id = OBJECT_ID('t') ORDER BY partition_number", strings.Join(want, "\n"))
	}
}
