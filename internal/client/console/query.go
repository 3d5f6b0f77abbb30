package console

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"mppd/internal/client"
	"mppd/internal/client/script"
)

// runScript runs the editor's text in a tab's session, or in a new one, and streams what happens as events.
func runScript(w http.ResponseWriter, r *http.Request, v *visit) (err error) {
	id := r.PostForm.Get("session")
	if id == "" {
		if id, err = v.openTab(r.Context()); err != nil {
			return err
		}
	}
	t, ctx, err := v.tabs.take(id)
	if err != nil {
		return err
	}
	if t.conn.Ping(r.Context()) != nil {
		t.close()
		v.tabs.release(t, 0)
		return errTabEnded
	}
	stopWatching := context.AfterFunc(r.Context(), func() { v.tabs.cancelRun(id) }) // the browser has left
	events := newEventStream(w)
	events.send(event{Session: id})
	c := &client.Client{Conn: t.conn, Format: events, Results: events.copyOutput(), Messages: events.notices()}
	reader := script.Reader{Literal: true, NoCommands: true, Run: func(batch script.Batch) error { return c.Run(ctx, batch) }}
	if err := reader.Read("query", strings.NewReader(r.PostForm.Get("sql"))); err != nil {
		events.send(event{Error: describeFailure(err)})
	}
	end := &ending{InTransaction: !t.conn.IsClosed() && t.conn.TxStatus() != 'I', Dialect: t.conn.ParameterStatus("dialect")}
	stopWatching()
	v.tabs.release(t, v.console.config.IdleTime)
	v.idle.Reset(v.console.config.IdleTime)
	// A user who may not see requests gets no link to the plan.
	end.Request, _ = queryValue[string](r.Context(), v, "SELECT request_id FROM sys.dm_pdw_exec_sessions WHERE session_id = $1", id)
	events.send(event{End: end})
	return nil
}

func describeFailure(err error) *failure {
	refusal, ok := errors.AsType[*client.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return &failure{Message: "The script was cancelled."}
	case !ok:
		return &failure{Message: err.Error()}
	}
	f := &failure{Code: refusal.Code, Message: refusal.Message, Line: refusal.Place.Line, Column: refusal.Place.Column}
	for _, note := range []string{refusal.Where, refusal.Detail, refusal.Hint} {
		if note != "" {
			f.Notes = append(f.Notes, note)
		}
	}
	return f
}

func cancelScript(w http.ResponseWriter, r *http.Request, v *visit) error {
	v.tabs.cancelRun(r.PostForm.Get("session"))
	w.WriteHeader(http.StatusNoContent)
	return nil
}
