package session_test

import (
	"testing"

	"go.uber.org/goleak"

	"mppd/internal/control"
	"mppd/internal/control/procedure"
	"mppd/internal/control/session"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/test/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestSessionNeedsNoProtocol(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int)", `CREATE PROCEDURE p @n int, @half int OUTPUT AS
		INSERT INTO t VALUES (@n), (@n)
		SELECT n FROM t
		SET @half = 100 / @n
		RETURN 7`)
	var events harness.Events
	call := func(n int64) (procedure.Result, error) {
		return s.Call(t.Context(), ast.Name{{Text: "p"}}, []procedure.Argument{
			{Datum: procedure.Datum{Type: types.Int, Value: types.IntValue(n)}},
			{Name: "@half", Datum: procedure.Datum{Type: types.Int, Value: types.Null}, IsOutput: true},
		}, &events)
	}
	result, err := call(2)
	harness.Must(t, err)
	if got, want := events.String(), "nested INSERT 2, rows, nested SELECT 2, EXEC"; got != want {
		t.Errorf("the events are %q, want %q", got, want)
	}
	if result.Status != 7 || len(result.Outputs) != 1 || result.Outputs[0].Int() != 50 {
		t.Errorf("the result is %+v", result)
	}
	_, err = call(0)
	if f := procedure.Classify(err); f.Number != 8134 || f.Severity != 16 || f.Procedure != "p" || f.Line != 4 || f.Cause.Code != sqlerr.DivisionByZero {
		t.Errorf("the error is %+v", f)
	}
}

func TestStatusFollowsTheTransaction(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	const fail = "PRINT 1 / 0"
	for _, step := range []struct {
		sql, events string
		status      session.Status
	}{
		{"COMMIT", "WARNING 25P01, COMMIT", session.Idle},
		{"SAVEPOINT a", "25P01", session.Idle},
		{"BEGIN TRAN; BEGIN TRAN; COMMIT", "BEGIN, BEGIN, COMMIT", session.InTransaction},
		{"BEGIN; SAVEPOINT a", "WARNING 25001, BEGIN, SAVEPOINT", session.InTransaction},
		{fail + "; COMMIT", "22012", session.Failed},
		{"SELECT 1", "25P02", session.Failed},
		{"ROLLBACK TO b", "3B001", session.Failed},
		{"ROLLBACK TO A", "ROLLBACK", session.InTransaction},
		{fail, "22012", session.Failed},
		{"COMMIT", "ROLLBACK", session.Idle},
		{"SET XACT_ABORT OFF; BEGIN", "SET, BEGIN", session.InTransaction},
		{"SELECT n FROM missing; COMMIT", "42P01", session.InTransaction},
		{fail + "; COMMIT", "nested failed, BEGIN END, COMMIT, 22012", session.Idle},
		{"SET IMPLICIT_TRANSACTIONS ON; SELECT 1", "SET, rows, SELECT 1", session.Idle},
		{"CREATE TABLE t (n int)", "CREATE TABLE", session.InTransaction},
	} {
		s.Expect([][2]string{{step.sql, step.events}})
		if s.Status() != step.status {
			t.Errorf("after %s the status is %d, want %d", step.sql, s.Status(), step.status)
		}
	}
}

func TestResetLeavesNothingForTheNextClient(t *testing.T) {
	s := harness.Start(t, control.Config{}).Open(t)
	s.Run("CREATE TABLE t (n int); CREATE DATABASE other", "USE other", `CREATE USER ann WITHOUT LOGIN; CREATE TABLE #t (n int);
		DECLARE @n int; PREPARE q AS SELECT 1; DECLARE c CURSOR WITH HOLD FOR SELECT 1;
		EXEC sp_set_session_context 'key', 1; SET DATEFIRST 1; EXECUTE AS USER = 'ann'; BEGIN`)
	harness.Must(t, s.Reset(t.Context(), false))
	if s.Status() != session.Idle || s.Settings().DateFirst != 7 {
		t.Errorf("the status is %d, and DATEFIRST %d", s.Status(), s.Settings().DateFirst)
	}
	s.Expect([][2]string{
		{"SELECT * FROM #t", "42P01"},
		{"SELECT @n", "42P02"},
		{"EXECUTE q", "42883"},
		{"FETCH c", "34000"},
		{"INSERT t SELECT 1 WHERE SESSION_CONTEXT('key') IS NULL", "INSERT 1"},
	})
}
