package console

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/sql/dialect"
)

// mostTabs bounds the sessions that one visit has for the query page.
const mostTabs = 16

// A tab is the session of one query page. It keeps its settings, temporary tables and transaction from one run to the next.
type tab struct {
	id   string
	conn *pgconn.PgConn
	// ctx ends when the tab is closed.
	ctx   context.Context
	close context.CancelFunc
	idle  *time.Timer
	// cancelRun is nil unless a script is running. Only that script then uses conn.
	cancelRun context.CancelFunc
	lastRun   time.Time
}

// tabs is those of one visit. Its lock guards them too.
type tabs struct {
	mu   sync.Mutex
	byID map[string]*tab
}

var (
	errTabEnded = &problem{http.StatusGone, "This tab's session has ended, with its temporary tables, settings and any open transaction. " +
		"Nothing was run. Run again to start a new session."}
	errTabBusy  = &problem{http.StatusConflict, "This tab's session is still running a script."}
	errManyTabs = &problem{http.StatusTooManyRequests, "Too many tabs are running scripts or have transactions open."}
)

// openTab starts a session, in the dialect that mppd sql would have.
func (v *visit) openTab(ctx context.Context) (id string, err error) {
	config := v.config.Config.Copy()
	config.RuntimeParams = map[string]string{"application_name": "mppd console query", "client_dialect": dialect.Synapse.String()}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return "", err
	}
	ts := &v.tabs
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if len(ts.byID) >= mostTabs && !ts.closeOldest() {
		_ = conn.Close(ctx)
		return "", errManyTabs
	}
	if ts.byID == nil {
		ts.byID = map[string]*tab{}
	}
	t := &tab{id: "SID" + strconv.Itoa(int(conn.PID())), conn: conn, lastRun: time.Now()}
	t.ctx, t.close = context.WithCancel(v.ctx)
	ts.byID[t.id], t.idle = t, time.AfterFunc(v.console.config.IdleTime, t.close)
	context.AfterFunc(t.ctx, func() {
		ts.mu.Lock()
		defer ts.mu.Unlock()
		ts.dropIfEnded(t)
	})
	return t.id, nil
}

// closeOldest closes the tab that has gone unused for longest, of those that would lose no transaction.
func (ts *tabs) closeOldest() bool {
	var oldest *tab
	for _, t := range ts.byID {
		if t.cancelRun == nil && t.conn.TxStatus() == 'I' && (oldest == nil || t.lastRun.Before(oldest.lastRun)) {
			oldest = t
		}
	}
	if oldest == nil {
		return false
	}
	oldest.close()
	ts.dropIfEnded(oldest)
	return true
}

// dropIfEnded lets go of a tab that has been closed, unless a script still has it.
func (ts *tabs) dropIfEnded(t *tab) {
	if t.ctx.Err() != nil && t.cancelRun == nil {
		delete(ts.byID, t.id)
		t.idle.Stop()
		_ = t.conn.Close(context.Background()) // it is closed either way
	}
}

// take gives a tab to one script, until release. The context is the script's.
func (ts *tabs) take(id string) (*tab, context.Context, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t := ts.byID[id]
	switch {
	case t == nil || t.ctx.Err() != nil:
		return nil, nil, errTabEnded
	case t.cancelRun != nil:
		return nil, nil, errTabBusy
	}
	t.idle.Stop()
	ctx, cancel := context.WithCancel(t.ctx)
	t.cancelRun = cancel
	return t, ctx, nil
}

func (ts *tabs) release(t *tab, idleTime time.Duration) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t.cancelRun()
	t.cancelRun, t.lastRun = nil, time.Now()
	t.idle.Reset(idleTime)
	if t.conn.IsClosed() {
		t.close()
	}
	ts.dropIfEnded(t)
}

func (ts *tabs) cancelRun(id string) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if t := ts.byID[id]; t != nil && t.cancelRun != nil {
		t.cancelRun()
	}
}

func (ts *tabs) anyRunning() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, t := range ts.byID {
		if t.cancelRun != nil {
			return true
		}
	}
	return false
}
