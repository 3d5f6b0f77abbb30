package console

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// fetchHeader marks the requests of scripts. Its value is refresh if no user asked for the request.
const fetchHeader, refresh = "Mppd-Fetch", "refresh"

// cookieName has the port that the browser sees, since all the ports of a host share their cookies.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "mppd_console_" + port
}

func newCookie(r *http.Request, value string) *http.Cookie {
	return &http.Cookie{Name: cookieName(r), Value: value, Path: "/", HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode}
}

// localPath returns a link if it leads to a page of this console, and otherwise nothing.
func localPath(link string) string {
	u, err := url.ParseRequestURI(link)
	if err != nil || !strings.HasPrefix(link, "/") || strings.Contains(u.Path, "//") || strings.Contains(u.Path, `\`) {
		return ""
	}
	return u.RequestURI()
}

func showLogin(w http.ResponseWriter, r *http.Request) {
	writePage(w, http.StatusOK, "login", page[string]{Content: localPath(r.FormValue("next"))})
}

func (c *Console) logIn(w http.ResponseWriter, r *http.Request) {
	who := account{User: r.PostFormValue("user"), Database: r.PostFormValue("database"), Token: rand.Text()}
	next := localPath(r.PostFormValue("next"))
	v, err := c.newVisit(r.Context(), who, r.PostFormValue("password"))
	if err != nil {
		message := "The warehouse does not answer."
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			message = refusal.Message
		}
		who.Token = ""
		writePage(w, http.StatusForbidden, "login", page[string]{account: who, Error: message, Content: next})
		return
	}
	if earlier := c.visitOf(r); earlier != nil {
		earlier.end()
	}
	if oversees, _ := v.seesState(r.Context()); !oversees && next == "" {
		next = "/query"
	}
	http.SetCookie(w, newCookie(r, v.cookie))
	http.Redirect(w, r, cmp.Or(next, "/"), http.StatusSeeOther)
}

func (*Console) logOut(w http.ResponseWriter, r *http.Request, v *visit) error {
	v.end()
	cookie := newCookie(r, "")
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
	http.Redirect(w, r, "/login", http.StatusSeeOther)
	return nil
}

// Close logs everyone out.
func (c *Console) Close() {
	c.mu.Lock()
	visits := maps.Clone(c.visits)
	c.mu.Unlock()
	for _, v := range visits {
		v.end()
	}
}

// visitOf returns the browser's visit, or nil. It ends one whose login has been changed, disabled or dropped.
func (c *Console) visitOf(r *http.Request) *visit {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return nil
	}
	c.mu.Lock()
	v := c.visits[cookie.Value]
	c.mu.Unlock()
	if v != nil && v.isRevoked() {
		v.end()
		return nil
	}
	return v
}

// A handler answers a browser that has logged in. If it returns an error, it has written nothing.
type handler func(http.ResponseWriter, *http.Request, *visit) error

// visited runs a handler with the browser's visit, or sends the browser to log in.
func (c *Console) visited(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := c.visitOf(r)
		if v == nil {
			askToLogIn(w, r)
			return
		}
		if r.Header.Get(fetchHeader) != refresh {
			v.idle.Reset(c.config.IdleTime)
		}
		if err := handle(w, r, v); err != nil {
			fail(w, r, v.account, err)
		}
	})
}

func askToLogIn(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Header.Get(fetchHeader) != "":
		http.Error(w, "The login has ended.", http.StatusUnauthorized)
	case r.Method == http.MethodGet && r.URL.RequestURI() != "/":
		http.Redirect(w, r, "/login?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
	default:
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	}
}

// act guards the handler of a form of at most so many bytes. The form has a token, which no other site can read.
func (c *Console) act(size int64, handle handler) http.Handler {
	return http.MaxBytesHandler(c.visited(func(w http.ResponseWriter, r *http.Request, v *visit) error {
		err := r.ParseForm()
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return &problem{http.StatusRequestEntityTooLarge, "That is too long for the console. Run long scripts with mppd sql."}
		}
		if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("token")), []byte(v.Token)) != 1 {
			return &problem{http.StatusForbidden, "The page is not from this login. Reload it."}
		}
		return handle(w, r, v)
	}), size)
}
