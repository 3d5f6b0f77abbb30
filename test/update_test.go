package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/test/harness"
)

const wideRows = `SELECT n AS id, n % 7 AS k, NULLIF(n % 100, 3) AS i, CAST(n AS float) / 3 AS f, CAST(n AS decimal(30, 4)) AS d,
	CAST(CONCAT('s', n % 5) AS varchar(20)) AS s, CAST(MD5(CAST(n AS varchar(9))) AS varchar(99)) AS memo FROM generate_series(1, 12000) AS g(n)`

func dataBytes(folder string) (total int64) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.data"))
	for _, name := range files {
		if info, err := os.Stat(name); err == nil {
			total += info.Size()
		}
	}
	return total
}

// A clustered index is never patched, so it is the model.
func TestPatchesAgreeWithWholeRows(t *testing.T) {
	t.Parallel()
	statements := []string{
		"UPDATE $t SET s = 'closed' WHERE k < 3",
		"DELETE FROM $t WHERE id % 50 = 0",
		"UPDATE $t SET memo = CASE WHEN k > 0 THEN CONCAT(memo, s) END, i = k, d = d * 1e20 WHERE id % 3 = 0",
		"UPDATE $t SET f = f + 1, i = NULL",
		"UPDATE $t SET s = 'few' WHERE id * 2 % 999 = 0 OR id > 11000",
		"ALTER TABLE $t ADD extra int",
		"UPDATE $t SET extra = id, s = 'new' WHERE k = 2",
		"UPDATE $t SET i = u.v FROM u WHERE u.id = $t.id",
		"UPDATE $t SET f = 0 FROM u WHERE u.v = $t.id",
		"UPDATE $t SET s = 'in' WHERE id IN (SELECT v * 3 FROM u)",
		"UPDATE x SET i = o.k FROM $t AS x JOIN $t AS o ON o.id = x.id + 1",
		"MERGE INTO $t AS x USING u ON u.id = x.id WHEN MATCHED AND x.k = 1 THEN UPDATE SET i = u.v WHEN MATCHED THEN UPDATE SET s = 'merged' " +
			"WHEN NOT MATCHED BY SOURCE THEN UPDATE SET extra = 0;",
		"BEGIN; INSERT INTO $t (id, k) SELECT n, 1 FROM generate_series(20001, 23000) AS g(n); UPDATE $t SET i = 1; SAVEPOINT p; " +
			"UPDATE $t SET s = 'undone'; ROLLBACK TO SAVEPOINT p; UPDATE $t SET f = id WHERE k = 1; COMMIT",
		"BEGIN; UPDATE $t SET memo = 'undone'; ROLLBACK",
	}
	const differences = `SELECT COUNT(*) FROM ((SELECT * FROM t EXCEPT SELECT * FROM model) UNION ALL (SELECT * FROM model EXCEPT SELECT * FROM t)) AS x`
	for name, c := range map[string]struct {
		design string
		config control.Config
	}{
		"hash":        {"DISTRIBUTION = HASH(id)", control.Config{Distributions: 3}},
		"heap":        {"DISTRIBUTION = ROUND_ROBIN, HEAP", control.Config{Distributions: 2, AlwaysSpill: true}},
		"replicated":  {"DISTRIBUTION = REPLICATE", control.Config{Distributions: 4}},
		"partitioned": {"DISTRIBUTION = HASH(k), CLUSTERED COLUMNSTORE INDEX ORDER (id), PARTITION (id RANGE FOR VALUES (100, 6000))", control.Config{Distributions: 2}},
		"separate":    {"DISTRIBUTION = HASH(id)", control.Config{Distributions: 4, ShareNothing: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := vfs.Dir(t.TempDir())
			server := harness.StartIn(t, folder, c.config)
			conn := server.Connect(t)
			conn.Run("CREATE TABLE t WITH (" + c.design + ") AS " + wideRows)
			conn.Run("CREATE TABLE model WITH (CLUSTERED INDEX (id)) AS " + wideRows)
			conn.Run("CREATE TABLE u WITH (DISTRIBUTION = HASH(id)) AS SELECT n * 2 AS id, n / 2 AS v FROM generate_series(1, 5000) AS g(n)")
			for _, sql := range statements {
				count := conn.Run(strings.ReplaceAll(sql, "$t", "model") + "; SELECT @@ROWCOUNT")
				conn.Expect(strings.ReplaceAll(sql, "$t", "t")+"; SELECT @@ROWCOUNT", count)
				if conn.Run(differences) != "0" {
					t.Fatalf("the tables differ after %s", sql)
				}
			}
			server.Stop()
			conn = harness.StartIn(t, folder, c.config).Connect(t)
			conn.Expect(differences, "0")
			conn.Expect("SELECT COUNT(*) FROM t", conn.Run("SELECT COUNT(*) FROM model"))
		})
	}
}

func TestUpdateWritesOnlyItsColumns(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	c := harness.StartIn(t, vfs.Dir(folder), control.Config{Distributions: 1}).Connect(t)
	c.Run("CREATE TABLE t AS " + wideRows + "; CREATE UNIQUE INDEX by_id ON t (id)")
	c.Run("BEGIN") // which keeps the mover away, and so the files as they are
	loaded := dataBytes(folder)
	c.Run("UPDATE t SET i = -id WHERE k < 4")
	if written := dataBytes(folder) - loaded; written > loaded/10 {
		t.Errorf("an update of one column wrote %d bytes of %d", written, loaded)
	}
	c.Expect("COMMIT; "+rowGroups, "COMPRESSED|1|12000|0")
	c.Expect("SELECT i FROM t WHERE id IN (7000, 7004) ORDER BY id", "-7000\n4")
	c.Expect("SELECT COUNT(*) FROM t WHERE i < -11990", "7")
	c.Fails("INSERT INTO t (id) VALUES (7000)", "23505")
	c.Fails("UPDATE t SET id = id / 2", "23505")

	for range 3 {
		c.Run("UPDATE t SET memo = MD5(memo)")
	}
	awaitMover(t, "freed the old values", func() bool { return dataBytes(folder) < 2*loaded })
	c.Expect("SELECT COUNT(DISTINCT memo), SUM(k) FROM t", "12000|35997")
}

func TestPatchesRefuseWhatWholeRowsDo(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 2}).Connect(t)
	c.Run("CREATE TABLE t (id int, n int NOT NULL); INSERT INTO t SELECT n, n FROM generate_series(1, 5000) AS g(n)")
	c.Fails("UPDATE t SET n = NULLIF(n, 4000)", "23502")
	c.Fails("MERGE INTO t USING (SELECT id / 2 AS id FROM t) AS s ON s.id = t.id WHEN MATCHED THEN UPDATE SET n = 0;", "21000")
	c.Expect("SELECT SUM(n) FROM t", "12502500")
}

func TestUpdateOfMoreThanFitsInMemory(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{Distributions: 1, Memory: 64 << 20}).Connect(t)
	c.Run("CREATE TABLE t (id int, s varchar(max)); INSERT INTO t SELECT n, '' FROM generate_series(1, 40000) AS g(n)")
	c.Run("UPDATE t SET s = CONCAT(REPLICATE('x', 2000), id)")
	c.Expect("SELECT COUNT(*) FROM t WHERE s = CONCAT(REPLICATE('x', 2000), id)", "40000")
}

func TestLargeUpdateSparesTheRowsOfASnapshot(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{Distributions: 1})
	c, other := server.Connect(t), server.Connect(t)
	c.Run("CREATE TABLE t AS " + wideRows)
	other.Run("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN; SELECT COUNT(*) FROM t")
	c.Run("UPDATE t SET s = 'first' WHERE k < 3")
	other.Run("UPDATE t SET s = 'second' WHERE k >= 3; COMMIT")
	c.Expect("SELECT s, COUNT(*) FROM t GROUP BY s ORDER BY s", "first|5144\nsecond|6856")
}

// A remainder of a unique column is not unique, so the update is known to be large.
func TestUpdateByRemainderWritesOnlyItsColumn(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	c := harness.StartIn(t, vfs.Dir(folder), control.Config{Distributions: 2}).Connect(t)
	c.Run("CREATE TABLE t WITH (DISTRIBUTION = HASH(id)) AS " + wideRows + "; CREATE RESTORE POINT p")
	before := dataBytes(folder)
	c.Expect("UPDATE t SET i = -1 WHERE id % 2 = 0; SELECT COUNT(*) FROM t WHERE i = -1", "6000")
	if added := dataBytes(folder) - before; added > before/6 {
		t.Errorf("%d bytes were added to %d", added, before)
	}
}
