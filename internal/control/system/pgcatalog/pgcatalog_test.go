package pgcatalog_test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func start(t *testing.T) harness.Conn {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE SCHEMA "Odd.Schema"
		GO
		CREATE TABLE t (id int IDENTITY PRIMARY KEY, v nvarchar(9) DEFAULT 'a' CHECK (v <> ''), at datetimeoffset UNIQUE);
		CREATE TABLE "Odd.Schema".t (id int REFERENCES dbo.t (id) NOT ENFORCED, cost money); CREATE INDEX x ON "Odd.Schema".t (cost);
		CREATE TABLE "a ""b"" c" (n tinyint); CREATE TABLE "select" (n real); CREATE TABLE "1" (n bit); CREATE TABLE dbo.pg_class (n int);
		CREATE TABLE #t (n int); CREATE SEQUENCE q; COMMENT ON TABLE t IS 'note'
		GO
		CREATE VIEW v AS SELECT id FROM t`)
	return c
}

func TestOIDsAreUniqueAndReferToRows(t *testing.T) {
	c := start(t)
	for target, references := range map[string]string{
		"pg_class": `pg_attribute.attrelid pg_attrdef.adrelid pg_index.indrelid pg_index.indexrelid pg_constraint.conrelid
			pg_constraint.confrelid pg_constraint.conindid pg_sequence.seqrelid pg_description.classoid`,
		"pg_type":      "pg_attribute.atttypid pg_type.typelem pg_type.typarray pg_proc.prorettype pg_sequence.seqtypid",
		"pg_namespace": "pg_class.relnamespace pg_type.typnamespace pg_proc.pronamespace pg_constraint.connamespace",
		"pg_roles":     "pg_class.relowner pg_namespace.nspowner pg_database.datdba",
		"pg_collation": "pg_attribute.attcollation pg_type.typcollation",
		"pg_am":        "pg_class.relam",
	} {
		c.Expect("SELECT oid FROM "+target+" GROUP BY oid HAVING COUNT(*) > 1", "")
		for reference := range strings.FieldsSeq(references) {
			view, _, _ := strings.Cut(reference, ".")
			c.Expect(fmt.Sprintf("SELECT COUNT(*) > 0, COUNT(*) - COUNT(x.oid) FROM %s LEFT JOIN %s AS x ON x.oid = %s WHERE %[3]s <> 0",
				view, target, reference), "t|0")
		}
	}
}

func TestNamesOfOIDsReadBack(t *testing.T) {
	c := start(t)
	for _, path := range []string{"dbo", `"Odd.Schema", dbo`, "''"} {
		c.Run("SET search_path = " + path)
		for view, kind := range map[string]string{"pg_class": "regclass", "pg_type": "regtype", "pg_namespace": "regnamespace", "pg_roles": "regrole"} {
			c.Expect(fmt.Sprintf("SELECT oid::%s FROM %s WHERE to_%[1]s(oid::%[1]s::text)::oid IS DISTINCT FROM oid", kind, view), "")
		}
	}
	for kind, code := range map[string]string{"regclass": "42P01", "regtype": "42704", "regnamespace": "3F000", "regproc": "42883"} {
		c.Fails("SELECT 'missing'::"+kind, code)
		c.Expect(fmt.Sprintf("SELECT to_%s('missing'), 0::%[1]s, 999999999::%[1]s", kind), "NULL|-|999999999")
	}
}

func TestKeptRowsAreOfTheReadersOwnCatalog(t *testing.T) {
	server := harness.Start(t, control.Config{})
	c, other := server.Connect(t), server.Connect(t)
	const tables = "SELECT relname FROM pg_class WHERE relkind = 'r' AND LEN(relname) = 1 ORDER BY 1"
	for _, step := range []struct{ sql, own, others string }{
		{"CREATE TABLE a (n int); CREATE USER ann WITHOUT LOGIN", "a", "a"},
		{"BEGIN; CREATE TABLE b (n int)", "a\nb", "a"},
		{"ROLLBACK", "a", "a"},
		{"CREATE TEMPORARY TABLE c (n int)", "a\nc", "a"},
		{"DROP TABLE c; EXECUTE AS USER = 'ann'", "", "a"},
		{"REVERT; GRANT SELECT ON a TO ann; EXECUTE AS USER = 'ann'", "a", "a"},
	} {
		c.Run(step.sql)
		c.Expect(tables, step.own)
		other.Expect(tables, step.others)
	}
}
