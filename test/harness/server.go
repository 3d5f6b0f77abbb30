// Package harness runs a server inside a test, and SQL files against it.
package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"go.uber.org/zap/zaptest"

	"mppd/internal/control"
	"mppd/internal/store/vfs"
	"mppd/internal/wire/postgres"
	"mppd/internal/wire/server"
	"mppd/internal/wire/tds"
)

// Password is the admin's.
const Password = "harness"

// Server is a warehouse on a free port of the loopback interface.
type Server struct {
	Warehouse *control.Warehouse
	// Address is for PostgreSQL's protocol, and TDSAddress for SQL Server's.
	Address, TDSAddress string
	// Stop drains the server and closes its data. The end of the test does so too.
	Stop func()
	// Abandon is Stop for a server whose disk has failed.
	Abandon func()
}

// Start runs a server on a new data directory. What config leaves zero gets a default.
func Start(t testing.TB, config control.Config) *Server {
	return StartIn(t, vfs.Dir(t.TempDir()), config)
}

// StartIn is Start for a given folder.
func StartIn(t testing.TB, folder vfs.FS, config control.Config) *Server {
	t.Helper()
	config.Nodes, config.Memory = cmp.Or(config.Nodes, 2), cmp.Or(config.Memory, 2<<30)
	config.AdminPassword, config.Log = Password, cmp.Or(config.Log, zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel)))
	config.Log = config.Log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return zapcore.NewTee(core, internalErrors{t}) }))
	warehouse, err := control.Open(folder, config)
	Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ports := []server.Port{
		{Listener: listen(t), Protocol: postgres.New(warehouse, server.Encryption{})},
		{Listener: listen(t), Protocol: tds.New(warehouse, server.Encryption{})},
	}
	var serving sync.WaitGroup
	serving.Go(func() { server.New(config.Log).Serve(ctx, time.Second, ports...) })
	var once sync.Once
	stop := func(check func(testing.TB, error)) {
		once.Do(func() {
			cancel()
			serving.Wait()
			check(t, warehouse.Close())
		})
	}
	s := &Server{
		Warehouse: warehouse, Address: ports[0].Addr().String(), TDSAddress: ports[1].Addr().String(),
		Stop: func() { stop(Must) }, Abandon: func() { stop(func(testing.TB, error) {}) },
	}
	t.Cleanup(s.Stop)
	return s
}

func listen(t testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	return listener
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// URL returns the connection string for a login and a database.
func (s *Server) URL(user, password, database string) string {
	host, port, _ := net.SplitHostPort(s.Address)
	return fmt.Sprintf("host=%s port=%s user='%s' password='%s' dbname='%s' application_name=psql", host, port, user, password, database)
}

// Conn is a connection that fails the test when a statement does.
type Conn struct {
	*pgx.Conn
	t testing.TB
}

// Connect connects the admin to the default database, until the end of the test.
func (s *Server) Connect(t testing.TB) Conn {
	t.Helper()
	return s.ConnectTo(t, control.DefaultDatabase)
}

// ConnectTo is Connect for another database.
func (s *Server) ConnectTo(t testing.TB, database string) Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL(control.Admin, Password, database))
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return Conn{conn, t}
}

// In returns the connection for use in another test, such as a fuzz target.
func (c Conn) In(t testing.TB) Conn { return Conn{c.Conn, t} }

// Run runs a batch as a simple query, and returns its last result as an .slt file would give it.
func (c Conn) Run(sql string) string {
	c.t.Helper()
	got := execute(c.t.Context(), c.PgConn(), sql)
	if got.err != nil {
		c.t.Fatalf("%s\n  %v", sql, got.err)
	}
	return got.text()
}

// Try is Run for a batch that may fail.
func (c Conn) Try(sql string) (string, error) {
	got := execute(c.t.Context(), c.PgConn(), sql)
	return got.text(), got.err
}

// Expect fails the test unless a batch gives the result want.
func (c Conn) Expect(sql, want string) {
	c.t.Helper()
	if got := c.Run(sql); got != want {
		c.t.Fatalf("%s\n  got  %q\n  want %q", sql, got, want)
	}
}

// Fails fails the test unless a batch fails with a SQLSTATE.
func (c Conn) Fails(sql, code string) *pgconn.PgError {
	c.t.Helper()
	return ExpectError(c.t, execute(c.t.Context(), c.PgConn(), sql).err, code)
}

// Retry runs a transaction until it does not lose a race. Any goroutine may call it.
func (c Conn) Retry(sql string) {
	c.t.Helper()
	for {
		_, err := c.Try(sql)
		if err == nil {
			return
		}
		_, _ = c.Try("ROLLBACK")
		if !strings.Contains(err.Error(), "SQLSTATE 40") {
			c.t.Error(err)
			return
		}
	}
}

// CopyIn runs a COPY FROM STDIN, which may fail.
func (c Conn) CopyIn(sql string, input io.Reader) error {
	_, err := c.PgConn().CopyFrom(c.t.Context(), input, sql)
	return err
}

// TryPrepared is Try through the extended protocol, with the types and text of some parameters.
func (c Conn) TryPrepared(sql string, oids []uint32, params []string) (string, error) {
	statement, err := c.PgConn().Prepare(c.t.Context(), "", sql, oids)
	if err != nil {
		return "", err
	}
	values := make([][]byte, len(params))
	for i, param := range params {
		values[i] = []byte(param)
	}
	var got outcome
	result := c.PgConn().ExecPrepared(c.t.Context(), statement.Name, values, nil, nil)
	for result.NextRow() {
		got.rows = append(got.rows, render(result.Values()))
	}
	_, err = result.Close()
	return got.text(), err
}

// RunScript runs a file of batches.
func (c Conn) RunScript(path string) {
	c.t.Helper()
	text, err := os.ReadFile(path)
	Must(c.t, err)
	c.Run(string(text))
}
