package system_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mppd/internal/control"
	"mppd/internal/control/system"
	"mppd/internal/sql/schema"
	"mppd/test/harness"
)

// A view makes only the rows of the tables that its filters name. That must not lose any that pass them.
func TestFilteredSystemViews(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE parent (id int IDENTITY PRIMARY KEY, n int DEFAULT 1) WITH (PARTITION (n RANGE FOR VALUES (5)));
		CREATE TABLE Child (id int REFERENCES parent (id) NOT ENFORCED, v varchar(9), UNIQUE (v)) WITH (HEAP);
		CREATE INDEX by_id ON child (id); CREATE STATISTICS of_v ON child (v); INSERT INTO parent (n) VALUES (1), (9)`)
	c.Run("CREATE VIEW plain AS SELECT n FROM parent")
	c.Run("CREATE MATERIALIZED VIEW kept WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT n, COUNT_BIG(*) AS k FROM parent GROUP BY n")
	c.Run("CREATE PROCEDURE p @x int AS SELECT 1")
	views := c.Run(`SELECT table_schema + '.' + table_name FROM (SELECT nspname, relname FROM pg_class AS r JOIN pg_namespace AS n ON n.oid = relnamespace
		WHERE nspname IN ('pg_catalog', 'information_schema') UNION SELECT 'sys', name FROM sys.all_objects WHERE is_ms_shipped = 1) AS v (table_schema, table_name)`)
	tried := 0
	for view := range strings.SplitSeq(views, "\n") {
		for _, column := range strings.Fields(`object_id parent_object_id name oid attrelid adrelid conrelid indrelid relid
			table_name tablename viewname relname`) {
			counts, err := c.Try(fmt.Sprintf("SELECT TOP 12 %s, COUNT(*) FROM %s WHERE %[1]s IS NOT NULL GROUP BY %[1]s ORDER BY 1 DESC", column, view))
			if err != nil || counts == "" {
				continue
			}
			for line := range strings.SplitSeq(counts, "\n") {
				at := strings.LastIndex(line, "|") // an operator's name may have one too
				value, count := line[:at], line[at+1:]
				c.Expect(fmt.Sprintf("SELECT COUNT(*) FROM %s WHERE %s = '%s'", view, column, value), count)
				tried++
			}
		}
	}
	if tried < 200 {
		t.Errorf("only %d filters were tried", tried)
	}
	c.Expect("SELECT c.name FROM sys.columns AS c JOIN sys.tables AS t ON t.object_id = c.object_id WHERE t.name = 'CHILD' ORDER BY 1", "id\nv")
	c.Expect("SELECT attname FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE relname = 'parent' ORDER BY 1", "id\nn")
}

// Rows are not checked as a view makes them, but the optimizer and the protocols trust its columns.
func TestRowsFitTheirColumns(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	name := func(letter string) string { return strings.Repeat(letter, 128) }
	c.Run(strings.NewReplacer("$T", name("t"), "$C", name("c"), "$X", name("x"), "$S", name("s"), "$U", name("u")).Replace(`CREATE SCHEMA $S
		GO
		CREATE TABLE $S.$T ($C int IDENTITY PRIMARY KEY, v varchar(9) MASKED WITH (FUNCTION = 'email()') DEFAULT 'a' CHECK (v <> ''), n int UNIQUE)
			WITH (DISTRIBUTION = HASH(n), PARTITION (n RANGE FOR VALUES (5)));
		CREATE INDEX $X ON $S.$T (v); CREATE STATISTICS s ON $S.$T (n); INSERT $S.$T (n) VALUES (1), (9);
		CREATE TABLE child (id int REFERENCES $S.$T ($C) NOT ENFORCED) WITH (DISTRIBUTION = REPLICATE, HEAP);
		CREATE SEQUENCE q; CREATE RESTORE POINT $X; CREATE USER $U WITH PASSWORD = 'x'; GRANT SELECT ON child TO $U;
		SELECT v, COUNT(*) FROM $S.$T JOIN child ON id = $C GROUP BY v
		GO
		CREATE MATERIALIZED VIEW kept AS SELECT id, COUNT_BIG(*) AS k FROM child GROUP BY id
		GO
		CREATE PROCEDURE p @x int AS SELECT * FROM kept
		GO
		BEGIN; DELETE $S.$T WHERE n = 1`))
	named, values := map[schema.ID]string{}, 0
	for view := range strings.SplitSeq(c.Run("SELECT name FROM sys.all_objects WHERE is_ms_shipped = 1 AND type = 'V' AND SCHEMA_NAME(schema_id) = 'sys'"), "\n") {
		table := system.Lookup("sys", view).Table
		if other := named[table.ID]; other != "" {
			t.Errorf("%s has the ID of %s", view, other)
		}
		named[table.ID] = view
		results, err := c.PgConn().Exec(t.Context(), "SELECT * FROM sys."+view).ReadAll()
		harness.Must(t, err)
		for i, column := range table.Columns {
			misfit := slices.IndexFunc(results[0].Rows, func(row [][]byte) bool {
				isTooLong := column.Type.IsText() && column.Type.Length > 0 && utf8.RuneCount(row[i]) > column.Type.Length
				return isTooLong || column.NotNull && row[i] == nil
			})
			if misfit >= 0 {
				t.Errorf("%s.%s, a %s, has %q", view, column.Name, column.Type, results[0].Rows[misfit][i])
			}
			values += len(results[0].Rows)
		}
	}
	if values < 1000 {
		t.Errorf("only %d values were checked", values)
	}
}
