// Package console serves the web console, /metrics and /healthz.
//
// It is an ordinary client. Logging in opens a connection as that user, and
// every page is SQL on it, so it shows no more than the user could select.
// Pages have no scripts, and load nothing but their style sheet.
package console

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	//go:embed pages.html style.css
	files embed.FS
	pages = template.Must(template.New("").Funcs(template.FuncMap{"count": humanize.Comma, "bytes": humanize.IBytes}).ParseFS(files, "pages.html"))
)

// Console is an http.Handler.
type Console struct {
	http.Handler
	address string
	mu      sync.Mutex
	visits  map[string]*visit // by cookie
}

// New returns the console of the server that takes clients at an address. The caller must close it.
func New(address string, metrics http.Handler) *Console {
	const largestForm = 16 << 10
	c, mux := &Console{address: address, visits: map[string]*visit{}}, http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("GET /metrics", metrics)
	mux.Handle("GET /style.css", http.FileServerFS(files))
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, _ *http.Request) { render(w, http.StatusOK, "login", page{}) })
	mux.HandleFunc("POST /login", c.logIn)
	mux.HandleFunc("POST /logout", c.act(c.logOut))
	mux.HandleFunc("POST /requests/{id}/cancel", c.act(cancelRequest))
	mux.HandleFunc("GET /{$}", show(c, "requests", readRequests))
	mux.HandleFunc("GET /requests/{id}", show(c, "plan", readPlan))
	mux.HandleFunc("GET /tables", show(c, "tables", readTables))
	mux.HandleFunc("GET /advice", show(c, "advice", readAdvice))
	guarded := http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, largestForm))
	c.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		guarded.ServeHTTP(w, r)
	})
	return c
}

// A page is what every template is given.
type page struct {
	Name, User, Database, Token, Error string
	Content                            any
}

func render(w http.ResponseWriter, status int, name string, p page) {
	var html bytes.Buffer
	p.Name = name
	if err := pages.ExecuteTemplate(&html, name, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser may have left
}

func (v *visit) fail(w http.ResponseWriter, err error) {
	const insufficientPrivilege = "42501"
	status, p := http.StatusBadRequest, v.page
	p.Error = err.Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege {
		status = http.StatusForbidden
	}
	render(w, status, "failure", p)
}

// show makes the handler of a page from what reads its content.
func show[T any](c *Console, name string, read func(ctx context.Context, v *visit, id string) (T, error)) http.HandlerFunc {
	return c.visited(func(w http.ResponseWriter, r *http.Request, v *visit) {
		// To cancel a query is to close its connection, which would log out someone who only left the page.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), patience)
		defer cancel()
		content, err := read(ctx, v, r.PathValue("id"))
		if err != nil {
			v.fail(w, err)
			return
		}
		p := v.page
		p.Content = content
		render(w, http.StatusOK, name, p)
	})
}
