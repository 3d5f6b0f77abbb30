package console

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"mppd/internal/data/sqlerr"
)

type request struct {
	ID, Session, Status, Login, Database, Label, Group, Command string
	Submitted                                                   time.Time
	Milliseconds, QueuedMilliseconds                            int64
	Matches                                                     int64 // counts the requests of all pages

	Waits    []wait   `db:"-"`
	Progress progress `db:"-"`
	Failure  string   `db:"-"`
}

func (r request) Title() string { return r.ID }

func (r request) Active() bool { return r.Status == "Running" || r.Status == "Suspended" }

// State is the status in the console's words.
func (r request) State() string {
	switch {
	case r.Status == "Suspended":
		return "Queued"
	case r.Waits != nil:
		return "Waiting"
	}
	return r.Status
}

// Excerpt is the start of the command, on one line.
func (r request) Excerpt() string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(r.Command), " "))
}

// A wait is a lock that a request has asked for, and a session that holds it.
type wait struct{ Request, Object, Holder string }

// progress is how far the plan of an active request has got.
type progress struct {
	Request     string
	Steps, Done int64
	Rows        int64  // the most that a step has given
	Target      string // the table that it adds rows to, if any
}

const (
	selectRequests = `SELECT r.request_id, r.session_id, r.status, COALESCE(s.login_name, ''), COALESCE(d.name, ''),
			COALESCE(r.[label], ''), COALESCE(r.group_name, ''), COALESCE(r.command2, r.command, ''), r.submit_time, r.total_elapsed_time,
			DATEDIFF_BIG(millisecond, r.end_compile_time, COALESCE(r.start_time, r.end_time, GETUTCDATE())), COUNT_BIG(*) OVER ()
		FROM sys.dm_pdw_exec_requests r
		LEFT JOIN sys.dm_pdw_exec_sessions s ON s.session_id = r.session_id
		LEFT JOIN sys.databases d ON d.database_id = r.database_id `
	newestFirst = "LEN(r.request_id) DESC, r.request_id DESC"
)

var requestOrders = map[string]string{
	"":        "IIF(r.end_time IS NULL, 0, 1), " + newestFirst,
	"slowest": "r.total_elapsed_time DESC, " + newestFirst,
	"oldest":  "LEN(r.request_id), r.request_id",
}

// selectedRequests reads the requests that a clause selects, with what the active ones are doing.
func selectedRequests(ctx context.Context, v *visit, clause string, args ...any) ([]request, error) {
	requests, err := query[request](ctx, v, selectRequests+clause, args...)
	if err != nil || !slices.ContainsFunc(requests, request.Active) {
		return requests, err
	}
	waits, err := query[wait](ctx, v, `SELECT DISTINCT w.request_id, w.object_name, COALESCE(h.session_id, '')
		FROM sys.dm_pdw_waits w
		LEFT JOIN sys.dm_pdw_waits h ON h.object_name = w.object_name AND h.state = 'Granted' AND h.session_id <> w.session_id
		WHERE w.state = 'Queued' AND w.object_name IS NOT NULL ORDER BY 1, 2, 3`)
	if err != nil {
		return nil, err
	}
	plans, err := query[progress](ctx, v, `SELECT request_id, COUNT(*), SUM(IIF(status = 'Complete', 1, 0)), COALESCE(MAX(row_count), 0),
			COALESCE(MAX(IIF(command LIKE 'Insert into %' OR command LIKE 'Merge into %', SUBSTRING(command, STRPOS(command, 'into ') + 5, 400), NULL)), '')
		FROM sys.dm_pdw_request_steps
		WHERE request_id IN (SELECT request_id FROM sys.dm_pdw_resource_waits) GROUP BY request_id`)
	byID := map[string]*request{}
	for i := range requests {
		if r := &requests[i]; r.Active() {
			byID[r.ID] = r
		}
	}
	for _, w := range waits {
		if r := byID[w.Request]; r != nil {
			r.Waits = append(r.Waits, w)
		}
	}
	for _, p := range plans {
		if r := byID[p.Request]; r != nil {
			r.Progress = p
		}
	}
	return requests, err
}

type requestList struct {
	listing
	Rows []request
}

func readRequests(ctx context.Context, v *visit, r *http.Request) (list requestList, err error) {
	list.Values = r.URL.Query()
	filter := "WHERE " + contains("CONCAT_WS(' ', r.request_id, s.login_name, d.name, r.[label], COALESCE(r.command2, r.command))") + `
		AND ($2 IN ('', r.status) OR $2 = 'Active' AND r.end_time IS NULL) AND $3 IN ('', r.session_id)`
	list.Rows, err = selectedRequests(ctx, v, filter+list.orderBy(requestOrders), list.Search(), list.Get("status"), list.Get("session"))
	if len(list.Rows) > 0 {
		list.Total = list.Rows[0].Matches
	}
	return list, err
}

var requestID = regexp.MustCompile(`^QID\d+$`)

var errNoRequest = &problem{http.StatusNotFound, "There is no record of that request. It may have left the history, or belong to another database."}

func readRequest(ctx context.Context, v *visit, r *http.Request) (request, error) {
	id := r.PathValue("id")
	if !requestID.MatchString(id) {
		return request{}, errNoRequest
	}
	found, err := selectedRequests(ctx, v, "WHERE r.request_id = $1", id)
	if err != nil {
		return request{}, err
	}
	if len(found) == 0 {
		return request{}, errNoRequest
	}
	found[0].Failure, err = queryValue[string](ctx, v,
		"SELECT COALESCE(MAX(CONCAT(type, ': ', details)), '') FROM sys.dm_pdw_errors WHERE request_id = $1", id)
	return found[0], err
}

// cancelRequest leads to the request's own page, where a second click finds no other request to cancel.
func cancelRequest(w http.ResponseWriter, r *http.Request, v *visit) error {
	ctx, id := r.Context(), r.PathValue("id")
	if !requestID.MatchString(id) {
		return errNoRequest
	}
	err := v.withMonitor(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "KILL '"+id+"'")
		return err
	})
	if err != nil && !hasCode(err, sqlerr.UndefinedObject) { // which says that it has ended already
		return err
	}
	http.Redirect(w, r, "/requests/"+id, http.StatusSeeOther)
	return nil
}
