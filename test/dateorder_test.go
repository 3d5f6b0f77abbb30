package test

import (
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestClientDataFollowsDateFormat(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (id int, sold date); SET DATEFORMAT dmy")
	harness.Must(t, c.CopyIn("COPY t FROM STDIN csv", strings.NewReader("1,01/02/2020\n2,2020-01-02\n")))
	harness.Must(t, c.PgConn().ExecParams(t.Context(), "INSERT INTO t VALUES (3, $1)", [][]byte{[]byte("01/02/2020")}, nil, nil, nil).Read().Err)
	c.Expect("SELECT * FROM t ORDER BY id", "1|2020-02-01\n2|2020-01-02\n3|2020-02-01")
}

func TestArraysFollowDateFormat(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	const casts = `SELECT '{2020-01-02,NULL,01/02/2020}'::date[], ARRAY['01/02/2020']::date[], '{"01/02/2020 10:00"}'::timestamp[]`
	c.Expect(casts, `{2020-01-02,NULL,2020-01-02}|{2020-01-02}|{"2020-01-02 10:00:00"}`)
	c.Fails("SELECT '{13/02/2020}'::date[]", "22008")
	c.Run("SET DATEFORMAT dmy")
	c.Expect(casts, `{2020-01-02,NULL,2020-02-01}|{2020-02-01}|{"2020-02-01 10:00:00"}`)
	c.Expect("SELECT '{13/02/2020}'::date[], NULL::text::date[]", "{2020-02-13}|NULL")
	c.Expect("SELECT 1 WHERE '2020-02-01'::date = ANY ('{01/02/2020}')", "1")
}
