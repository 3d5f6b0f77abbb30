package test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestCopySpellings(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (id int NOT NULL, name varchar(10), sold date)")
	const want = "1|a,\"é\"|2024-01-31\n2|NULL|NULL"
	for _, test := range []struct{ options, input string }{
		{"", "1\ta,\"é\"\t2024-01-31\n2\t\\N\t\\N\n"},
		{"", "1\ta\\054\"\\xc3\\xa9\"\t20240131\r\n2\t\\N\t\\N\r\n\\.\r\n"},
		{"csv", "1,\"a,\"\"é\"\"\",2024-01-31\n2,,"},
		{"csv header", "\ufeffid,name,sold\r\n\r\n1,\"a,\"\"é\"\"\",\"Jan 31, 2024\"\r\n 2 ,,\r\n\r\n"},
		{"(FORMAT csv, DELIMITER ';', QUOTE '''', NULL 'NA')", "1;a,\"é\";01/31/2024\r2;NA;NA\r"},
		{`(FORMAT csv, ESCAPE '\')`, "1,\"a,\\\"é\\\"\",2024-01-31 00:00:00\n2,,\n"},
	} {
		harness.Must(t, c.CopyIn("COPY t FROM STDIN "+test.options, iotest.OneByteReader(strings.NewReader(test.input))))
		c.Expect("SELECT * FROM t ORDER BY id; TRUNCATE TABLE t", want)
	}
}

func TestCopyErrorsNameThePlace(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (id int NOT NULL, name varchar(3))")
	good := strings.Repeat("1,\"a\nb\"\n", 200_000) // several pieces, each row two lines
	for _, test := range []struct{ input, code, mention string }{
		{good + "x,a\n" + good + "y,b\n", "22P02", "line 400001, column id"},
		{"1,a\n2,long\n", "22001", "line 2, column name"},
		{"1,a\n,b\n", "23502", "line 2, column id"},
		{"1,a\n2,\xe9\n", "22021", "line 2, column name"},
		{"1,a\n2\n", "22P04", "line 2"},
		{"1,a\n2,\"b\n3,c\n", "22P04", "line 2"},
		{"1;a\n", "22P04", "DELIMITER"},
		{"id,nam\n1,a\n", "22P02", "HEADER"},
		{"\xff\xfe1\x00,\x00", "22021", "UTF-16"},
	} {
		e := harness.ExpectError(t, c.CopyIn("COPY t FROM STDIN csv", strings.NewReader(test.input)), test.code)
		if text := e.Message + e.Hint + e.Where; !strings.Contains(text, test.mention) {
			t.Errorf("%q does not mention %q", text, test.mention)
		}
	}
	abandoned := io.MultiReader(strings.NewReader(good), iotest.ErrReader(io.ErrClosedPipe))
	harness.ExpectError(t, c.CopyIn("COPY t FROM STDIN csv", abandoned), "57014")
	c.Expect("SELECT COUNT(*) FROM t", "0")
}

func TestCopyRoundTrip(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run(`CREATE TABLE source WITH (DISTRIBUTION = HASH(id)) AS
		SELECT value AS id, CAST(value * -1.25 AS decimal(30,2)) AS amount, value / 7e0 AS ratio, value % 2 = 0 AS even, 0x005c0a AS data,
			DATEADD(ms, value, CAST('1969-12-31 23:59:50' AS datetime2(3))) AS seen,
			CASE value % 7 WHEN 0 THEN '' WHEN 1 THEN '\N' WHEN 2 THEN E'a\tb\r\n' WHEN 3 THEN '"x",é\' WHEN 4 THEN '\.' END COLLATE "C" AS note
		FROM generate_series(1, 40000)`)
	for _, options := range []string{"", "(FORMAT csv, HEADER)", `(FORMAT csv, ESCAPE '\', DELIMITER '|')`} {
		var text bytes.Buffer
		_, err := c.PgConn().CopyTo(t.Context(), &text, "COPY source TO STDOUT "+options)
		harness.Must(t, err)
		c.Run("DROP TABLE IF EXISTS twin; SELECT TOP 0 * INTO twin FROM source")
		harness.Must(t, c.CopyIn(fmt.Sprint("COPY twin FROM STDIN ", options), &text))
		c.Expect("SELECT COUNT(*) FROM (SELECT * FROM source INTERSECT SELECT * FROM twin) AS same", "40000")
	}
}

func TestCopyStopsAtEndMarker(t *testing.T) {
	t.Parallel()
	c := harness.Start(t, control.Config{}).Connect(t)
	c.Run("CREATE TABLE t (v varchar(9))")
	many := strings.Repeat("a\n", 400_000) // several pieces
	for _, test := range []struct{ options, input, rows string }{
		{"", "a\nb\n\\.\n\n\n", "2"},
		{"", "\\.\na\n", "0"},
		{"", "a\r\n\\.\r\nb\r\n", "1"},
		{"", "a\n\\.", "1"},
		{"", "\\\\.\na\\\n\\.\nb\n", "3"},
		{"", many + "\\.\n" + many, "400000"},
		{"csv", "a\n\\.\n\"open\n" + many, "1"},
		{"csv", "\"\\.\"\n\"a\n\\.\nb\"\nc\n", "3"},
		{`(FORMAT csv, ESCAPE '\')`, "\"a\\\"\n\\.\n\"\n\\.\nb\n", "1"},
	} {
		harness.Must(t, c.CopyIn("COPY t FROM STDIN "+test.options, strings.NewReader(test.input)))
		c.Expect("SELECT COUNT(*) FROM t; TRUNCATE TABLE t", test.rows)
	}
	abandoned := io.MultiReader(strings.NewReader("a\n\\.\n"+many), iotest.ErrReader(io.ErrClosedPipe))
	_ = harness.ExpectError(t, c.CopyIn("COPY t FROM STDIN", abandoned), "57014")
	c.Expect("SELECT COUNT(*) FROM t", "0")
}
