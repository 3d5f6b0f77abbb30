package security_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

// A user may read a table if a grant reaches it and no denial does, by way of any role and any scope.
func TestGrantsMatchAModel(t *testing.T) {
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE t (n int); CREATE USER ann WITHOUT LOGIN; CREATE ROLE team; CREATE ROLE staff; ALTER ROLE staff ADD MEMBER team`)
	type grant struct{ scope, grantee string }
	r, verbs, isMember := rand.New(rand.NewPCG(1, 0)), map[grant]string{}, false
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	outcomes := map[bool]int{}
	for range 150 {
		g := grant{pick("", "ON SCHEMA::dbo", "ON t"), pick("ann", "staff", "public")}
		verbs[g] = pick("GRANT", "GRANT", "GRANT", "REVOKE", "REVOKE", "REVOKE", "REVOKE", "DENY")
		c.Run(fmt.Sprintf("%s SELECT %s TO %s", verbs[g], g.scope, g.grantee))
		if r.IntN(5) == 0 {
			isMember = !isMember
			c.Run(fmt.Sprintf("ALTER ROLE team %s MEMBER ann", map[bool]string{true: "ADD", false: "DROP"}[isMember]))
		}
		reaches := map[string]bool{}
		for g, verb := range verbs {
			reaches[verb] = reaches[verb] || g.grantee != "staff" || isMember
		}
		mayRead := reaches["GRANT"] && !reaches["DENY"]
		outcomes[mayRead]++
		c.Run("EXECUTE AS USER = 'ann'")
		if _, err := c.Try("SELECT n FROM t"); (err == nil) != mayRead {
			t.Fatalf("with %v, and in staff: %t, a query gives %v", verbs, isMember, err)
		}
		c.Run("REVERT")
	}
	if outcomes[true] < 20 || outcomes[false] < 20 {
		t.Errorf("the outcomes are one-sided: %v", outcomes)
	}
}

func TestRevokeFollowsTheGrantOption(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int); CREATE USER a WITHOUT LOGIN; CREATE USER b WITHOUT LOGIN; CREATE USER c WITHOUT LOGIN",
		"GRANT SELECT ON t TO a WITH GRANT OPTION",
		"EXECUTE AS USER = 'a'; GRANT SELECT ON t TO b WITH GRANT OPTION; REVERT",
		"EXECUTE AS USER = 'b'; GRANT SELECT ON t TO c; REVERT")
	as := func(user, sql, want string) {
		t.Helper()
		s.Run("EXECUTE AS USER = '" + user + "'")
		s.Expect([][2]string{{sql, want}})
		s.Run("REVERT")
	}
	as("c", "SELECT n FROM t", "rows, SELECT 0")
	as("c", "GRANT SELECT ON t TO b", "42501")
	as("a", "DENY SELECT ON t TO c", "42501")
	as("dbo", "REVOKE SELECT ON t FROM a", "2BP01")
	as("dbo", "REVOKE GRANT OPTION FOR SELECT ON t FROM a CASCADE", "REVOKE")
	as("a", "SELECT n FROM t", "rows, SELECT 0")
	as("a", "GRANT SELECT ON t TO b", "42501")
	as("c", "SELECT n FROM t", "42501")
}

func TestRefusals(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int); CREATE USER ann WITH PASSWORD = 'x'; CREATE ROLE team; CREATE ROLE staff AUTHORIZATION ann",
		"ALTER ROLE staff ADD MEMBER team")
	s.Expect([][2]string{
		{"CREATE ROLE ANN", "42710"},
		{"CREATE USER bob FOR LOGIN ann", "42710"},
		{"CREATE USER bob FOR LOGIN missing", "42704"},
		{"ALTER ROLE team ADD MEMBER team", "42P17"},
		{"ALTER ROLE team ADD MEMBER staff", "42P17"},
		{"ALTER ROLE public DROP MEMBER ann", "42501"},
		{"DROP ROLE staff", "2BP01"},
		{"DROP USER ann", "2BP01"},
		{"DROP USER team", "42704"},
		{"DROP LOGIN admin", "42501"},
		{"ALTER LOGIN admin DISABLE", "42501"},
		{"ALTER LOGIN ann WITH PASSWORD = 'y' OLD_PASSWORD = 'z'", "28P01"},
		{"GRANT SHOWPLAN ON t TO ann", "0LP01"},
		{"GRANT DELETE ON t (n) TO ann", "0LP01"},
		{"GRANT SELECT ON t (missing) TO ann", "42703"},
		{"DENY SELECT TO dbo", "0LP01"},
	})
}
