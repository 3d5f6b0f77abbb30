package definition_test

import (
	"fmt"
	"testing"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/parser"
	"mppd/test/plantest"
)

func TestColumns(t *testing.T) {
	plantest.Expect(t, func(column string) (string, error) {
		columns, err := parser.Columns("c " + column)
		if err != nil {
			return "", err
		}
		c := columns[0]
		text := fmt.Sprint(c.Type.Name, c.Type.Args)
		if c.NotNull {
			text += " not null"
		}
		if c.Identity != nil {
			text += fmt.Sprintf(" from %d by %d", c.Identity.Seed, c.Identity.Step)
		}
		if c.Default != nil {
			text += fmt.Sprintf(" %s=%s", c.DefaultName.Text, c.DefaultText)
		}
		return text, nil
	}, map[string]string{
		"DECIMAL(9, 2) NOT NULL":                          "decimal[9 2] not null",
		"timestamp(3) WITH TIME ZONE":                     "timestamp with time zone[3]",
		"int IDENTITY(-10, -5)":                           "int[] from -10 by -5",
		"bigserial":                                       "bigint[] from 1 by 1",
		"int GENERATED ALWAYS AS IDENTITY (MINVALUE 5)":   "int[] from 5 by 1",
		"int GENERATED ALWAYS AS IDENTITY (INCREMENT -2)": "int[] from -1 by -2",
		"int CONSTRAINT d DEFAULT 1 +  2 NOT NULL":        "int[] not null d=1 +  2",
		"int DEFAULT NULL NULL":                           "int[] =NULL",
	})
}

func TestTableOptionsInBothSpellings(t *testing.T) {
	const design = "DISTRIBUTION = HASH(a, b), CLUSTERED INDEX (b DESC), PARTITION (a RANGE RIGHT FOR VALUES (1, 2))"
	for d, options := range map[dialect.Dialect]string{dialect.Synapse: design, dialect.Postgres: "fillfactor = 70, design = '" + design + "'"} {
		o := plantest.Parse[*ast.CreateTable](t, d, "CREATE TABLE t (a int, b int) WITH ("+options+")").Options
		got := fmt.Sprintln(len(o.HashColumns), o.Storage.Kind, o.Storage.Columns[0].Descending, o.Partitioning.Right, len(o.Partitioning.Boundaries))
		if got != "2 CLUSTERED true true 2\n" {
			t.Errorf("in %s, got %s", d, got)
		}
	}
}

func TestAViewKeepsJustTheTextOfItsQuery(t *testing.T) {
	const query = "SELECT 'é' /* why */ AS a"
	if s := plantest.Parse[*ast.CreateView](t, dialect.Mixed, "CREATE VIEW v AS  "+query+" ; "); s.Text != query {
		t.Errorf("got %q", s.Text)
	}
}

func TestTimesOfASchedule(t *testing.T) {
	s := plantest.Parse[*ast.CreateSchedule](t, dialect.Mixed, "CREATE SCHEDULE s FOR RESTORE POINT EVERY DAY AT '02:30' KEEP 2 WEEKS")
	if s.Every != 24*time.Hour || *s.At != 150*time.Minute || s.Keep != 14*24*time.Hour {
		t.Errorf("every %s at %s, kept for %s", s.Every, s.At, s.Keep)
	}
}

func TestErrors(t *testing.T) {
	const schedule = "CREATE SCHEDULE s FOR RESTORE POINT EVERY "
	plantest.Errors(t, func(sql string) error {
		_, err := parser.Script(sql, dialect.Mixed.Only())
		return err
	}, map[string]sqlerr.Code{
		"CREATE TABLE t (a int NULL »NOT NULL)":                        sqlerr.Syntax,
		"CREATE TABLE t (a int DEFAULT 1 »DEFAULT 2)":                  sqlerr.Syntax,
		"CREATE TABLE t (a int IDENTITY(»9223372036854775808, 1))":     sqlerr.Syntax,
		"CREATE TABLE t (a int, b »AS a + 1)":                          sqlerr.FeatureNotSupported,
		"CREATE TABLE t (a int MASKED WITH (FUNCTION = »'random(1)'))": sqlerr.InvalidParameter,
		"CREATE TABLE t (a int) WITH (DISTRIBUTION = »RANDOM)":         sqlerr.Syntax,
		"CREATE TABLE t (a int) WITH (HEAP, »CLUSTERED INDEX (a))":     sqlerr.InvalidTableDefinition,
		"CREATE TABLE t (a int) WITH (design = »'HEAP, HEAP')":         sqlerr.InvalidTableDefinition,
		"CREATE VIEW v WITH (DIALECT = »oracle) AS SELECT 1":           sqlerr.InvalidParameter,
		"CREATE INDEX i ON t (»)":                                      sqlerr.Syntax,
		schedule + "»0 DAYS KEEP 1 DAY":                                sqlerr.InvalidParameter,
		schedule + "DAY KEEP »36501 DAYS":                              sqlerr.InvalidParameter,
		schedule + "DAY AT »'24:00' KEEP 1 DAY":                        sqlerr.InvalidParameter,
	})
}
