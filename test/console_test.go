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

// These tests speak HTTP to the console. Those that need a browser are in integration.

const annsPassword = "Long-enough-1"

// A browser keeps cookies, and the token of the last page.
type browser struct {
	*http.Client
	t              *testing.T
	address, token string
}

func startConsole(t *testing.T, idleTime time.Duration) (*browser, harness.Conn) {
	t.Parallel()
	server := harness.Start(t, control.Config{})
	c := server.Connect(t)
	c.Run("CREATE LOGIN ann WITH PASSWORD = '" + annsPassword + "'; CREATE USER ann FOR LOGIN ann")
	handler := console.New(console.Config{Address: server.Address, Warehouse: server.Warehouse, Metrics: server.Warehouse.Metrics, IdleTime: idleTime})
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	t.Cleanup(handler.Close)
	b := &browser{Client: web.Client(), t: t, address: web.URL}
	b.Jar, _ = cookiejar.New(nil)
	return b, c
}

// send posts a form or, if that is nil, gets a page. A script's request has a purpose.
func (b *browser) send(path string, form url.Values, purpose string) (status int, body string) {
	b.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.address+path, strings.NewReader(form.Encode()))
	harness.Must(b.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Mppd-Fetch", purpose)
	response, err := b.Do(request)
	harness.Must(b.t, err)
	text, err := io.ReadAll(response.Body)
	harness.Must(b.t, err)
	harness.Must(b.t, response.Body.Close())
	if token := regexp.MustCompile(`name="token" value="(\w+)"`).FindSubmatch(text); token != nil {
		b.token = string(token[1])
	}
	return response.StatusCode, string(text)
}

func (b *browser) expect(path string, form url.Values, status int, wants ...string) string {
	b.t.Helper()
	got, body := b.send(path, form, "")
	for _, want := range wants {
		if got != status || !strings.Contains(body, want) || strings.Contains(body, "<i>") {
			b.t.Fatalf("%s gives %d, want %d with %q:\n%.9000s", path, got, status, want, body)
		}
	}
	return body
}

func (b *browser) page(path string, wants ...string) string {
	b.t.Helper()
	return b.expect(path, nil, http.StatusOK, wants...)
}

func credentials(user, password string) url.Values {
	return url.Values{"user": {user}, "password": {password}, "database": {control.DefaultDatabase}}
}

func (b *browser) logIn(user, password string) {
	b.t.Helper()
	b.expect("/login", credentials(user, password), http.StatusOK, "Log out")
}

// run runs a script in the session of a tab, or in a new one, and returns the session.
func (b *browser) run(session, sql string, wants ...string) string {
	b.t.Helper()
	events := b.expect("/query/run", url.Values{"token": {b.token}, "session": {session}, "sql": {sql}}, http.StatusOK, wants...)
	return regexp.MustCompile(`SID\d+`).FindString(events)
}

func TestConsolePages(t *testing.T) {
	b, c := startConsole(t, time.Hour)
	c.Run(`CREATE TABLE [<i>hot] WITH (DISTRIBUTION = HASH(k), PARTITION (n RANGE RIGHT FOR VALUES (501)))
		AS SELECT 1 AS k, n FROM generate_series(1, 2000) g(n)`)
	c.Run("CREATE MATERIALIZED VIEW totals WITH (DISTRIBUTION = HASH(k)) AS SELECT k, COUNT_BIG(*) AS n FROM dbo.[<i>hot] GROUP BY k")
	c.Run("SELECT COUNT(*) FROM [<i>hot] a JOIN [<i>hot] b ON a.n = b.n OPTION (LABEL = 'mppd console')")
	id, request := c.Run("SELECT OBJECT_ID('[<i>hot]')"), c.Run("SELECT request_id FROM sys.dm_pdw_exec_requests WHERE [label] = 'mppd console'")
	b.logIn(control.Admin, harness.Password)
	b.page("/", "0 running", "BACKUP WAREHOUSE", "compute1")
	b.page("/query", "&lt;i&gt;hot")
	b.page("/query/objects/"+id, `data-name="[k]"`)
	if page := b.page("/tables?sort=skew", "Skewed, 16.00", "materialized view"); strings.Count(page, "Skewed,") != 1 {
		t.Errorf("a view of one row is marked as skewed:\n%s", page)
	}
	b.page("/tables/"+id, "Hash key", "[n] &gt;= &#39;501&#39;", "1,500", "CREATE TABLE")
	b.page("/advice", "skew", "materialized views: dbo.totals")
	b.page("/requests?q=MPPD+CONSOLE&status=Completed&sort=slowest", request)
	b.page("/requests/"+request, "Inner", "Scan dbo.&lt;i&gt;hot", "2,000 rows", "Slowest")
	for _, path := range []string{"/nowhere", "/tables/x", "/tables/1", "/requests/QID999999", "/requests/%00"} {
		b.expect(path, nil, http.StatusNotFound, "Log out")
	}
	b.page("/requests?q=%00%ff&page=-1&sort=x", "Requests")
	c.Expect("SELECT COUNT(*) FROM sys.dm_pdw_exec_requests WHERE command LIKE '%table[_]designs%'", "0")

	b.logIn("ann", annsPassword)
	b.page("/tables", "no such tables", "VIEW DATABASE STATE")
	b.expect("/requests", nil, http.StatusForbidden, "VIEW DATABASE STATE")
	b.run("", "SELECT * FROM [<i>hot]", `"code":"42501"`)
	c.Run("GRANT VIEW DATABASE STATE TO ann")
	b.page("/", "Only the administrator")
	if page := b.page("/advice", "only the tables that you may see"); strings.Contains(page, "Nothing to change") {
		t.Errorf("advice vouches for tables that it cannot see:\n%s", page)
	}
}

func TestConsoleCancelsARequest(t *testing.T) {
	b, c := startConsole(t, time.Hour)
	b.logIn(control.Admin, harness.Password)
	ended := make(chan error)
	go func() {
		_, err := c.Try("SELECT pg_sleep(60)")
		ended <- err
	}()
	cancel := ""
	for ; cancel == ""; time.Sleep(10 * time.Millisecond) {
		cancel = regexp.MustCompile(`/requests/QID\d+/cancel`).FindString(b.page("/requests?q=pg_sleep", "Requests"))
	}
	b.page(cancel, "pg_sleep(60)")
	b.expect(cancel, url.Values{}, http.StatusForbidden, "not from this login")
	b.expect(cancel, url.Values{"token": {b.token}}, http.StatusOK, "pg_sleep(60)")
	harness.ExpectError(t, <-ended, "57014")
	b.expect(cancel, url.Values{"token": {b.token}}, http.StatusOK, "Cancelled")
}

func TestConsoleRunsScripts(t *testing.T) {
	b, c := startConsole(t, time.Hour)
	b.logIn(control.Admin, harness.Password)
	tab := b.run("", "CREATE TABLE #t (a varchar(9), b int); BEGIN TRAN; INSERT #t VALUES ('=1+1', -1), (NULL, 2); PRINT 'hello'",
		`"message":"hello"`, `"inTransaction":true`)
	b.run(tab, "COMMIT\nGO\nSELECT * FROM #t ORDER BY b", `[["=1+1","-1"],[null,"2"]]`, `"csv":"'=1+1,-1\n,2\n"`, `"inTransaction":false`)
	b.run(tab, "SELECT 1\nGO\n\nSELECT 'é', amout FROM #t", `"code":"42703"`, `"line":4,"column":13`)
	b.run(tab, "SELECT * FROM generate_series(1, 10001)", `["10000"]]`, `{"rows":10001,"state":"whole"}`)
	b.run(tab, "SELECT '$(HOME)'", `[["$(HOME)"]]`)
	b.run(tab, ":r console_test.go", `"code":"42601"`)
	b.run("", "SELECT * FROM #t", `"code":"42P01"`)
	b.expect("/query/run", url.Values{"token": {b.token}, "sql": {strings.Repeat("x", 4<<20)}}, http.StatusRequestEntityTooLarge, "mppd sql")

	c.Run("KILL '" + tab + "'")
	for c.Run("SELECT COUNT(*) FROM pg_stat_activity WHERE pid = "+strings.TrimPrefix(tab, "SID")) != "0" {
		time.Sleep(10 * time.Millisecond)
	}
	b.expect("/query/run", url.Values{"token": {b.token}, "session": {tab}, "sql": {"SELECT 1"}}, http.StatusGone, "Nothing was run")
}

func TestConsoleLogins(t *testing.T) {
	const form = `name="password"`
	b, c := startConsole(t, time.Hour)
	b.page("/tables?q=a", form, `name="next" value="/tables?q=a"`)
	b.expect("/login", credentials("ann", "wrong"), http.StatusForbidden, "authentication failed")
	for _, change := range []string{"ALTER LOGIN ann DISABLE", "ALTER LOGIN ann WITH PASSWORD = '" + annsPassword + "'"} {
		b.logIn("ann", annsPassword)
		c.Run(change)
		b.page("/tables", form)
		c.Run("ALTER LOGIN ann ENABLE")
	}

	b.logIn("ann", annsPassword)
	address, _ := url.Parse(b.address)
	earlier := b.Jar.Cookies(address)
	b.logIn("ann", annsPassword)
	b.Jar.SetCookies(address, earlier)
	b.page("/tables", form)

	b.logIn("ann", annsPassword)
	b.expect("/logout", url.Values{"token": {b.token}}, http.StatusOK, form)
}

func TestConsoleRefreshDoesNotKeepALogin(t *testing.T) {
	b, _ := startConsole(t, time.Second)
	b.send("/login", credentials(control.Admin, harness.Password), "")
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if status, _ := b.send("/requests", nil, "refresh"); status == http.StatusUnauthorized {
			return
		}
	}
	t.Error("the login does not end")
}
