// Package console serves the web console, /metrics and /healthz.
//
// It is an ordinary client. Logging in opens a connection as that user, and every page is SQL on it, so it
// shows no more than the user could select. Each tab of the query page has a further connection of its own.
//
// Pages are templates, rendered here. The scripts in static are plain modules: they run the query page, and
// refresh a live page by fetching it again. The content policy allows nothing inline, and nothing from elsewhere.
package console

import (
	"embed"
	"io"
	"net/http"
	"sync"
	"time"

	"mppd/internal/sql/schema"
)

//go:embed templates static
var files embed.FS

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	largestForm   = 16 << 10
	largestScript = 4 << 20 // as a form encodes it
)

// Warehouse is the little that the console cannot do with SQL.
type Warehouse interface {
	// Login returns what a password is now checked against.
	Login(name string) *schema.Login
	// MarkMonitor keeps a session's queries out of the request history.
	MarkMonitor(session int)
}

// Config says which server a console is for.
type Config struct {
	// Address is where the server takes PostgreSQL's clients.
	Address   string
	Warehouse Warehouse
	Metrics   http.Handler
	// IdleTime ends a login, or a tab's session, that its user has left alone for so long.
	IdleTime time.Duration
}

// Console is an http.Handler.
type Console struct {
	config  Config
	handler http.Handler
	mu      sync.Mutex
	visits  map[string]*visit // by cookie
}

// New returns a console, which the caller must close.
func New(config Config) *Console {
	c, mux := &Console{config: config, visits: map[string]*visit{}}, http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("GET /metrics", config.Metrics)
	mux.Handle("GET /static/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /login", showLogin)
	mux.Handle("POST /login", http.MaxBytesHandler(http.HandlerFunc(c.logIn), largestForm))
	mux.Handle("POST /logout", c.act(largestForm, c.logOut))

	mux.Handle("GET /{$}", show(c, "overview", readOverview))
	mux.Handle("GET /query", show(c, "query", readObjects))
	mux.Handle("GET /query/objects", show(c, "objects", readObjects))
	mux.Handle("GET /query/objects/{id}", show(c, "columns", readColumns))
	mux.Handle("POST /query/run", c.act(largestScript, runScript))
	mux.Handle("POST /query/cancel", c.act(largestForm, cancelScript))
	mux.Handle("GET /requests", show(c, "requests", readRequests))
	mux.Handle("GET /requests/{id}", show(c, "plan", readPlan))
	mux.Handle("GET /requests/{id}/cancel", show(c, "cancel", readRequest))
	mux.Handle("POST /requests/{id}/cancel", c.act(largestForm, cancelRequest))
	mux.Handle("GET /tables", show(c, "tables", readTables))
	mux.Handle("GET /tables/{id}", show(c, "table", readTable))
	mux.Handle("GET /advice", show(c, "advice", readAdvice))
	mux.HandleFunc("/", c.showUnknown)
	c.handler = http.NewCrossOriginProtection().Handler(mux)
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	c.handler.ServeHTTP(w, r)
}
