package test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/test/harness"
)

var mixedTime = flag.Duration("mixed", 0, "how long TestMixedWorkload works; with 0 it is skipped")

const mixedTables = `
CREATE TABLE facts WITH (DISTRIBUTION = HASH(id)) AS
SELECT value AS id, CAST(CAST(value AS bigint) * 7919 % 600000 + 1 AS int) AS k, value % 1000 AS a, CAST(md5(CAST(value AS varchar(9))) AS varchar(40)) AS s
FROM generate_series(1, 600000);
CREATE TABLE accounts WITH (DISTRIBUTION = HASH(id)) AS SELECT value AS id, 0 AS balance FROM generate_series(1, 100000);
CREATE TABLE journal (client int, amount int, s varchar(40)) WITH (DISTRIBUTION = HASH(amount))`

// A mixedJob is a batch, in which $ME is the client's number, and its last result. The table own$ME has just been loaded.
type mixedJob struct{ sql, want string }

// In facts, k is a permutation of id, and no two rows have the same s. Every write keeps the totals of accounts and journal at zero.
var mixedJobs = []mixedJob{
	// Loads
	{`CREATE TABLE copy$ME WITH (DISTRIBUTION = HASH(k)) AS SELECT * FROM facts;
		RENAME OBJECT copy$ME TO old$ME; DECLARE @n$ROUND int = (SELECT COUNT(DISTINCT k) FROM old$ME); DROP TABLE old$ME; SELECT @n$ROUND`, "600000"},
	{`DELETE journal WHERE client = $ME; INSERT journal SELECT $ME, id - 20001, s FROM facts WHERE id <= 40001;
		SELECT COUNT(*), SUM(CAST(amount AS bigint)) FROM journal WHERE client = $ME`, "40001|0"},
	{`DROP TABLE IF EXISTS #sorted; CREATE TABLE #sorted WITH (CLUSTERED INDEX (s)) AS SELECT * FROM facts WHERE a < 300; SELECT COUNT(*) FROM #sorted`, "180000"},
	// Merges
	{`MERGE accounts AS t USING (SELECT id, id % 2 * 2 - 1 AS change FROM own$ME) AS s ON t.id = s.id + $ME
		WHEN MATCHED THEN UPDATE SET balance = balance + change; SELECT COUNT(*), SUM(balance) FROM accounts`, "100000|0"},
	{`MERGE own$ME AS t USING (SELECT * FROM facts WHERE id BETWEEN 10001 AND 200000) AS s ON t.id = s.id
		WHEN MATCHED THEN UPDATE SET s = s.s WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.s) WHEN NOT MATCHED BY SOURCE THEN DELETE;
		SELECT COUNT(*) FROM own$ME AS o JOIN facts AS f ON f.s = o.s AND f.id = o.id`, "190000"},
	{`BEGIN; UPDATE own$ME SET s = 'gone'; DELETE own$ME WHERE id % 2 = 0; ROLLBACK; SELECT COUNT(DISTINCT s) FROM own$ME`, "20000"},
	// Reports
	{`SELECT COUNT(*), MAX(n) FROM (SELECT s, COUNT(*) AS n FROM facts GROUP BY s) AS x`, "600000|1"},
	{`SELECT COUNT(*), SUM(CAST(y.id AS bigint)), MAX(LEN(x.s + y.s)) FROM facts AS x JOIN facts AS y ON x.k = y.id`, "600000|180000300000|64"},
	{`SELECT COUNT(*) FROM (SELECT k, s, ROW_NUMBER() OVER (ORDER BY k) AS r FROM facts) AS x WHERE r = k AND LEN(s) = 32`, "600000"},
	{`SELECT COUNT(*) FROM (SELECT s, LAG(s) OVER (PARTITION BY a ORDER BY s) AS earlier FROM facts) AS x WHERE earlier < s`, "599000"},
	{`SELECT MIN(x), MAX(y), MIN(z) FROM (SELECT COUNT(DISTINCT s) AS x, COUNT(DISTINCT k) AS y, LEN(STRING_AGG(s, '')) AS z FROM facts GROUP BY a) AS g`, "600|600|19200"},
	{`SELECT k, LEN(s) FROM facts ORDER BY k DESC, s OFFSET 400000 ROWS FETCH NEXT 1 ROW ONLY`, "200000|32"},
	{`SELECT COALESCE(SUM(CAST(amount AS bigint)), 0), COUNT(*) % 40001, (SELECT SUM(balance) FROM accounts) FROM journal`, "0|0|0"},
	{`SELECT a FROM facts WHERE id = 123456`, "456"},
	// DDL
	{`ALTER TABLE own$ME ADD extra int; UPDATE own$ME SET extra = 2; CREATE INDEX i ON own$ME (s); ALTER TABLE own$ME REBUILD; SELECT SUM(extra) FROM own$ME`, "40000"},
	{`CREATE STATISTICS st ON own$ME (s) WITH FULLSCAN; TRUNCATE TABLE own$ME; SELECT COUNT(*) FROM own$ME`, "0"},
	{`CREATE UNIQUE INDEX u ON own$ME (id); INSERT own$ME SELECT id, s FROM facts WHERE id BETWEEN 20001 AND 150000; SELECT COUNT(*) FROM own$ME`, "150000"},
}

func mixedRound(t *testing.T, c harness.Conn, client, round int, job mixedJob, file []byte) {
	own := strings.NewReplacer("$ME", fmt.Sprint(client), "$ROUND", fmt.Sprint(round)).Replace
	_, err := c.Try(own("DROP TABLE IF EXISTS own$ME; CREATE TABLE own$ME (id int, s varchar(40)) WITH (DISTRIBUTION = HASH(id))"))
	if err == nil {
		_, err = c.PgConn().CopyFrom(t.Context(), bytes.NewReader(file), own("COPY own$ME FROM STDIN"))
	}
	var got string
	if err == nil {
		got, err = c.Try(own(job.sql))
	}
	if err != nil || got != job.want {
		t.Errorf("%s\n  gives %q (%v), want %q", own(job.sql), got, err, job.want)
	}
}

func peakResidentBytes(t *testing.T) int64 {
	var usage syscall.Rusage
	harness.Must(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}

// TestMixedWorkload wants many clients in little memory to meet no error and no wrong answer. Run it alone: it measures the whole process.
func TestMixedWorkload(t *testing.T) {
	const clients, memory, mostResident = 64, 512 << 20, 700 << 20
	if *mixedTime == 0 {
		t.Skip("it needs -mixed")
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memory)) // as mppd serve does
	server := harness.Start(t, control.Config{Memory: memory})
	server.Connect(t).Run(mixedTables)
	var file []byte
	for id := 1; id <= 20000; id++ {
		file = fmt.Appendf(file, "%d\tloaded %d\n", id, id)
	}
	var working sync.WaitGroup
	var rounds atomic.Int64
	end := time.Now().Add(*mixedTime)
	for client := range clients {
		c, r := server.Connect(t), rand.New(rand.NewPCG(uint64(client), 0))
		working.Go(func() {
			for time.Now().Before(end) && !t.Failed() {
				mixedRound(t, c, client, int(rounds.Add(1)), mixedJobs[r.IntN(len(mixedJobs))], file)
			}
		})
	}
	working.Wait()
	peak := peakResidentBytes(t)
	t.Logf("%d rounds, and at most %d MiB resident", rounds.Load(), peak>>20)
	if peak > mostResident {
		t.Errorf("that is more than %d MiB", mostResident>>20)
	}
}
