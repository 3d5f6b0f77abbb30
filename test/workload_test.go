package test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/test/harness"
)

// A busyServer has a table, and a group that runs one request at a time.
type busyServer struct {
	*harness.Server
	t     *testing.T
	admin harness.Conn
}

func startBusy(t *testing.T) busyServer {
	t.Parallel()
	s := busyServer{Server: harness.Start(t, control.Config{}), t: t}
	s.admin = s.Connect(t)
	s.admin.Run(`CREATE TABLE t AS SELECT 1 AS n
		CREATE WORKLOAD GROUP single WITH (MIN_PERCENTAGE_RESOURCE = 0, CAP_PERCENTAGE_RESOURCE = 20, REQUEST_MIN_RESOURCE_GRANT_PERCENT = 20)
		CREATE WORKLOAD CLASSIFIER everything WITH (WORKLOAD_GROUP = 'single', MEMBERNAME = 'dbo')
		CREATE WORKLOAD CLASSIFIER urgent WITH (WORKLOAD_GROUP = 'single', MEMBERNAME = 'dbo', WLM_LABEL = 'urgent', IMPORTANCE = HIGH)`)
	return s
}

const endless = "SELECT pg_sleep(n * 600) FROM t"

// submit runs a labelled query on a new session, and waits until it has a status. The channel gets its error.
func (s busyServer) submit(sql, label, status string) <-chan error {
	conn, done := s.Connect(s.t), make(chan error, 1)
	go func() {
		_, err := conn.PgConn().Exec(context.Background(), fmt.Sprintf("%s OPTION (LABEL = '%s')", sql, label)).ReadAll()
		done <- err
	}()
	s.await(label, status)
	return done
}

func (s busyServer) column(name, label string) string {
	return s.admin.Run(fmt.Sprintf("SELECT %s FROM sys.dm_pdw_exec_requests WHERE label = '%s'", name, label))
}

// await waits for a request to have a status, after it has been classified.
func (s busyServer) await(label, status string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); s.column("status, group_name", label) != status+"|single"; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("request %q is %q, not %s", label, s.column("status", label), status)
		}
	}
}

func (s busyServer) kill(column, label string) { s.admin.Run("KILL '" + s.column(column, label) + "'") }

func TestQueueIsInOrderOfImportance(t *testing.T) {
	s := startBusy(t)
	first := s.submit(endless, "first", "Running")
	normal := s.submit("SELECT n FROM t", "normal", "Suspended")
	urgent := s.submit(endless, "urgent", "Suspended")
	s.admin.Expect(`SELECT state, COUNT(*) FROM sys.dm_pdw_resource_waits WHERE resource_class = 'single' GROUP BY state ORDER BY state`,
		"Granted|1\nQueued|2")
	s.admin.Expect("SELECT start_time FROM sys.dm_pdw_exec_requests WHERE label = 'normal'", "NULL")

	s.kill("request_id", "first")
	harness.ExpectError(t, <-first, "57014")
	s.await("first", "Cancelled")
	s.await("urgent", "Running")
	s.await("normal", "Suspended")

	s.kill("session_id", "urgent")
	harness.ExpectError(t, <-urgent, "57P01")
	harness.Must(t, <-normal)
	s.admin.Expect(`SELECT total_request_count, total_queued_request_count FROM sys.dm_workload_management_workload_groups_stats
		WHERE name = 'single'`, "3|2")
}

func TestQueuedRequestIsCancelledOrLetInByAWiderGroup(t *testing.T) {
	s := startBusy(t)
	first := s.submit(endless, "first", "Running")
	killed := s.submit(endless, "killed", "Suspended")
	s.kill("request_id", "killed")
	harness.ExpectError(t, <-killed, "57014")

	waiting := s.submit("SELECT n FROM t", "waiting", "Suspended")
	s.admin.Run("ALTER WORKLOAD GROUP single WITH (CAP_PERCENTAGE_RESOURCE = 40)")
	harness.Must(t, <-waiting)
	s.kill("request_id", "first")
	harness.ExpectError(t, <-first, "57014")
}

func TestGroupTimeout(t *testing.T) {
	s := startBusy(t)
	s.admin.Run("ALTER WORKLOAD GROUP single WITH (QUERY_EXECUTION_TIMEOUT_SEC = 1)")
	s.admin.Fails(endless, "57014")
	s.admin.Expect("SELECT total_request_execution_timeouts FROM sys.dm_workload_management_workload_groups_stats WHERE name = 'single'", "1")
}

func TestOpenCursorHoldsNoPlace(t *testing.T) {
	s := startBusy(t)
	s.admin.Run("DECLARE c CURSOR WITH HOLD FOR SELECT n FROM t")
	s.Connect(t).Expect("SELECT n FROM t", "1")
	s.admin.Expect("FETCH c", "1")
}

func TestKillRollsBackAnIdleSession(t *testing.T) {
	s := startBusy(t)
	victim := s.Connect(t)
	id := victim.Run("BEGIN; DELETE FROM t; SELECT SESSION_ID()")
	victim.Fails("KILL '"+id+"'", "22023")
	victim.Run("ROLLBACK; BEGIN; DELETE FROM t")
	s.admin.Expect("SELECT type, object_name, state FROM sys.dm_pdw_waits WHERE object_type = 'OBJECT'", "ExclusiveUpdate|dw.dbo.t|Granted")
	s.admin.Run("KILL '" + id + "'")
	s.admin.Expect("UPDATE t SET n = 2; SELECT n FROM t", "2")
	s.admin.Expect("SELECT status FROM sys.dm_pdw_exec_sessions WHERE session_id = '"+id+"'", "Terminated")
}

func TestActivityShowsNoSecret(t *testing.T) {
	s := startBusy(t)
	s.admin.Run("DECLARE @password varchar(20) = 'hunter2'")
	s.admin.Fails("EXEC ('CREATE THING WITH SECRET = ''hunter2''')", "0A000")
	s.admin.Expect(`SELECT COUNT(*) FROM (SELECT command FROM sys.dm_pdw_exec_requests UNION ALL SELECT details FROM sys.dm_pdw_errors
		UNION ALL SELECT command FROM sys.dm_pdw_request_steps) AS x WHERE command LIKE '%' + REVERSE('2retnuh') + '%' AND command NOT LIKE '%REVERSE%'`, "0")
}
