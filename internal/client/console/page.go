package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/control/scripting"
	"mppd/internal/data/sqlerr"
)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"count":        humanize.Comma,
	"plural":       plural,
	"bytes":        func(n int64) string { return humanize.IBytes(uint64(max(n, 0))) },
	"milliseconds": func(n int64) string { return duration(time.Duration(n) * time.Millisecond) },
	"microseconds": func(n int64) string { return duration(time.Duration(n) * time.Microsecond) },
	"quote":        scripting.Quote,
	"when":         func(t time.Time) string { return t.UTC().Format(time.DateTime) },
	"ago":          humanize.Time,
}).ParseFS(files, "templates/*.html"))

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return humanize.FtoaWithDigits(d.Seconds()*1000, 2) + " ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// A page is what every template is given.
type page[T any] struct {
	account
	Name, Error string
	Content     T
}

// Title names the page in the browser's tabs and history.
func (p page[T]) Title() string {
	if titled, ok := any(p.Content).(interface{ Title() string }); ok {
		return titled.Title()
	}
	return strings.ToUpper(p.Name[:1]) + p.Name[1:]
}

func writePage[T any](w http.ResponseWriter, status int, name string, p page[T]) {
	var html bytes.Buffer
	p.Name = name
	if err := templates.ExecuteTemplate(&html, name, p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser may have left
}

// show makes the handler of a page from what reads its content.
func show[T any](c *Console, name string, read func(context.Context, *visit, *http.Request) (T, error)) http.Handler {
	return c.visited(func(w http.ResponseWriter, r *http.Request, v *visit) error {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		content, err := read(ctx, v, r)
		if err == nil {
			writePage(w, http.StatusOK, name, page[T]{account: v.account, Content: content})
		}
		return err
	})
}

// A problem is an error that the console itself finds.
type problem struct {
	status  int
	message string
}

func (p *problem) Error() string { return p.message }

func hasCode(err error, code sqlerr.Code) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == string(code)
}

// fail answers with an error: as a page or, to a script, as text.
func fail(w http.ResponseWriter, r *http.Request, who account, err error) {
	p := &problem{http.StatusInternalServerError, err.Error()}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		p.message = "The warehouse answers: " + refusal.Message + "."
	}
	if hasCode(err, sqlerr.InsufficientPrivilege) {
		p.status = http.StatusForbidden
	}
	errors.As(err, &p)
	if r.Header.Get(fetchHeader) != "" {
		http.Error(w, p.message, p.status)
		return
	}
	writePage(w, p.status, "failure", page[string]{account: who, Error: p.message, Content: http.StatusText(p.status)})
}

func (c *Console) showUnknown(w http.ResponseWriter, r *http.Request) {
	var who account
	if v := c.visitOf(r); v != nil {
		who = v.account
	}
	fail(w, r, who, &problem{http.StatusNotFound, "The console has no such page."})
}
