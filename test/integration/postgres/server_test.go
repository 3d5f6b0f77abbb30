//go:build integration

package postgres

import (
	"cmp"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/test/harness"
)

var version = flag.String("postgres", "16", "the major version of PostgreSQL to test against")

// program returns the path of one of PostgreSQL's, which it installs on first use.
func program(t *testing.T, name string) string {
	// It is not under the home folder, since root runs the server as another user.
	folder := filepath.Join(cmp.Or(os.Getenv("MPPD_TOOLS"), "/var/tmp/mppd-tools"), "postgresql-"+*version)
	path := filepath.Join(folder, "bin", name)
	if _, err := os.Stat(path); err != nil {
		succeed(t, exec.CommandContext(t.Context(), "micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", "postgresql="+*version))
	}
	return path
}

func succeed(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

// startPostgres connects to a new server, which listens only on a socket in a folder of its own.
func startPostgres(t *testing.T) *pgconn.PgConn {
	folder, err := os.MkdirTemp("", "postgres")
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	var owner *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		owner = &syscall.Credential{Uid: nobody, Gid: nobody}
		harness.Must(t, os.Chown(folder, nobody, nobody))
	}
	admin := func(name string, args ...string) {
		command := exec.CommandContext(context.WithoutCancel(t.Context()), program(t, name), append(args, "-D", "data")...)
		command.Dir, command.SysProcAttr = folder, &syscall.SysProcAttr{Credential: owner}
		succeed(t, command)
	}
	// This locale sorts by code point, and knows the case of every letter.
	admin("initdb", "-U", "admin", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
	admin("pg_ctl", "start", "-l", "log", "-o", "-p 5432 -c listen_addresses= -c fsync=off -c jit=off -c log_min_messages=fatal -k "+folder)
	t.Cleanup(func() { admin("pg_ctl", "stop", "-m", "immediate") })
	conn, err := pgconn.Connect(t.Context(), "user=admin dbname=postgres port=5432 host="+folder)
	harness.Must(t, err)
	return conn
}
