package test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestDeadlock(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	first, second := server.Connect(t), server.Connect(t)
	first.Run("CREATE TABLE a AS SELECT 0 AS n; CREATE TABLE b AS SELECT 0 AS n; BEGIN; UPDATE a SET n += 1")
	second.Run("BEGIN; UPDATE b SET n += 1")
	errs := make(chan error)
	for conn, table := range map[harness.Conn]string{first: "b", second: "a"} {
		go func() {
			_, err := conn.Try("UPDATE " + table + " SET n += 1; COMMIT")
			errs <- err
		}()
	}
	one, other := <-errs, <-errs
	if one == nil {
		one, other = other, one
	}
	harness.ExpectError(t, one, "40P01")
	harness.Must(t, other)
	server.Connect(t).Expect("SELECT * FROM a, b", "1|1")
}

func TestSnapshotConflict(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	old, other := server.Connect(t), server.Connect(t)
	old.Run("CREATE TABLE t AS SELECT value AS id, 0 AS n FROM generate_series(1, 100)")
	old.Run("BEGIN ISOLATION LEVEL SNAPSHOT; SELECT COUNT(*) FROM t")
	other.Run("UPDATE t SET n = 1 WHERE id = 1")
	old.Run("UPDATE t SET n = 2 WHERE id = 2")
	old.Fails("UPDATE t SET n = 2 WHERE id = 1", "40001")
	old.Expect("ROLLBACK; SELECT SUM(n) FROM t", "1")
}

// TestHistories checks snapshot isolation. Each writer moves money between accounts and logs the move, in
// one transaction, while tables are swapped and segments merged. So every snapshot has a total of zero, has
// balances that its own log explains, and has a prefix of each writer's moves, no shorter than the last seen.
func TestHistories(t *testing.T) {
	t.Parallel()
	const writers, moves = 3, 40
	server := harness.Start(t, control.Config{Distributions: 2})
	admin := server.Connect(t)
	admin.Run(`CREATE TABLE account WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, 0 AS balance FROM generate_series(0, 9);
		CREATE TABLE journal (writer int, number int, payer int, payee int)`)
	var running sync.WaitGroup
	for w := range writers {
		c, r := server.Connect(t), rand.New(rand.NewPCG(uint64(w), 0))
		running.Go(func() {
			for number := 1; number <= moves; number++ {
				payer, payee := r.IntN(10), r.IntN(10)
				c.Retry(fmt.Sprintf(`BEGIN ISOLATION LEVEL %s; UPDATE account SET balance -= 1 WHERE id = %d;
					UPDATE account SET balance += 1 WHERE id = %d; INSERT INTO journal VALUES (%d, %d, %[2]d, %[3]d); COMMIT`,
					[]string{"SNAPSHOT", "READ COMMITTED"}[r.IntN(2)], payer, payee, w, number))
			}
		})
	}
	swapper := server.Connect(t)
	running.Go(func() {
		for range 5 {
			swapper.Retry(`BEGIN; RENAME OBJECT account TO old; CREATE TABLE account WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT * FROM old;
				DROP TABLE old; COMMIT`)
		}
	})
	const unexplained = `SELECT COUNT(*) FROM account AS a
		WHERE balance <> (SELECT COUNT(*) FROM journal WHERE payee = a.id) - (SELECT COUNT(*) FROM journal WHERE payer = a.id)`
	for seen := 0; seen < writers*moves && !t.Failed(); {
		admin.Expect(unexplained, "0")
		var logged int
		_, err := fmt.Sscan(admin.Run("BEGIN ISOLATION LEVEL SNAPSHOT; SELECT COUNT(*) FROM journal"), &logged)
		harness.Must(t, err)
		if logged < seen {
			t.Fatalf("the journal went back from %d moves to %d", seen, logged)
		}
		seen = logged
		admin.Expect("SELECT SUM(balance), COUNT(*) FROM account", "0|10")
		admin.Expect("SELECT ISNULL(SUM(n), 0) FROM (SELECT MAX(number) AS n FROM journal GROUP BY writer) AS t; COMMIT", fmt.Sprint(logged))
	}
	running.Wait()
}
