package test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"mppd/internal/client/console"
	"mppd/internal/control"
	"mppd/test/harness"
)

func TestConsoleActsAsItsUser(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	c := server.Connect(t)
	c.Run(`CREATE TABLE [<i>hot] WITH (DISTRIBUTION = HASH(k)) AS SELECT 1 AS k FROM generate_series(1, 2000) g(n);
		CREATE LOGIN ann WITH PASSWORD = 'Long-enough-1'; CREATE USER ann FOR LOGIN ann`)
	handler := console.New(server.Address, server.Warehouse.Metrics)
	web := httptest.NewServer(handler)
	defer web.Close()
	defer handler.Close()
	browser := web.Client()
	browser.Jar, _ = cookiejar.New(nil)
	visit := func(path string, form url.Values, status int, want string) string {
		t.Helper()
		var response *http.Response
		var err error
		if form == nil {
			response, err = browser.Get(web.URL + path)
		} else {
			response, err = browser.PostForm(web.URL+path, form)
		}
		harness.Must(t, err)
		body, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		harness.Must(t, response.Body.Close())
		if response.StatusCode != status || !strings.Contains(string(body), want) || strings.Contains(string(body), "<i>") {
			t.Fatalf("%s gives %d, want %d with %q:\n%s", path, response.StatusCode, status, want, body)
		}
		return string(body)
	}
	login := func(user, password string) url.Values {
		return url.Values{"user": {user}, "password": {password}, "database": {control.DefaultDatabase}}
	}
	visit("/tables", nil, http.StatusOK, "Log in")
	visit("/login", login(control.Admin, "wrong"), http.StatusForbidden, "authentication failed")
	visit("/login", login("ann", "Long-enough-1"), http.StatusForbidden, "permission")
	visit("/advice", nil, http.StatusForbidden, "permission")
	page := visit("/login", login(control.Admin, harness.Password), http.StatusOK, "&lt;i&gt;hot")
	token := url.Values{"token": {regexp.MustCompile(`name="token" value="(\w+)"`).FindStringSubmatch(page)[1]}}
	visit("/tables", nil, http.StatusOK, "skew 16.00")
	visit("/advice", nil, http.StatusOK, "SKEW")
	visit("/requests/QID1", nil, http.StatusOK, "2,000 rows")

	ended := make(chan error)
	go func() {
		_, err := c.Try("SELECT pg_sleep(60)")
		ended <- err
	}()
	cancel := ""
	for ; cancel == ""; time.Sleep(10 * time.Millisecond) {
		cancel = regexp.MustCompile(`/requests/QID\d+/cancel`).FindString(visit("/", nil, http.StatusOK, "Requests"))
	}
	visit(cancel, url.Values{}, http.StatusForbidden, "not from this login")
	visit(cancel, token, http.StatusOK, "Requests")
	harness.ExpectError(t, <-ended, "57014")
	visit("/logout", token, http.StatusOK, "Log in")
}
