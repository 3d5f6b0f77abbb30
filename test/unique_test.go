package test

import (
	"fmt"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestKeysThatOutgrowMemoryAreChecked(t *testing.T) {
	c := harness.Start(t, control.Config{Memory: 64 << 20, Distributions: 2}).Connect(t)
	c.Run(`CREATE TABLE t AS SELECT value AS id, NULLIF(value, 7) AS n, CONCAT('key', value) AS s FROM generate_series(1, 300000);
		CREATE UNIQUE INDEX by_n ON t (n); CREATE UNIQUE INDEX by_s ON t (s)`)
	const insert = "INSERT t SELECT value, %s, %s FROM generate_series(300001, 600000)"
	for _, repeat := range []struct{ n, s, want string }{
		{"NULLIF(value, 400000)", "CONCAT('key', value)", "(n)=(NULL)"},
		{"IIF(value = 600000, 300001, value)", "CONCAT('key', value)", "(n)=(300001)"},
		{"value", "IIF(value = 500000, 'KEY12 ', CONCAT('key', value))", "(s)=(key12)"},
	} {
		if got := c.Fails(fmt.Sprintf(insert, repeat.n, repeat.s), "23505").Detail; !strings.Contains(got, repeat.want) {
			t.Errorf("the detail is %q, want %s", got, repeat.want)
		}
	}
	c.Run("DELETE t WHERE id = 7; " + fmt.Sprintf(insert, "NULLIF(value, 400000)", "CONCAT('key', value)"))
	c.Expect("SELECT COUNT(*) FROM t", "599999")
}
