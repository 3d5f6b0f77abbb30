package permit_test

import (
	"slices"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/data/sqlerr"
	"mppd/test/harness"
)

// Each statement must be refused while any one of its permissions is missing, and run with them all.
func TestPermissionsAreNeededAndSuffice(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run(`CREATE TABLE t (n int PRIMARY KEY); CREATE TABLE plain (n int); CREATE TABLE target (n int);
		CREATE TABLE masked (n int MASKED WITH (FUNCTION = 'default()')); CREATE TABLE filtered (n int);
		CREATE USER ann WITHOUT LOGIN; GRANT ALTER ON target TO ann`,
		"CREATE VIEW v AS SELECT 1 AS n",
		"CREATE FUNCTION shown(@n int) RETURNS TABLE AS RETURN SELECT 1 AS ok WHERE @n = 0",
		"CREATE SECURITY POLICY p ADD FILTER PREDICATE dbo.shown(n) ON dbo.filtered")
	try := func(sql string, permissions []string) error {
		s.Run("BEGIN")
		for _, permission := range permissions {
			s.Run("GRANT " + permission + " TO ann")
		}
		s.Run("EXECUTE AS USER = 'ann'")
		defer s.Run("ROLLBACK; REVERT")
		return s.RunBatch(t.Context(), sql, &harness.Events{})
	}
	const inSchema = "ALTER ON SCHEMA::dbo"
	for _, test := range []struct {
		sql    string
		needed []string
	}{
		{"CREATE TABLE #x (n int)", nil},
		{"DROP TABLE IF EXISTS missing", nil},
		{"CREATE TABLE x (n int)", []string{"CREATE TABLE", inSchema}},
		{"CREATE TABLE x (n int REFERENCES t (n) NOT ENFORCED)", []string{"CREATE TABLE", inSchema, "REFERENCES ON t"}},
		{"CREATE OR ALTER VIEW x AS SELECT 2 AS n", []string{"CREATE VIEW", inSchema}},
		{"CREATE OR ALTER VIEW v AS SELECT 2 AS n", []string{"ALTER ON v"}},
		{"DROP TABLE t", []string{inSchema}},
		{"DROP TABLE t, plain", []string{"CONTROL ON t", "CONTROL ON plain"}},
		{"CREATE INDEX x ON masked (n)", []string{"ALTER ON masked"}},
		{"ALTER TABLE plain SWITCH TO target", []string{"ALTER ON plain", "SELECT ON plain"}},
		{"ALTER TABLE masked SWITCH TO target", []string{"ALTER ON masked", "SELECT ON masked", "UNMASK"}},
		{"ALTER TABLE filtered SWITCH TO target", []string{"ALTER ON filtered", "SELECT ON filtered", "ALTER ANY SECURITY POLICY"}},
		{"EXPLAIN SELECT n FROM t", []string{"SHOWPLAN", "SELECT ON t"}},
	} {
		if err := try(test.sql, test.needed); err != nil {
			t.Errorf("%s: %v", test.sql, err)
		}
		for i, missing := range test.needed {
			err := try(test.sql, slices.Delete(slices.Clone(test.needed), i, i+1))
			if err == nil || sqlerr.From(err).Code != sqlerr.InsufficientPrivilege {
				t.Errorf("%s without %s gives %v", test.sql, missing, err)
			}
		}
	}
}

func TestErrorsOfMaintenanceShowOnlyWhatTheUserMaySee(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (n int); INSERT t VALUES (4711), (4711); CREATE USER ann WITHOUT LOGIN; GRANT ALTER ON t TO ann")
	for verb, isShown := range map[string]bool{"GRANT": true, "DENY": false} {
		c.Run(verb + " SELECT ON t TO ann; EXECUTE AS USER = 'ann'")
		if e := c.Fails("CREATE UNIQUE INDEX x ON t (n)", "23505"); strings.Contains(e.Message+e.Detail, "4711") != isShown {
			t.Errorf("after %s the error is %q, %q", verb, e.Message, e.Detail)
		}
		c.Run("REVERT")
	}
}
