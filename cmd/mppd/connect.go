package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"mppd/internal/control"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
)

// connection is the flags that say which server to reach, and as whom.
type connection struct {
	host, port, user, database, dialect string
	dryRun                              bool
}

func (c *connection) addFlags(f *pflag.FlagSet) {
	f.StringVarP(&c.host, "host", "H", cmp.Or(os.Getenv("PGHOST"), "127.0.0.1"), "the server's `name` or address")
	f.StringVarP(&c.port, "port", "p", cmp.Or(os.Getenv("PGPORT"), "5432"), "the server's port `number`")
	f.StringVarP(&c.user, "user", "U", cmp.Or(os.Getenv("PGUSER"), control.Admin), "the `login`")
	f.StringVarP(&c.database, "database", "d", cmp.Or(os.Getenv("PGDATABASE"), control.DefaultDatabase), "the database's `name`")
	f.StringVar(&c.dialect, "dialect", "", "the `dialect` of the SQL: synapse, mixed or postgres (default the login's, or synapse)")
}

func (c *connection) config() (*pgconn.Config, error) {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	config, err := pgconn.ParseConfig(fmt.Sprintf("host='%s' port='%s' user='%s' dbname='%s'",
		quote(c.host), quote(c.port), quote(c.user), quote(c.database)))
	if err != nil {
		return nil, err
	}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mppd sql")
	config.RuntimeParams["client_dialect"] = dialect.Synapse.String()
	if c.dryRun {
		config.RuntimeParams["dry_run"] = "on"
	}
	if c.dialect != "" {
		config.RuntimeParams["dialect"] = c.dialect
	}
	return config, nil
}

func (c *connection) connect(ctx context.Context) (*pgconn.PgConn, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	return c.logIn(ctx, config)
}

// connector returns a way to open many sessions. It asks for any password now, and only once.
func (c *connection) connector(ctx context.Context) (func(context.Context) (*pgconn.PgConn, error), error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	first, err := c.logIn(ctx, config)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (*pgconn.PgConn, error) { return pgconn.ConnectConfig(ctx, config) }, first.Close(ctx)
}

// logIn leaves in config a password that it has asked for.
func (c *connection) logIn(ctx context.Context, config *pgconn.Config) (*pgconn.PgConn, error) {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if isWrongPassword(err) && config.Password == "" && isTerminal(os.Stdin) {
		if config.Password, err = askPassword(c.user); err != nil {
			return nil, err
		}
		conn, err = pgconn.ConnectConfig(ctx, config)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if isWrongPassword(err) {
			return nil, fmt.Errorf("%s; put the password in PGPASSWORD or ~/.pgpass", refusal.Message)
		}
		return nil, errors.New(refusal.Message)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return nil, fmt.Errorf("%w; start a server with mppd serve, or name another with --host and --port", failure)
	}
	return conn, err
}

func isWrongPassword(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == string(sqlerr.InvalidPassword)
}

func askPassword(user string) (string, error) {
	fmt.Fprintf(os.Stderr, "Password for %s: ", user)
	defer fmt.Fprintln(os.Stderr)
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(password), err
}
