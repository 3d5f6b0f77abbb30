package test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mppd/internal/control"
	"mppd/test/harness"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	binary := harness.Build(t)
	for name, test := range map[string]func(*testing.T, harness.Command){
		"restart": testRestart, "drain": testDrain, "refusals": testRefusals, "init": testInitDir,
		"demo": testDemo, "sql": testScripts, "interrupt": testInterrupt, "help": testHelp, "storage": testStorage,
		"tds": testTDSEncryption, "import": testImport,
	} {
		t.Run(name, func(t *testing.T) { test(t, harness.Command{Binary: binary, Dir: t.TempDir()}) })
	}
}

func writeFile(t *testing.T, mppd harness.Command, name, text string) {
	t.Helper()
	path := filepath.Join(mppd.Dir, name)
	harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(t, os.WriteFile(path, []byte(text), 0o600))
}

func testRestart(t *testing.T, mppd harness.Command) {
	first := mppd.Serve(t, "serve")
	password := regexp.MustCompile(`PGPASSWORD=\w+`).FindString(first.Greeting)
	first.Client(password).Expect(t, "CREATE TABLE\nINSERT 0 2\n", "sql", "-c", "CREATE TABLE t (a int) INSERT t VALUES (1), (2)")
	first.Client("PGPASSWORD=wrong").Refuses(t, "put the password in PGPASSWORD", "sql", "-c", "SELECT 1")
	mppd.Expect(t, "ready\n", "health", "--listen", first.Address)
	first.Signal(t, syscall.SIGKILL)
	first.Wait()
	mppd.Refuses(t, "not ready", "health", "--listen", first.Address)
	first.Client().Refuses(t, "start a server with mppd serve", "sql", "-c", "SELECT 1")

	second := mppd.With("MPPD_NODES=3").Serve(t, "serve")
	if strings.Contains(second.Greeting, "PGPASSWORD") {
		t.Errorf("the second start shows a password: %s", second.Greeting)
	}
	second.Client(password).Expect(t, "n\n3\n", "sql", "--format", "csv", "-c", "SELECT SUM(a) AS n FROM t")
}

func testDrain(t *testing.T, mppd harness.Command) {
	mppd = mppd.With("MPPD_ADMIN_PASSWORD=" + harness.Password)
	server := mppd.Serve(t, "serve")
	idle, busy := server.Connect(t), server.Connect(t)
	busy.Run("BEGIN TRAN CREATE TABLE t (a int) INSERT t VALUES (1)")
	server.Signal(t, syscall.SIGTERM)
	_, err := idle.PgConn().ReceiveMessage(t.Context())
	harness.ExpectError(t, err, "57P01")
	mppd.Refuses(t, "not ready", "health", "--listen", server.Address)
	busy.Run("INSERT t VALUES (2) COMMIT")
	if status := server.Wait(); status != 0 {
		t.Errorf("the exit status is %d", status)
	}
	mppd.Serve(t, "serve").Connect(t).Expect("SELECT SUM(a) FROM t", "3")
}

func testRefusals(t *testing.T, mppd harness.Command) {
	server := mppd.Serve(t, "serve", "--data", "busy")
	mppd.Refuses(t, "another server is using busy; stop it", "serve", "--data", "busy")
	mppd.Refuses(t, "choose another address with --listen", "serve", "--listen", server.Address)
	server.Signal(t, syscall.SIGTERM)
	server.Wait()
	mppd.Refuses(t, "leave out --distributions", "serve", "--data", "busy", "--distributions", "7")
	writeFile(t, mppd, "newer/format.json", `{"version": 999}`)
	mppd.Refuses(t, "run a newer mppd", "serve", "--data", "newer")
	mppd.Refuses(t, "choose another with --data", "serve", "--data", "newer/format.json")
	mppd.Refuses(t, "see mppd serve --help", "serve", "--port", "1")
	mppd.Refuses(t, "not a size", "serve", "--memory", "much")
	mppd.Refuses(t, "--nodes must be", "serve", "--nodes", "0")
	mppd.Refuses(t, "--init-dir", "serve", "--init-dir", "missing")
	mppd.Refuses(t, "Did you mean this? serve", "serv")
	mppd.With("MPPD_NODES=two").Refuses(t, "MPPD_NODES", "serve")
	mppd.With("MPPD_EXTERNAL_ROOT=.:missing").Refuses(t, "--external-root missing is not", "serve")

	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	harness.Must(t, err)
	go func() {
		if socket, err := silent.Accept(); err == nil {
			_ = socket.Close()
		}
	}()
	mppd.Refuses(t, "not ready", "health", "--listen", silent.Addr().String())
	harness.Must(t, silent.Close())
}

func testInitDir(t *testing.T, mppd harness.Command) {
	mppd = mppd.With("MPPD_ADMIN_PASSWORD="+harness.Password, "MPPD_INIT_DIR=init", "N=5")
	writeFile(t, mppd, "init/1.sql", "CREATE TABLE t (a int)\nGO\nINSERT t VALUES ($(N))")
	writeFile(t, mppd, "init/2.SQL", "GO\nINSERT t SELECT b FROM t")
	writeFile(t, mppd, "init/notes.txt", "not SQL")
	mppd.Refuses(t, "2.SQL:2: error 42703", "serve")
	writeFile(t, mppd, "init/2.SQL", "INSERT t SELECT a + 1 FROM t")
	writeFile(t, mppd, "mppd-data/first-start/format.json", "left by a crash")
	data := filepath.Join(mppd.Dir, "mppd-data")
	for start := range 3 {
		if start == 2 { // as if the first start had died while it moved its files
			harness.Must(t, os.Mkdir(filepath.Join(data, "first-start.done"), 0o700))
			harness.Must(t, os.Rename(filepath.Join(data, "format.json"), filepath.Join(data, "first-start.done", "format.json")))
		}
		server := mppd.Serve(t, "serve")
		conn := server.Connect(t)
		conn.Expect("SELECT a FROM t WHERE a > 0 ORDER BY a", "5\n6")
		conn.Expect("SELECT COUNT(*) FROM t WHERE a = 0", strconv.Itoa(start))
		conn.Run("INSERT t VALUES (0)")
		server.Signal(t, syscall.SIGTERM)
		server.Wait()
	}
}

func testDemo(t *testing.T, mppd harness.Command) {
	server := mppd.Serve(t, "demo", "--sales", "3000")
	client := server.Client(regexp.MustCompile(`PGPASSWORD=\w+`).FindString(server.Greeting))
	client.Expect(t, "n,years\n3000,3\n", "sql", "--format", "csv", "-c", "SELECT COUNT(*) AS n, COUNT(DISTINCT YEAR(day)) AS years FROM sales")
	suggested := regexp.MustCompile(`(?s)-- .*;`).FindString(server.Greeting)
	if got := client.Run(t, "sql", "-c", suggested); got.Status != 0 || strings.Count(got.Out, " rows)\n\n") != 3 {
		t.Errorf("the suggested queries give %+v", got)
	}
}

func clientOf(t *testing.T, mppd harness.Command) (harness.Command, *harness.Server) {
	server := harness.Start(t, control.Config{})
	return mppd.At(server).With("PGPASSWORD=" + harness.Password), server
}

func testScripts(t *testing.T, mppd harness.Command) {
	mppd, server := clientOf(t, mppd)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"CREATE TABLE [$(name)] (a int, b nvarchar(9))\r\nGO\r\nINSERT $(name) VALUES (1, N'né')\r\nGO 2\r\n")
	harness.Must(t, err)
	writeFile(t, mppd, "saved.sql", saved)
	mppd.Refuses(t, "typo.sql", "sql", "-v", "name=t", "saved.sql", "typo.sql")
	mppd.Expect(t, "[\n{\"n\":2,\"b\":\"né\"}\n]\n",
		"sql", "--format", "json", "-v", "name=t", "saved.sql", "-c", "SELECT SUM(a) AS n, b FROM t GROUP BY b")
	mppd.Reading("3,x\n4,\n").Expect(t, "COPY 2\n", "sql", "-c", "COPY t FROM STDIN (FORMAT csv)")
	mppd.Reading("COPY (SELECT * FROM t WHERE a = 4) TO STDOUT").Expect(t, "4\t\\N\n", "sql")
	mppd.Reading("COPY t FROM STDIN").Refuses(t, "needs data on standard input", "sql")

	writeFile(t, mppd, "bad.sql", "INSERT t (a) VALUES (10)\nGO\n\nSELECT 'é',\n  c FROM t\nGO\nINSERT t (a) VALUES (100)")
	mppd.Refuses(t, `bad.sql:5: error 42703: column "c"`, "sql", "bad.sql")
	server.Connect(t).Expect("SELECT SUM(a) FROM t", "19")
	if got := mppd.Run(t, "sql", "--keep-going", "bad.sql"); got.Status != 1 || !strings.HasPrefix(got.Errors, "bad.sql:5") {
		t.Errorf("--keep-going gives %+v", got)
	}
	mppd.Refuses(t, "command:3: error 22012", "sql", "-c", "SELECT 1\n-- why\nSELECT 1 / (a - a) FROM t")
	if got := mppd.Run(t, "sql", "--format", "json", "-c", "SELECT 1 / (a - a) FROM t"); got.Status != 1 || strings.Contains(got.Out, "]") {
		t.Errorf("a result that fails gives %+v", got)
	}
	mppd.Refuses(t, "ends inside a transaction", "sql", "-c", "BEGIN TRAN DELETE t")
	server.Connect(t).Expect("SELECT SUM(a) FROM t", "129")
}

func testInterrupt(t *testing.T, mppd harness.Command) {
	mppd, server := clientOf(t, mppd)
	const endless = "SELECT 'begun'; SELECT value FROM generate_series(1, 2000000000)"
	client := mppd.Start(t, "begun", "sql", "--keep-going", "--format", "csv", "-c", endless, "-c", "CREATE TABLE t (a int)")
	client.Signal(t, syscall.SIGINT)
	if status := client.Wait(); status != 1 || !strings.Contains(client.Errors(), "57014") {
		t.Errorf("the exit status is %d, after %q", status, client.Errors())
	}
	server.Connect(t).Fails("SELECT * FROM t", "42P01")
}

func testHelp(t *testing.T, mppd harness.Command) {
	for args, want := range map[string]string{
		"version": "data format", "--version": "data format", "": "mppd demo", "sql --help": "--keep-going",
		"completion bash": "__complete", "__complete sql --format j": "json",
	} {
		if got := mppd.Run(t, strings.Fields(args)...); got.Status != 0 || !strings.Contains(got.Out, want) {
			t.Errorf("mppd %s gives %+v, want %q", args, got, want)
		}
	}
}
