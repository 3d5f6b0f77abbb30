//go:build integration

package storage

import (
	"fmt"
	"os/exec"
	"testing"
)

func TestArrowReadsExports(t *testing.T) {
	root := t.TempDir()
	c := connect(t, root)
	c.Run(`CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '` + root + `');
		CREATE TABLE t (b bit, ti tinyint, bi bigint, r real, f float, n decimal(38,10), m money, s nvarchar(20), d date, ts datetime2);
		INSERT INTO t VALUES
		(1, 255, 9223372036854775807, 1.5, 0.30000000000000004, -9999999999999999999999999999.9999999999, 0.0001, N'é,"x"', '9999-12-31',
			'1969-12-31 23:59:59.5'),
		(0, 0, -1, -0.25, 1e-300, 0.5, -922337203685477.5807, '', '0001-01-01', '1900-01-01 12:00:00.000001');
		INSERT INTO t (ts) VALUES ('1960-01-01 00:00:00.25'), (NULL)`)
	const codec = ", DATA_COMPRESSION = 'org.apache.hadoop.io.compress."
	for name, format := range map[string]string{
		"parquet": "PARQUET" + codec + "SnappyCodec'", "orc_zlib": "ORC" + codec + "DefaultCodec'", "orc_snappy": "ORC" + codec + "SnappyCodec'",
		"csv": `DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ',', STRING_DELIMITER = '"', FIRST_ROW = 2)` + codec + "GzipCodec'",
	} {
		c.Run(fmt.Sprintf(`CREATE EXTERNAL FILE FORMAT %s WITH (FORMAT_TYPE = %s);
			CREATE EXTERNAL TABLE %[1]s WITH (LOCATION = '%[1]s', DATA_SOURCE = here, FILE_FORMAT = %[1]s)
			AS SELECT t.* FROM t CROSS JOIN generate_series(1, 3000)`, name, format))
	}
	if out, err := exec.CommandContext(t.Context(), tool(t, "env/bin/python"), "readback.py", root).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
