package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/internal/data/memory"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

var soakTime = flag.Duration("soak", 0, "how long TestSoak works; with 0 it is skipped")

// levels is what a server holds.
type levels struct{ heap, goroutines, openFiles, dataFiles, disk int64 }

func levelsOf(t *testing.T, dir string) (l levels) {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	open, err := os.ReadDir("/dev/fd")
	harness.Must(t, err)
	l = levels{int64(stats.HeapAlloc), int64(runtime.NumGoroutine()), int64(len(open)), int64(len(dataFiles(t, vfs.Dir(dir)))), 0}
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	harness.Must(t, err)
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			l.disk += info.Size()
		}
	}
	return l
}

// within allows for the log, which is cut at 8 MiB, and for the activity views, which keep 10,000 requests and sessions.
func (l levels) within(before levels) bool {
	const heapSlack, logSlack = 20 << 20, 10 << 20
	return l.heap <= before.heap+heapSlack && l.disk <= before.disk+logSlack &&
		l.goroutines <= before.goroutines && l.openFiles <= before.openFiles && l.dataFiles <= before.dataFiles
}

// chores is the work of one client, in which $ME is its number.
var chores = []string{
	"INSERT INTO shared SELECT value, CONCAT('row ', value) FROM generate_series(1, 20000)",
	"INSERT INTO shared VALUES ($ME, 'one')",
	"UPDATE shared SET note = 'changed' WHERE id BETWEEN 100 AND 5000",
	"DELETE FROM shared WHERE id > 10 * $ME",
	"BEGIN; DELETE FROM shared; INSERT INTO shared SELECT value, 'undone' FROM generate_series(1, 50000); ROLLBACK",
	"SELECT COUNT(DISTINCT a.note) FROM shared AS a JOIN (SELECT DISTINCT id FROM shared) AS b ON a.id = b.id + $ME",
	"SELECT TOP 5 id, RANK() OVER (ORDER BY note, id) FROM shared ORDER BY 2 DESC",
	"DROP TABLE IF EXISTS #kept; CREATE TABLE #kept AS SELECT * FROM shared",
	"CREATE TABLE own$ME WITH (CLUSTERED INDEX (id)) AS SELECT * FROM shared; DROP TABLE own$ME",
	"CREATE RESTORE POINT p$ME; RESTORE DATABASE d$ME FROM dw AT RESTORE POINT p$ME; DROP RESTORE POINT p$ME; DROP DATABASE d$ME",
}

// visit is one connection, which ends with a failure and in the middle of a transaction.
func visit(t *testing.T, server *harness.Server, client int, r *rand.Rand) {
	c := server.Connect(t)
	for range 20 {
		c.Retry(strings.ReplaceAll(chores[r.IntN(len(chores))], "$ME", fmt.Sprint(client)))
	}
	c.Fails("INSERT INTO shared SELECT 1 / (value - 90000), 'failed' FROM generate_series(1, 90000)", "22012")
	c.Run("BEGIN; INSERT INTO shared " + bulky(1))
	harness.Must(t, c.PgConn().Conn().Close())
}

func churn(t *testing.T, server *harness.Server, duration time.Duration) {
	const clients = 4
	end := time.Now().Add(duration)
	run := func(t *testing.T) {
		var working sync.WaitGroup
		for client := range clients {
			working.Go(func() {
				for r := rand.New(rand.NewPCG(uint64(client), 0)); time.Now().Before(end) && !t.Failed(); {
					visit(t, server, client, r)
				}
			})
		}
		working.Wait()
		server.Connect(t).Run("TRUNCATE TABLE shared")
	}
	t.Run("work", run) // its end frees what the clients hold
}

// TestSoak wants memory, goroutines, open files and disk to be back at their level after mixed work. Run it alone.
func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("it needs -soak")
	}
	dir := t.TempDir()
	server := harness.StartIn(t, vfs.Dir(dir), control.Config{Memory: 512 << 20})
	server.Connect(t).Run("CREATE TABLE shared (id int, note varchar(20)) WITH (DISTRIBUTION = HASH(id))")
	before := levelsOf(t, dir)
	churn(t, server, *soakTime)
	after := levelsOf(t, dir)
	for patience := time.Now().Add(2 * memory.KeptFor); !after.within(before) && time.Now().Before(patience); after = levelsOf(t, dir) {
		time.Sleep(time.Second)
	}
	t.Logf("before %+v, after %+v", before, after)
	if !after.within(before) {
		t.Error("the server has not given back what it took")
	}
}
