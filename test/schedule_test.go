package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

// awaitTrue asks a question until the answer is true. The test's own deadline ends a wait that is in vain.
func awaitTrue(c harness.Conn, question string) {
	for c.Run(question) != "t" {
		time.Sleep(20 * time.Millisecond)
	}
}

// notSoon is a time of day that will not come during the test.
func notSoon() string { return time.Now().UTC().Add(12 * time.Hour).Format("'15:04'") }

func TestScheduledRestorePoints(t *testing.T) {
	t.Parallel()
	disk := vfs.NewMemory()
	server := harness.StartIn(t, disk, control.Config{})
	c := server.Connect(t)
	c.Run(`CREATE TABLE t AS SELECT 7 AS n; CREATE RESTORE POINT by_hand;
		CREATE SCHEDULE often FOR RESTORE POINT EVERY SECOND KEEP 1 SECOND; CREATE SCHEDULE daily FOR RESTORE POINT EVERY 1 DAY KEEP 2 WEEKS`)
	awaitTrue(c, "SELECT COUNT(last_made) = 2 FROM sys.schedules")
	first := c.Run("SELECT last_made FROM sys.schedules WHERE name = 'often'")
	awaitTrue(c, "SELECT COUNT(*) = 0 FROM sys.pdw_loader_backup_runs WHERE name = '"+first+"'")
	c.Run("ALTER SCHEDULE often DISABLE")
	c.Expect("SELECT DISTINCT LEFT(name, 5) FROM sys.pdw_loader_backup_runs ORDER BY 1", "by_ha\ndaily\noften")
	const state = "SELECT last_made, next_run_time FROM sys.schedules WHERE name = 'daily' AND next_run_time > DATEADD(hour, 23, GETDATE())"
	before := c.Run(state)
	server.Stop()

	server = harness.StartIn(t, disk, control.Config{})
	c = server.Connect(t)
	c.Expect(state, before)
	point, _, _ := strings.Cut(before, "|")
	c.Run("DROP TABLE t; RESTORE DATABASE mended FROM dw AT RESTORE POINT " + point)
	server.ConnectTo(t, "mended").Expect("SELECT n FROM t", "7")
}

func TestPruningLeavesOtherBackupsWhole(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	c := harness.Start(t, v.config()).Connect(t)
	run := func(schedule string) string {
		return c.Run("ALTER SCHEDULE " + schedule + " RUN; SELECT last_made FROM sys.schedules WHERE name = '" + schedule + "'")
	}
	c.Run("CREATE SCHEDULE brief FOR BACKUP WAREHOUSE TO 'b' EVERY 1 DAY AT " + notSoon() + " KEEP 1 SECOND")
	c.Run("CREATE SCHEDULE lasting FOR BACKUP WAREHOUSE TO 'b' EVERY 1 DAY AT " + notSoon() + " KEEP 1 DAY")
	c.Run("CREATE TABLE shared AS " + bulky(1))
	byHand, _ := v.backUp(c)
	c.Run("CREATE TABLE brief AS " + bulky(1) + "; CREATE TABLE lasting AS " + bulky(1))
	expired := run("brief")
	c.Run("DROP TABLE brief")
	lasting := run("lasting")
	c.Run("DROP TABLE lasting; DROP TABLE shared; CREATE TABLE latest AS " + bulky(1))
	awaitTrue(c, "SELECT DATEDIFF(ms, last_run_time, GETDATE()) > 1100 FROM sys.schedules WHERE name = 'lasting'")
	latest := run("brief")

	if _, err := v.restore(expired); err == nil {
		t.Error("the expired backup is still there")
	}
	if copies, _ := filepath.Glob(filepath.Join(v.root, "b/data/*")); len(copies) != 3 {
		t.Errorf("the copies are %v, want those of three tables", copies)
	}
	for name, table := range map[string]string{byHand: "shared", lasting: "lasting", latest: "latest"} {
		restored := v.restored(name)
		restored.Expect("SELECT COUNT(DISTINCT id) FROM "+table, "10000")
		restored.Expect("SELECT DISTINCT is_enabled FROM sys.schedules", "f")
	}

	harness.Must(t, os.WriteFile(filepath.Join(v.root, "b", byHand+location.BackupSuffix), []byte("damaged"), 0o600))
	if failure := c.Fails("ALTER SCHEDULE brief RUN", "XX001"); !strings.Contains(failure.Message, "could not be pruned") {
		t.Errorf("a damaged manifest gives %v", failure)
	}
}

func TestFailedScheduleShows(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	server := harness.Start(t, v.config())
	c := server.Connect(t)
	inTheWay := filepath.Join(v.root, "b", "data")
	harness.Must(t, os.Mkdir(filepath.Dir(inTheWay), 0o700))
	harness.Must(t, os.WriteFile(inTheWay, nil, 0o600))
	c.Run("CREATE TABLE t AS " + bulky(1) + "; CREATE SCHEDULE nightly FOR BACKUP WAREHOUSE TO 'b' EVERY 1 DAY KEEP 7 DAYS")
	awaitTrue(c, "SELECT COUNT(*) = 1 FROM sys.dm_pdw_exec_requests WHERE command LIKE 'ALTER SCHEDULE%' AND status = 'Failed'")
	c.Expect("SELECT last_error <> '', DATEDIFF(minute, last_run_time, next_run_time) FROM sys.schedules", "t|10")
	expectMetrics(t, server, "schedules_failing 1", "backup_last_failed 1", "backup_last_success_timestamp_seconds 0")
	awaitTrue(c, "SELECT COUNT(*) = 1 FROM sys.dm_pdw_exec_sessions WHERE status <> 'Closed'")
	harness.Must(t, os.Remove(inTheWay))
	c.Expect("ALTER SCHEDULE nightly RUN; SELECT last_backup_name <> '', failed_backup_error FROM sys.dm_server_status", "t|NULL")
	expectMetrics(t, server, "schedules_failing 0", "backup_last_failed 0", "not backup_last_success_timestamp_seconds 0")
}

func TestScheduleRefusals(t *testing.T) {
	t.Parallel()
	v := vault{t, t.TempDir()}
	c := harness.Start(t, v.config()).Connect(t)
	source := "CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = 'file://" + v.root + "')"
	c.Run(source + "; CREATE SCHEDULE nightly FOR BACKUP WAREHOUSE TO 'b' WITH (DATA_SOURCE = lake) EVERY DAY AT " + notSoon() + " KEEP 7 DAYS")
	for rest, code := range map[string]string{
		"s FOR RESTORE POINT EVERY 0 HOURS KEEP 1 DAY":                    "22023",
		"s FOR RESTORE POINT EVERY 1 DAY KEEP 999999999 WEEKS":            "22023",
		"s FOR RESTORE POINT EVERY 1 MINUTE KEEP 30 DAYS":                 "22023",
		"s FOR RESTORE POINT EVERY 1 DAY AT '25:00' KEEP 1 DAY":           "22023",
		"s FOR RESTORE POINT EVERY 1 MONTH KEEP 1 DAY":                    "42601",
		"s FOR RESTORE POINT EVERY 1 DAY":                                 "42601",
		"s FOR BACKUP WAREHOUSE TO '/elsewhere' EVERY 1 DAY KEEP 1 DAY":   "42501",
		"s FOR BACKUP WAREHOUSE TO 'b?sig=secret' EVERY 1 DAY KEEP 1 DAY": "22023",
		"NIGHTLY FOR RESTORE POINT EVERY 1 DAY KEEP 1 DAY":                "42710",
	} {
		c.Fails("CREATE SCHEDULE "+rest, code)
	}
	c.Fails("DROP SCHEDULE s", "42704")
	c.Run("DROP SCHEDULE IF EXISTS s; CREATE USER owner WITHOUT LOGIN; GRANT CONTROL TO owner; EXECUTE AS USER = 'owner'")
	for _, statement := range []string{
		"DROP SCHEDULE nightly", "ALTER SCHEDULE nightly RUN", "CREATE OR ALTER SCHEDULE nightly FOR RESTORE POINT EVERY DAY KEEP 1 DAY",
		"CREATE SCHEDULE mine FOR BACKUP WAREHOUSE TO 'b' EVERY DAY KEEP 1 DAY",
	} {
		c.Fails(statement, "42501")
	}
	c.Expect("CREATE SCHEDULE mine FOR RESTORE POINT EVERY DAY KEEP 1 DAY; SELECT name FROM sys.schedules", "mine")
	c.Run("DROP EXTERNAL DATA SOURCE lake; " + source + "; REVERT")
	c.Fails("ALTER SCHEDULE nightly RUN", "55000")
}
