package console

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/url"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"mppd/internal/sql/schema"
)

// patience is how long a page waits for the server.
const patience = time.Minute

// An account is what pages show of a visit, and the token of their forms.
type account struct{ User, Database, Token string }

// A visit is one browser's login. It keeps the password in memory, to open the sessions of the query page.
type visit struct {
	account
	console *Console
	cookie  string
	config  *pgx.ConnConfig
	login   *schema.Login // as it was when the password was checked
	idle    *time.Timer
	// ctx ends with the visit, and all its connections with that.
	ctx    context.Context
	cancel context.CancelFunc
	tabs   tabs

	mu      sync.Mutex // over monitor
	monitor *pgx.Conn  // runs the SQL of pages
}

func (c *Console) newVisit(ctx context.Context, who account, password string) (*visit, error) {
	address := url.URL{Scheme: "postgres", Host: c.config.Address, RawQuery: "sslmode=prefer"}
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	// Each is set even if it is empty, so that nothing is taken from the server's own PGPASSWORD or .pgpass.
	config.User, config.Password, config.Database = who.User, password, who.Database
	config.RuntimeParams, config.ConnectTimeout = map[string]string{"application_name": "mppd console", "dialect": "mixed"}, patience
	v := &visit{account: who, console: c, cookie: rand.Text(), config: config, login: c.config.Warehouse.Login(who.User)}
	if err := v.connectMonitor(ctx); err != nil {
		return nil, err
	}
	v.ctx, v.cancel = context.WithCancel(context.Background())
	context.AfterFunc(v.ctx, v.closeMonitor)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.visits[v.cookie], v.idle = v, time.AfterFunc(c.config.IdleTime, v.expire)
	return v, nil
}

func (v *visit) connectMonitor(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, v.config)
	if err == nil {
		v.monitor = conn
		v.console.config.Warehouse.MarkMonitor(int(conn.PgConn().PID()))
	}
	return err
}

func (v *visit) closeMonitor() {
	v.mu.Lock()
	defer v.mu.Unlock()
	_ = v.monitor.Close(context.Background()) // it is closed either way
}

func (v *visit) isRevoked() bool {
	now := v.console.config.Warehouse.Login(v.User)
	return !bytes.Equal(now.StoredKey, v.login.StoredKey) || now.Modified != v.login.Modified
}

// expire ends a visit that has been left alone, unless its user is waiting for a query.
func (v *visit) expire() {
	if v.tabs.anyRunning() {
		v.idle.Reset(v.console.config.IdleTime)
	} else {
		v.end()
	}
}

func (v *visit) end() {
	v.console.mu.Lock()
	defer v.console.mu.Unlock()
	delete(v.console.visits, v.cookie)
	v.idle.Stop()
	v.cancel()
}

// withMonitor lends the connection of pages. It opens another if that has been closed, as by KILL or by a browser that left mid-query.
func (v *visit) withMonitor(ctx context.Context, use func(*pgx.Conn) error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.ctx.Err(); err != nil {
		return err
	}
	if v.monitor.Ping(ctx) != nil {
		_ = v.monitor.Close(ctx)
		if err := v.connectMonitor(ctx); err != nil {
			return err
		}
	}
	return use(v.monitor)
}

// query reads rows into the fields of T, in order.
func query[T any](ctx context.Context, v *visit, sql string, args ...any) (list []T, err error) {
	err = v.withMonitor(ctx, func(conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, sql, args...) // the rows have the error
		list, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
		return err
	})
	return list, err
}

// queryValue reads the one value that a query gives.
func queryValue[T any](ctx context.Context, v *visit, sql string, args ...any) (value T, err error) {
	err = v.withMonitor(ctx, func(conn *pgx.Conn) error { return conn.QueryRow(ctx, sql, args...).Scan(&value) })
	return value, err
}

// seesState reports whether the user may read the views of activity and sizes.
func (v *visit) seesState(ctx context.Context) (bool, error) {
	return queryValue[bool](ctx, v, "SELECT HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'VIEW DATABASE STATE') = 1")
}
