package test

import (
	"fmt"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/test/harness"
)

// salesRows has keys in no order, so that no design is helped by the order of the load.
func salesRows(rows int) string {
	return fmt.Sprintf(`SELECT CAST(n * CAST(7654321 AS bigint) %% %d AS int) AS id, CAST(n %% 100 AS int) AS day,
		CAST(n %% 9973 AS decimal(9,2)) AS amount FROM generate_series(1, %[1]d) AS g(n)`, rows)
}

func measure(b *testing.B, c harness.Conn, name, sql string) {
	b.Run(name, func(b *testing.B) {
		c.Run(sql) // fills the cache
		for b.Loop() {
			c.Run(sql)
		}
	})
}

// BenchmarkDesigns runs each query on the design that suits it, and on a table that must be scanned whole.
func BenchmarkDesigns(b *testing.B) {
	const rows = 10_000_000
	c := harness.Start(b, control.Config{Memory: 8 << 30}).Connect(b)
	const partitions = "PARTITION (day RANGE RIGHT FOR VALUES (5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90, 95))"
	for _, test := range []struct{ name, plain, design, index, where string }{
		{"clustered_range", "HEAP", "CLUSTERED INDEX (id)", "", "id BETWEEN 5000000 AND 5010000"},
		{"index_lookup", "HEAP", "HEAP", "; CREATE INDEX ix ON designed (id)", "id = 654321"},
		{"one_partition", "CLUSTERED COLUMNSTORE INDEX", partitions, "", "day BETWEEN 10 AND 14"},
	} {
		c.Run("CREATE TABLE plain WITH (" + test.plain + ") AS " + salesRows(rows))
		c.Run("CREATE TABLE designed WITH (" + test.design + ") AS SELECT * FROM plain" + test.index)
		for _, table := range []string{"plain", "designed"} {
			measure(b, c, test.name+"/"+table, "SELECT COUNT(*), SUM(amount) FROM "+table+" WHERE "+test.where)
		}
		c.Run("DROP TABLE plain, designed")
	}
}

// BenchmarkSwitchAndRename moves a table's rows, or its name, there and back.
func BenchmarkSwitchAndRename(b *testing.B) {
	c := harness.Start(b, control.Config{Memory: 8 << 30}).Connect(b)
	for _, rows := range []int{1000, 10_000_000} {
		c.Run("CREATE TABLE a AS " + salesRows(rows) + "; CREATE TABLE b AS SELECT * FROM a WHERE 1 = 0")
		measure(b, c, fmt.Sprint("switch/", rows), "ALTER TABLE a SWITCH TO b; ALTER TABLE b SWITCH TO a")
		measure(b, c, fmt.Sprint("rename/", rows), "RENAME OBJECT a TO c; RENAME OBJECT c TO a")
		c.Run("DROP TABLE a, b")
	}
}

// BenchmarkTrickle scans rows that were inserted one by one, once the mover has done, and the same rows loaded at once.
func BenchmarkTrickle(b *testing.B) {
	const rows = 100_000
	c := harness.Start(b, control.Config{}).Connect(b)
	c.Run("CREATE TABLE trickled (id int, day int, amount decimal(9,2))")
	for n := range rows {
		_, err := c.Exec(b.Context(), "INSERT INTO trickled VALUES ($1, $2, $3)", n, n%100, n%9973)
		harness.Must(b, err)
	}
	time.Sleep(3 * time.Second) // the mover tidies a table that has been quiet for one
	c.Run("CREATE TABLE loaded AS SELECT * FROM trickled")
	for _, table := range []string{"loaded", "trickled"} {
		measure(b, c, table, "SELECT day, SUM(amount) FROM "+table+" GROUP BY day")
	}
}

// BenchmarkInsertUnderView should take as long for the large table as for the small one.
func BenchmarkInsertUnderView(b *testing.B) {
	c := harness.Start(b, control.Config{Memory: 8 << 30}).Connect(b)
	for _, rows := range []int{10_000, 10_000_000} {
		c.Run("CREATE TABLE sales AS " + salesRows(rows))
		c.Run("CREATE MATERIALIZED VIEW daily AS SELECT day, SUM(amount) AS total, MAX(id) AS last FROM sales GROUP BY day")
		for _, inserted := range []int{1, 1000} {
			measure(b, c, fmt.Sprintf("table=%d/insert=%d", rows, inserted), "INSERT INTO sales "+salesRows(inserted))
		}
		c.Run("DROP TABLE sales CASCADE")
	}
}
