package test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/zap"

	"mppd/internal/control"
	"mppd/internal/data/pgtype"
	"mppd/internal/dms/location"
	"mppd/test/harness"
)

// These targets go through a connection, so they cover all that a user's bytes reach.

func startForFuzzing(f *testing.F, roots ...string) harness.Conn {
	config := control.Config{Nodes: 1, Distributions: 1, Memory: 256 << 20, Log: zap.NewNop(), Places: location.Places{Roots: roots}}
	return harness.Start(f, config).Connect(f)
}

// refused reports whether there is an error, which must be one that blames the input.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || strings.HasPrefix(refusal.Code, "XX")) {
		t.Fatal(err)
	}
	return err != nil
}

// FuzzParameter wants a value of any type, in either format, to be refused or to come back in a form that reads as itself.
func FuzzParameter(f *testing.F) {
	conn, all := startForFuzzing(f).PgConn(), pgtype.All()
	echo := func(kind uint8, value []byte, from, to int16) ([]byte, error) {
		oid := all[int(kind)%len(all)].OID
		result := conn.ExecParams(context.Background(), "SELECT $1", [][]byte{value}, []uint32{oid}, []int16{from}, []int16{to}).Read()
		if result.Err != nil {
			return nil, result.Err
		}
		return result.Rows[0][0], nil
	}
	for kind := range uint8(len(all)) {
		for _, text := range []string{"1", "-12.50", "2024-02-29 23:59:59.123456+01", "{1,NULL}", `{"a": [1]}`, "1 day 02:00:00",
			"6f9619ff-8b86-d011-b42d-00c04fc964ff"} {
			if binary, err := echo(kind, []byte(text), 0, 1); err == nil {
				f.Add(kind, false, []byte(text))
				f.Add(kind, true, binary)
			}
		}
	}
	f.Fuzz(func(t *testing.T, kind uint8, isBinary bool, value []byte) {
		var format int16
		if isBinary {
			format = 1
		}
		once, err := echo(kind, value, format, format)
		if refused(t, err) {
			return
		}
		if twice, err := echo(kind, once, format, format); !refused(t, err) && !bytes.Equal(once, twice) {
			t.Fatalf("%q comes back as %q, and that as %q", value, once, twice)
		}
	})
}

const saleColumns = "id int, sold date, customer nvarchar(40), city nvarchar(30), qty int, price decimal(9,2), paid bit, note nvarchar(80)"

// FuzzCopy wants COPY FROM STDIN to load as many rows as it says, or none.
func FuzzCopy(f *testing.F) {
	c, formats := startForFuzzing(f), []string{"text", "csv", "binary"}
	c.Run("CREATE TABLE t (" + saleColumns + ")")
	c.Run(`INSERT INTO t VALUES (1, '2024-02-29', N'Zoë "Z"', 'a,b', NULL, 9.95, 1, CONCAT('x\', CHAR(10), CHAR(9)))`)
	for i, format := range formats {
		var seed bytes.Buffer
		_, err := c.PgConn().CopyTo(f.Context(), &seed, "COPY t TO STDOUT (FORMAT "+format+")")
		harness.Must(f, err)
		f.Add(uint8(i), seed.Bytes())
	}
	f.Fuzz(func(t *testing.T, format uint8, data []byte) {
		c := c.In(t)
		c.Run("TRUNCATE TABLE t")
		tag, err := c.PgConn().CopyFrom(t.Context(), bytes.NewReader(data), "COPY t FROM STDIN (FORMAT "+formats[int(format)%len(formats)]+")")
		rows := tag.RowsAffected()
		if refused(t, err) {
			rows = 0
		}
		c.Expect("SELECT COUNT(*) FROM t", fmt.Sprint(rows))
	})
}

// fuzzFile wants any file to give rows, or an error that names it. Its seeds are the loading tests' files.
func fuzzFile(f *testing.F, seeds, format string) {
	root := f.TempDir()
	c := startForFuzzing(f, root)
	c.Run(fmt.Sprintf(`CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '%s'); CREATE EXTERNAL FILE FORMAT f WITH (FORMAT_TYPE = %s);
		CREATE EXTERNAL TABLE t (%s) WITH (LOCATION = 'fuzzed', DATA_SOURCE = here, FILE_FORMAT = f)`, root, format, saleColumns))
	paths, err := filepath.Glob("loading/data/" + seeds)
	harness.Must(f, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		harness.Must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		harness.Must(t, os.WriteFile(filepath.Join(root, "fuzzed"), data, 0o600))
		_, err := c.In(t).Try("SELECT TOP 10000 * FROM t")
		if refused(t, err) && !strings.Contains(err.Error(), "fuzzed") && !strings.Contains(err.Error(), "SQLSTATE 53200") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzzFile(f, "text/sales*", `DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ',', STRING_DELIMITER = '"')`)
}

func FuzzORC(f *testing.F) { fuzzFile(f, "orc/*.orc", "ORC") }

func FuzzParquet(f *testing.F) { fuzzFile(f, "parquet/*.parquet", "PARQUET") }

func FuzzRCFile(f *testing.F) {
	fuzzFile(f, "rcfile/*.rc", "RCFILE, SERDE_METHOD = 'org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe'")
}
