package test

import (
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestIdleTimeoutsEndTheSession(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	other := server.Connect(t)
	other.Run("CREATE TABLE t AS SELECT 1 AS n")
	for _, test := range []struct{ sql, code string }{
		{"SET idle_session_timeout = 20", "57P05"},
		{"BEGIN; DELETE FROM t; SET LOCAL idle_in_transaction_session_timeout = '20ms'", "25P03"},
		{"SET idle_in_transaction_session_timeout = 20; BEGIN; DELETE FROM t; SAVEPOINT a; SELECT 1 / 0", "25P03"},
	} {
		idle := server.Connect(t)
		_, _ = idle.Try(test.sql) // the last leaves its transaction failed
		_, err := idle.PgConn().ReceiveMessage(t.Context())
		if e := harness.ExpectError(t, err, test.code); e.Severity != "FATAL" {
			t.Errorf("%s: the severity is %s", test.sql, e.Severity)
		}
		other.Expect("UPDATE t SET n = n; SELECT n FROM t", "1")
	}
}

func TestIdleTimeoutsSpareOtherStates(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	outside, inside, reset := server.Connect(t), server.Connect(t), server.Connect(t)
	outside.Run("SET idle_in_transaction_session_timeout = 1")
	inside.Run("BEGIN; SET idle_session_timeout = 1")
	reset.Run("SET idle_session_timeout = 1; WAITFOR DELAY '00:00:00.050'; RESET idle_session_timeout")
	outside.Expect("SHOW idle_in_transaction_session_timeout", "1ms")
	inside.Expect("SHOW idle_session_timeout", "1ms")
	reset.Expect("SHOW idle_session_timeout", "0")
	reset.Fails("SET idle_session_timeout = -1", "22023")
}
