package test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

// awaitMover waits for background work. The limit is only there to end a test that fails.
func awaitMover(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("the mover never " + what)
		}
	}
}

const rowGroups = "SELECT state_description, COUNT(*), SUM(total_rows), SUM(deleted_rows) FROM sys.pdw_nodes_column_store_row_groups GROUP BY state_description"

func TestMoverCompressesAndPurges(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 1}).Connect(t)
	c.Run("CREATE TABLE t (n int); INSERT INTO t SELECT * FROM generate_series(1, 300)")
	c.Expect(rowGroups, "OPEN|1|300|0")
	c.Run("INSERT INTO t SELECT * FROM generate_series(301, 600); INSERT INTO t SELECT * FROM generate_series(601, 900)")
	awaitMover(t, "compressed the open rowgroup", func() bool { return c.Run(rowGroups) == "COMPRESSED|1|900|0" })
	c.Expect("BEGIN; DELETE FROM t WHERE n % 5 = 0; "+rowGroups, "COMPRESSED|1|900|180")
	c.Run("COMMIT")
	awaitMover(t, "purged the deleted rows", func() bool { return c.Run(rowGroups) == "COMPRESSED|1|720|0" })
	c.Expect("SELECT SUM(n) FROM t", "324000")
}

func TestSpaceOfSharedFileComesBack(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	c := harness.StartIn(t, vfs.Dir(folder), control.Config{Distributions: 2}).Connect(t)
	c.Run(`CREATE TABLE t WITH (HEAP, PARTITION (n RANGE FOR VALUES (20000))) AS SELECT n FROM generate_series(1, 200000) AS g(n);
		CREATE TABLE kept WITH (HEAP) AS SELECT * FROM t WHERE 1 = 0`)
	loaded := dataBytes(folder)
	c.Run("ALTER TABLE t SWITCH PARTITION 1 TO kept; DROP TABLE t")
	awaitMover(t, "freed the file", func() bool { return dataBytes(folder) < loaded/5 })
	c.Expect("SELECT COUNT(*), MAX(n) FROM kept", "20000|20000")
}

func TestSwitchSurvivesRestart(t *testing.T) {
	t.Parallel()
	folder := vfs.Dir(t.TempDir())
	server := harness.StartIn(t, folder, control.Config{})
	server.Connect(t).Run(`CREATE TABLE a WITH (PARTITION (n RANGE FOR VALUES (10, 20, 30))) AS SELECT n FROM generate_series(1, 40) AS g(n);
		CREATE TABLE b WITH (PARTITION (n RANGE FOR VALUES (20))) AS SELECT * FROM a WHERE n IN (1, 25);
		ALTER TABLE a SWITCH PARTITION 3 TO b PARTITION 2 WITH (TRUNCATE_TARGET = ON);
		ALTER TABLE a MERGE RANGE (10); ALTER TABLE b SPLIT RANGE (22)`)
	for range 2 { // from the log, and then from a checkpoint
		server.Stop()
		server = harness.StartIn(t, folder, control.Config{})
		server.Connect(t).Expect("SELECT [rows] FROM sys.partitions ORDER BY object_id, partition_number", "20\n0\n10\n1\n2\n8")
	}
}

func TestConcurrentInsertsKeepKeysUnique(t *testing.T) {
	t.Parallel()
	const writers, keys = 4, 150
	server := harness.Start(t, control.Config{Distributions: 2})
	c := server.Connect(t)
	c.Run("CREATE TABLE t (k int PRIMARY KEY)")
	var inserted atomic.Int64
	var wg sync.WaitGroup
	for range writers {
		writer := server.Connect(t)
		wg.Go(func() {
			for k := range keys {
				_, err := writer.Try(fmt.Sprintf("INSERT INTO t VALUES (%d)", k))
				e, _ := errors.AsType[*pgconn.PgError](err)
				if err == nil {
					inserted.Add(1)
				} else if e == nil || e.Code != "23505" {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	c.Expect("SELECT COUNT(*), COUNT(DISTINCT k) FROM t", fmt.Sprint(inserted.Load(), "|", keys))
	if inserted.Load() != keys {
		t.Errorf("%d inserts of %d keys succeeded", inserted.Load(), keys)
	}
}

func TestEstimatesFollowDeletes(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 1}).Connect(t)
	c.Run(`CREATE TABLE t WITH (PARTITION (n RANGE FOR VALUES (5000))) AS SELECT n, IIF(n <= 5000, n % 2, n) AS g FROM generate_series(1, 10000) AS s(n);
		DELETE t WHERE n > 5000`)
	awaitMover(t, "counted the totals again", func() bool {
		c.Run("DISCARD PLANS")
		return strings.Contains(c.Run("EXPLAIN SELECT DISTINCT g FROM t"), "(about 2 rows")
	})
}

// A snapshot keeps the rows of its own database, and of no other.
func TestIdleTransactionsPinOnlyWhatTheyCanRead(t *testing.T) {
	t.Parallel()
	disk := vfs.NewMemory()
	server := harness.StartIn(t, disk, control.Config{Distributions: 1})
	c := server.Connect(t)
	c.Run("CREATE DATABASE other")
	c.Run("CREATE TABLE t AS " + bulky(1))
	idle, snapshot, other := server.Connect(t), server.ConnectTo(t, "other"), server.ConnectTo(t, "other")
	other.Run("CREATE TABLE kept AS " + bulky(1))
	idle.Run("BEGIN; SELECT COUNT(note) FROM t")
	snapshot.Run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
	other.Run("DROP TABLE kept")
	c.Run("DROP TABLE t")
	awaitMover(t, "freed the file", func() bool { return len(dataFiles(t, disk)) == 1 })
	snapshot.Expect("SELECT COUNT(note) FROM kept", "10000")
	snapshot.Fails("USE dw", "25001")
	snapshot.Run("ROLLBACK")
	awaitMover(t, "freed the other file", func() bool { return dataFiles(t, disk) == nil })
}
