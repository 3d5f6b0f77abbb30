//go:build integration

// Package storage tries loads, exports and --storage against real storage servers, which it starts on loopback.
package storage

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mppd/internal/control"
	"mppd/internal/external/location"
	"mppd/internal/external/location/cloud"
	"mppd/internal/external/location/hdfs"
	"mppd/test/harness"
)

var tools = cmp.Or(os.Getenv("STORAGE_TOOLS"), "../../../bin/storage")

var install = sync.OnceValues(exec.Command("./install.sh", tools).CombinedOutput)

// tool returns the path of something that install.sh provides.
func tool(t *testing.T, name string) string {
	t.Helper()
	if out, err := install(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	path, err := filepath.Abs(filepath.Join(tools, name))
	harness.Must(t, err)
	return path
}

func freePort(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	harness.Must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	harness.Must(t, listener.Close())
	return port
}

// daemon runs a server until the end of the test.
func daemon(t *testing.T, env []string, program string, args ...string) {
	cmd, log := exec.CommandContext(t.Context(), program, args...), &strings.Builder{}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), append(os.Environ(), env...), log, log
	harness.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(log.String()[max(log.Len()-2000, 0):])
		}
	})
}

// eventually waits for a server to come up.
func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(500 * time.Millisecond)
	}
}

func connect(t *testing.T, roots ...string) harness.Conn {
	remote := map[location.Service]location.Connector{location.Azure: cloud.Azure, location.S3: cloud.S3, location.HDFS: hdfs.Connect}
	return harness.Start(t, control.Config{Places: location.Places{Roots: roots, Remote: remote}}).Connect(t)
}

// A relay passes requests on to a server. It counts listings, and can cut responses short, throttle, or lose the answers to writes.
type relay struct {
	URL                               string
	listings, cuts, throttles, losses atomic.Int64
}

func newRelay(t *testing.T, port string) *relay {
	r, proxy := &relay{}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if query := request.URL.Query(); query.Has("list-type") || query.Get("comp") == "list" {
			r.listings.Add(1)
		} else if request.Method == http.MethodGet && r.cuts.Add(-1) >= 0 {
			w = cutShort{w}
		} else if r.throttles.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		} else if request.Method == http.MethodPut && r.losses.Add(-1) >= 0 {
			proxy.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

type cutShort struct{ http.ResponseWriter }

func (w cutShort) Write(p []byte) (int, error) {
	_, _ = w.ResponseWriter.Write(p[:len(p)/2])
	_ = http.NewResponseController(w.ResponseWriter).Flush()
	panic(http.ErrAbortHandler)
}

// roundTrip exports to the data source "remote", and reads back.
func roundTrip(t *testing.T, c harness.Conn) {
	c.Run(`CREATE EXTERNAL FILE FORMAT csv WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIELD_TERMINATOR = ','));
		CREATE EXTERNAL FILE FORMAT parquet WITH (FORMAT_TYPE = PARQUET);
		CREATE EXTERNAL FILE FORMAT orc WITH (FORMAT_TYPE = ORC);
		CREATE TABLE t (n int, s varchar(60))`)
	for _, format := range []string{"csv", "parquet", "orc"} {
		c.Expect(fmt.Sprintf(`CREATE EXTERNAL TABLE out_%s WITH (LOCATION = '/out/%[1]s', DATA_SOURCE = remote, FILE_FORMAT = %[1]s)
			AS SELECT value AS n, 'a row that is long enough to need several parts ' + CAST(value AS varchar) AS s FROM generate_series(1, 200000);
			SELECT COUNT(DISTINCT s), SUM(n) FROM out_%[1]s`, format), "200000|20000100000")
	}
	c.Fails("CREATE EXTERNAL TABLE again WITH (LOCATION = 'out/csv', DATA_SOURCE = remote, FILE_FORMAT = csv) AS SELECT 1 AS n", "58P02")
	c.Fails("CREATE EXTERNAL TABLE bad WITH (LOCATION = 'bad', DATA_SOURCE = remote, FILE_FORMAT = csv) AS SELECT 'a,b' AS s", "22P04")
	c.Fails("COPY INTO t FROM 'bad' WITH (DATA_SOURCE = remote)", "58P01")
	c.Expect(`BEGIN; CREATE EXTERNAL TABLE undone WITH (LOCATION = 'undone', DATA_SOURCE = remote, FILE_FORMAT = csv) AS SELECT 1 AS n; ROLLBACK;
		CREATE EXTERNAL TABLE redone WITH (LOCATION = 'undone', DATA_SOURCE = remote, FILE_FORMAT = csv) AS SELECT 2 AS n; SELECT n FROM redone`, "2")
	c.Fails("COPY INTO t FROM 'out/cs' WITH (DATA_SOURCE = remote)", "58P01")
	c.Expect(`COPY INTO t (n 2) FROM 'out/c*/*.txt' WITH (DATA_SOURCE = remote, FIRSTROW = 200000, MAXERRORS = 1, ERRORFILE = 'errors');
		SELECT COUNT(*) FROM t`, "0")
}

// strain reads through cut connections, and lists more than a page of files.
func strain(t *testing.T, c harness.Conn, r *relay, store location.Store) {
	for _, format := range []string{"csv", "parquet"} { // in new files, which are not cached
		c.Run(fmt.Sprintf("CREATE EXTERNAL TABLE cut_%s WITH (LOCATION = '/cut/%[1]s', DATA_SOURCE = remote, FILE_FORMAT = %[1]s) AS SELECT * FROM out_%[1]s", format))
		r.cuts.Store(3)
		c.Expect("SELECT COUNT(*), SUM(n) FROM cut_"+format, "200000|20000100000")
		if r.cuts.Load() > 0 {
			t.Error("no connection was cut")
		}
	}
	const files = 1010 // a page has 1,000
	for i := range files {
		put(t, store, fmt.Sprintf("many/%04d.csv", i), fmt.Sprintf("%d,x\n", i))
	}
	r.listings.Store(0)
	c.Expect("COPY INTO t FROM 'many/*9.csv' WITH (DATA_SOURCE = remote); SELECT COUNT(*), MAX(n) FROM t", "101|1009")
	if r.listings.Load() < 2 {
		t.Error("the listing had one page")
	}
}

func put(t *testing.T, store location.Store, path, text string) {
	w, err := store.Create(t.Context(), path)
	harness.Must(t, err)
	_, err = w.Write([]byte(text))
	harness.Must(t, cmp.Or(err, w.Close()))
}

func sumOf(path string) string {
	return "SELECT SUM(n) FROM OPENROWSET(BULK '" + path + "', DATA_SOURCE = remote, FORMAT = 'CSV') WITH (n int) AS r"
}

// oddNames exports to folders whose names a URL must escape, and finds the files under just those names.
func oddNames(t *testing.T, c harness.Conn, store location.Store) {
	for i, folder := range []string{"100%", "a%20b", "#1", "why?", "a+b &é", "a__0x25__"} {
		c.Run(fmt.Sprintf("CREATE EXTERNAL TABLE odd%d WITH (LOCATION = 'odd/%s', DATA_SOURCE = remote, FILE_FORMAT = csv) AS SELECT 1 AS n", i, folder))
		files, err := store.List(t.Context(), "odd/"+folder+"/", location.IsHidden)
		if err != nil || len(files) != 1 || !strings.HasPrefix(files[0].Path, "odd/"+folder+"/QID") {
			t.Errorf("%q has %v, %v", folder, files, err)
		}
	}
	c.Expect(sumOf("odd"), "6")
}

// objectBesideFolder is not for SeaweedFS, which keeps a tree and cannot hold both.
func objectBesideFolder(t *testing.T, c harness.Conn, store location.Store) {
	put(t, store, "both", "1\n")
	put(t, store, "both/a.csv", "10\n")
	put(t, store, "both/b.csv", "20\n")
	for path, want := range map[string]string{"both": "1", "both/": "30", "both/*.csv": "30", "bot*": "31"} {
		c.Expect(sumOf(path), want)
	}
}

// refuses checks that a wrong secret fails, and is not shown.
func refuses(t *testing.T, c harness.Conn, identity, secret string) {
	err := c.Fails(fmt.Sprintf("COPY INTO t FROM 'many' WITH (DATA_SOURCE = remote, CREDENTIAL = (IDENTITY = '%s', SECRET = '%s'))",
		identity, secret), "42501")
	if strings.Contains(fmt.Sprintf("%#v", err), secret) {
		t.Errorf("the secret is in %#v", err)
	}
}
