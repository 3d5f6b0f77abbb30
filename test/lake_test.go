package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/external/location"
	"mppd/test/harness"
)

func writeFiles(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		harness.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		harness.Must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
}

func failsWith(t *testing.T, c harness.Conn, sql, code, words string) {
	t.Helper()
	if err := c.In(t).Fails(sql, code); !strings.Contains(err.Message+" "+err.Hint, words) {
		t.Errorf("%s\n  got %s (%s)\n  want %q in it", sql, err.Message, err.Hint, words)
	}
}

func TestFoldersArePartitions(t *testing.T) {
	t.Parallel()
	root, config := t.TempDir(), configurations["separate"]
	config.Places.Roots = []string{root}
	c := harness.Start(t, config).Connect(t)
	c.Run("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '" + root + "'); CREATE EXTERNAL FILE FORMAT pq WITH (FORMAT_TYPE = PARQUET)")
	for i, folder := range []string{"year=2023/city=S%C3%A3o Paulo", "year=2024/city=a%2Fb", "year=2024/city=__HIVE_DEFAULT_PARTITION__"} {
		c.Run(fmt.Sprintf("CREATE EXTERNAL TABLE e%d WITH (LOCATION = 'pq/%s', DATA_SOURCE = here, FILE_FORMAT = pq) AS SELECT %[1]d AS id", i, folder))
	}
	const parquet = " FROM OPENROWSET(BULK 'pq', FORMAT = 'PARQUET') AS r "
	c.Expect("SELECT *, year + 1"+parquet+"ORDER BY id", "0|2023|São Paulo|2024\n1|2024|a/b|2025\n2|2024|NULL|2025")
	c.Expect("COPY INTO made FROM 'pq' WITH (FILE_TYPE = 'PARQUET', AUTO_CREATE_TABLE = 'ON'); SELECT SUM(year), COUNT(city) FROM made", "6071|2")

	// A file that is pruned is not read, and so may be damaged.
	writeFiles(t, root, map[string]string{"pq/year=1999/city=x/broken.parquet": "not Parquet at all"})
	c.Run("CREATE EXTERNAL TABLE sales (year int, id int, city nvarchar(20)) WITH (LOCATION = 'pq', DATA_SOURCE = here, FILE_FORMAT = pq)")
	c.Expect("SELECT id FROM sales WHERE year % 2 = 0 AND city = 'A/B'", "1")
	c.Expect("SELECT COUNT(*)"+parquet+"WHERE year > 2000", "3")
	c.Expect("SELECT COUNT(*)"+parquet+"WHERE r.filename() LIKE 'QID%'", "3")
	failsWith(t, c, "SELECT COUNT(*) FROM sales", "22P04", "broken.parquet")
	for year, want := range map[string]string{"2023": "1", "2024": "2", "2025": "0"} {
		if got, err := c.TryPrepared("SELECT COUNT(*) FROM sales WHERE year = $1", nil, []string{year}); err != nil || got != want {
			t.Errorf("year %s: got %s, %v; want %s", year, got, err, want)
		}
	}

	writeFiles(t, root, map[string]string{
		"csv/day=2024-01-31/month=01/a.csv": "id,n\n1,10\n", "csv/day=2024-02-01/month=02/b.csv": "id,n\n2,20\n3,30\n",
		"both/n=7/a.csv": "1,10\n", "bad/n=x/a.csv": "1\n",
	})
	c.Expect("SELECT *, DAY(day) FROM OPENROWSET(BULK 'csv', FORMAT = 'CSV') AS r WHERE month = '01'", "1|10|2024-01-31|01|31")
	c.Expect(`SELECT r.filepath(), filename(), r.filepath(1), r.filepath(3), SUM(n)
		FROM OPENROWSET(BULK 'csv/day=*/month=*/*.csv', DATA_SOURCE = here, FORMAT = 'CSV') AS r
		WHERE r.filepath(2) > 1 GROUP BY r.filepath(), r.filename(), r.filepath(1), r.filepath(3)`, "csv/day=2024-02-01/month=02/b.csv|b.csv|2024-02-01|b|50")
	c.Expect("CREATE TABLE t (month int, id int, n int); COPY INTO t FROM 'csv' WITH (FIRSTROW = 2); SELECT SUM(month * n) FROM t", "110")
	c.Expect("SELECT * FROM OPENROWSET(BULK 'both', FORMAT = 'CSV') WITH (id int, n int) AS r", "1|10")
	failsWith(t, c, "SELECT * FROM OPENROWSET(BULK 'bad', FORMAT = 'CSV') WITH (id int, n int) AS r", "22P02", "n=x")
	c.Fails("SELECT r.filepath(2) FROM OPENROWSET(BULK 'csv/*', FORMAT = 'CSV') AS r", "22023")
}

func TestMappedURLs(t *testing.T) {
	t.Parallel()
	root, config := t.TempDir(), configurations["separate"]
	tables, err := filepath.Abs("loading/data/iceberg")
	harness.Must(t, err)
	const container = "abfss://files@account.dfs.core.windows.net"
	config.Places = location.Places{} // with no root and no client, so that only the mappings lead anywhere
	harness.Must(t, config.Places.Mappings.Set(container+"="+root+";s3://lake/="+tables))
	writeFiles(t, root, map[string]string{"in/a.csv": "1\nx\n", "in/b.csv": "2\n"})
	c := harness.Start(t, config).Connect(t)
	c.Expect(`CREATE TABLE t (n int);
		COPY INTO t FROM 'https://account.blob.core.windows.net/files/in/*.csv'
		WITH (CREDENTIAL = (IDENTITY = 'Managed Identity'), MAXERRORS = 1, ERRORFILE = '/errors');
		CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = '`+container+`');
		CREATE EXTERNAL FILE FORMAT delta WITH (FORMAT_TYPE = DELTA);
		CREATE EXTERNAL TABLE e WITH (LOCATION = '/out/', DATA_SOURCE = lake, FILE_FORMAT = delta) AS SELECT * FROM t;
		SELECT SUM(n) FROM e`, "3")
	for _, name := range []string{"errors/_rejectedrows", "out/_delta_log"} {
		_, err := os.Stat(filepath.Join(root, name))
		harness.Must(t, err)
	}
	c.Expect("SELECT r.filepath() FROM OPENROWSET(BULK '"+container+"/in/b.csv', FORMAT = 'CSV') AS r", container+"/in/b.csv")
	c.Expect("SELECT COUNT(*) FROM OPENROWSET(BULK 's3://lake/deletes', FORMAT = 'ICEBERG') AS r", "3")
	harness.Must(t, os.Symlink(tables, filepath.Join(root, "link")))
	c.Fails("COPY INTO t FROM '"+container+"/link/write.py'", "42501")
	c.Fails("COPY INTO t FROM '"+root+"/in/b.csv'", "42501")
}

func TestDeltaCommitsAreSeenAndFeaturesRefused(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	harness.Must(t, os.CopyFS(root, os.DirFS("loading/data/delta/mapped")))
	c := startWithRoots(t, root).Connect(t)
	query := "SELECT SUM(id) FROM OPENROWSET(BULK '" + root + "', FORMAT = 'DELTA') AS t"
	commit := func(action string) {
		writeFiles(t, root, map[string]string{"_delta_log/00000000000000000003.json": action + "\n"})
	}
	c.Expect(query, "23")

	// Statistics rule out a file that is not there.
	commit(`{"add": {"path": "lost.parquet", "size": 9, "partitionValues": {"col-3": "2025"},
		"stats": "{\"minValues\": {\"col-1\": 100}, \"maxValues\": {\"col-1\": 200}}"}}`)
	c.Expect(query+" WHERE id < 100", "23")
	c.Expect(query+" WHERE year <> 2025", "23")
	failsWith(t, c, query, "58P01", "lost.parquet")

	commit(`{"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["columnMapping", "catalogManaged"]}}`)
	failsWith(t, c, query, "0A000", "catalogManaged")
	commit(`{"add": {"path": "s3://other/a.parquet"}}`)
	failsWith(t, c, query, "0A000", "another container")
	commit(`{"add": {"path"`)
	failsWith(t, c, query, "22P04", "00000000000000000003.json")
}

func TestChangedFilesAreNotServedStale(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	c := startWithRoots(t, root).Connect(t)
	c.Run("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '" + root + "')")
	for _, kind := range []string{"PARQUET", "DELTA", "ICEBERG"} {
		c.Run(fmt.Sprintf("CREATE EXTERNAL FILE FORMAT %s WITH (FORMAT_TYPE = %[1]s)", kind))
		for n := range 3 {
			harness.Must(t, os.RemoveAll(filepath.Join(root, "t")))
			c.Run(fmt.Sprintf("CREATE EXTERNAL TABLE t WITH (LOCATION = 't', DATA_SOURCE = here, FILE_FORMAT = %s) AS SELECT %d AS n; DROP EXTERNAL TABLE t", kind, n))
			c.Expect("SELECT * FROM OPENROWSET(BULK 't', FORMAT = '"+kind+"') AS r", fmt.Sprint(n))
		}
	}
}
