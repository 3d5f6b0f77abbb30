package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	cookieName = "mppd_console"
	idleTime   = 30 * time.Minute
	patience   = time.Minute
)

// A visit is one login. It keeps the connection, and not the password.
type visit struct {
	page
	cookie string
	mu     sync.Mutex // over conn
	conn   *pgx.Conn
	idle   *time.Timer
}

func (c *Console) logIn(w http.ResponseWriter, r *http.Request) {
	p := page{User: r.PostFormValue("user"), Database: r.PostFormValue("database"), Token: rand.Text()}
	conn, err := c.connect(r.Context(), p, r.PostFormValue("password"))
	if err != nil {
		p.Error = "The warehouse does not answer."
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			p.Error = refusal.Message
		}
		render(w, http.StatusForbidden, "login", p)
		return
	}
	v := &visit{page: p, cookie: rand.Text(), conn: conn}
	v.idle = time.AfterFunc(idleTime, func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		c.end(v)
	})
	c.mu.Lock()
	c.visits[v.cookie] = v
	c.mu.Unlock()
	http.SetCookie(w, &http.Cookie{Name: cookieName, Value: v.cookie, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (c *Console) connect(ctx context.Context, p page, password string) (*pgx.Conn, error) {
	address := url.URL{Scheme: "postgres", Host: c.address, RawQuery: "sslmode=prefer"}
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	// Each is set even if it is empty, so that nothing is taken from the server's own PGPASSWORD or .pgpass.
	config.User, config.Password, config.Database = p.User, password, p.Database
	config.RuntimeParams, config.ConnectTimeout = map[string]string{"application_name": "mppd console", "dialect": "mixed"}, patience
	return pgx.ConnectConfig(ctx, config)
}

// end closes a visit, whose lock is held.
func (c *Console) end(v *visit) {
	c.mu.Lock()
	delete(c.visits, v.cookie)
	c.mu.Unlock()
	_ = v.conn.Close(context.Background()) // it is closed either way
}

// Close logs everyone out.
func (c *Console) Close() {
	c.mu.Lock()
	visits := maps.Clone(c.visits)
	c.mu.Unlock()
	for _, v := range visits {
		v.idle.Reset(0)
	}
}

// visited runs a handler with the browser's visit to itself, or sends it to log in.
func (c *Console) visited(handle func(http.ResponseWriter, *http.Request, *visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var v *visit
		if cookie, err := r.Cookie(cookieName); err == nil {
			c.mu.Lock()
			v = c.visits[cookie.Value]
			c.mu.Unlock()
		}
		if v != nil {
			v.mu.Lock()
			defer v.mu.Unlock()
		}
		if v == nil || v.conn.IsClosed() {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		v.idle.Reset(idleTime)
		handle(w, r, v)
	}
}

// act makes the handler of a button. Its form has a token, which no other site can read.
func (c *Console) act(do func(ctx context.Context, v *visit, id string) error) http.HandlerFunc {
	return c.visited(func(w http.ResponseWriter, r *http.Request, v *visit) {
		if subtle.ConstantTimeCompare([]byte(r.PostFormValue("token")), []byte(v.Token)) != 1 {
			http.Error(w, "The form is not from this login. Reload the page.", http.StatusForbidden)
			return
		}
		if err := do(r.Context(), v, r.PathValue("id")); err != nil {
			v.fail(w, err)
			return
		}
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
}

func (c *Console) logOut(_ context.Context, v *visit, _ string) error {
	v.idle.Stop()
	c.end(v)
	return nil
}
