package test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/test/harness"
)

func startWithRoots(t *testing.T, roots ...string) *harness.Server {
	return harness.Start(t, control.Config{Places: location.Places{Roots: roots}})
}

func TestLoading(t *testing.T) {
	t.Parallel()
	data, err := filepath.Abs("loading/data")
	harness.Must(t, err)
	files, err := filepath.Glob("loading/*.slt")
	harness.Must(t, err)
	for _, configuration := range []string{"default", "separate"} {
		out, config := t.TempDir(), configurations[configuration]
		config.Places.Roots = []string{data, out}
		server := harness.Start(t, config)
		for _, path := range files {
			name := filepath.Base(path)
			t.Run(configuration+"/"+name, func(t *testing.T) { server.RunFile(t, path, "${DATA}", data, "${OUT}", filepath.Join(out, name)) })
		}
	}
}

func TestLinksStayUnderTheRoot(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	for _, folder := range []string{root, outside} {
		harness.Must(t, os.WriteFile(filepath.Join(folder, "one.csv"), []byte("1\n"), 0o600))
	}
	harness.Must(t, os.Symlink(outside, filepath.Join(root, "out")))
	harness.Must(t, os.Symlink(filepath.Join(root, "one.csv"), filepath.Join(root, "in.csv")))
	harness.Must(t, os.Mkdir(filepath.Join(root, "own"), 0o700))
	c := harness.Start(t, control.Config{Places: location.Places{Roots: []string{root}, Private: []string{filepath.Join(root, "own")}}}).Connect(t)
	c.Expect("CREATE TABLE t (n int); COPY INTO t FROM 'in.csv'; SELECT n FROM t", "1")
	for _, path := range []string{"out/one.csv", "out/missing.csv", "*.csv", "own/log", "../" + filepath.Base(outside)} {
		c.Fails("COPY INTO t FROM '"+path+"'", "42501")
	}
	harness.Start(t, control.Config{}).Connect(t).Fails("CREATE TABLE t (n int); COPY INTO t FROM '"+root+"/one.csv'", "42501")
}

// A file of many pieces, with quotes and line ends wherever a piece may be cut.
func TestLongTextKeepsRowsAndLineNumbers(t *testing.T) {
	const rows = 60_000
	root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	values := []struct {
		spelt         string
		length, lines int
	}{{`24" screen`, 10, 0}, {"\"a\r\nb,\"\"\"", 6, 1}, {` "x,y" `, 3, 0}, {"\"\n\n\"", 2, 2}, {"plain text", 10, 0}}
	var text bytes.Buffer
	length, lines := 0, 0
	for n := range rows {
		value := values[random.IntN(len(values))]
		fmt.Fprintf(&text, "%d,%s%s", n, value.spelt, []string{"\n", "\r\n", "\r"}[random.IntN(3)])
		length, lines = length+value.length, lines+value.lines+1
	}
	harness.Must(t, os.WriteFile(filepath.Join(root, "good.csv"), text.Bytes(), 0o600))
	harness.Must(t, os.WriteFile(filepath.Join(root, "bad.csv"), append(text.Bytes(), "x,y"...), 0o600))
	c := startWithRoots(t, root).Connect(t)
	c.Run("CREATE TABLE t (n int, s varchar(20))")
	c.Expect("COPY INTO t FROM 'good.csv'; SELECT COUNT(DISTINCT n), SUM(LEN(s)) FROM t", fmt.Sprintf("%d|%d", rows, length))
	if err := c.Fails("COPY INTO t FROM 'bad.csv'", "22P02"); !strings.Contains(err.Message, fmt.Sprintf("line %d:", lines+1)) {
		t.Errorf("%s\n  want line %d", err.Message, lines+1)
	}
}

// A file with a byte changed gives all its rows or an error that names it, and a file cut short gives the error.
func TestDamagedFiles(t *testing.T) {
	t.Parallel()
	root, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	c := startWithRoots(t, root).Connect(t)
	c.Run("CREATE EXTERNAL DATA SOURCE here WITH (LOCATION = '" + root + "')")
	for i, kind := range [][2]string{
		{"parquet/sales.parquet", "PARQUET"}, {"orc/sales.orc", "ORC"},
		{"rcfile/sales_binary.rc", "RCFILE, SERDE_METHOD = 'org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe'"},
		{"text/sales.csv.gz", "DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ',')"},
	} {
		whole, err := os.ReadFile("loading/data/" + kind[0])
		harness.Must(t, err)
		name := filepath.Base(kind[0])
		c.Run(fmt.Sprintf(`CREATE EXTERNAL FILE FORMAT f%d WITH (FORMAT_TYPE = %s);
			CREATE EXTERNAL TABLE t%[1]d (id int, sold date, customer nvarchar(40), city nvarchar(30), qty int, price decimal(9,2), paid bit,
			note nvarchar(80)) WITH (LOCATION = '%[3]s', DATA_SOURCE = here, FILE_FORMAT = f%[1]d)`, i, kind[1], name))
		for round := range 200 {
			damaged, isCut := bytes.Clone(whole), round%5 == 0
			at := random.IntN(len(whole) - 1)
			if isCut {
				damaged = damaged[:at+1]
			} else {
				damaged[at] ^= byte(1 + random.IntN(255))
			}
			harness.Must(t, os.WriteFile(filepath.Join(root, name), damaged, 0o600))
			result := c.PgConn().ExecParams(t.Context(), fmt.Sprint("SELECT * FROM t", i), nil, nil, nil, nil).Read()
			if result.Err == nil && (isCut || len(result.Rows) != 12) || result.Err != nil && !strings.Contains(result.Err.Error(), name) {
				t.Errorf("%s, round %d: %d rows, %v", name, round, len(result.Rows), result.Err)
			}
		}
	}
}

func TestBlankNumbersAreNull(t *testing.T) {
	root := t.TempDir()
	harness.Must(t, os.WriteFile(filepath.Join(root, "padded.csv"), []byte("1, , \n2,\"\", 7\n"), 0o600))
	startWithRoots(t, root).Connect(t).Expect(
		"CREATE TABLE t (a int, b date, c int); COPY INTO t FROM 'padded.csv'; SELECT * FROM t ORDER BY a", "1|NULL|NULL\n2|NULL|7")
}

func TestLinkedFoldersAreListedOnce(t *testing.T) {
	root := t.TempDir()
	writeFiles(t, root, map[string]string{"in/a/b/one.csv": "1\n", "beside/two.csv": "2\n"})
	harness.Must(t, os.Symlink(filepath.Join(root, "in/a"), filepath.Join(root, "in/a/b/loop")))
	harness.Must(t, os.Symlink("../beside", filepath.Join(root, "in/link")))
	startWithRoots(t, root).Connect(t).Expect("CREATE TABLE t (n int); COPY INTO t FROM 'in'; SELECT SUM(n) FROM t", "3")
}
