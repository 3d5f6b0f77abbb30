package pgcatalog

import (
	"time"

	"mppd/internal/control/activity"
	"mppd/internal/data/calendar"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
	"mppd/internal/sql/schema"
)

func init() {
	defineView(12012, "pg_catalog.pg_cursors", `name text, statement text = NULL, is_holdable bool, is_binary bool = f,
		is_scrollable bool = f, creation_time timestamptz = NULL`, func(c *Context, add adder) {
		for name, holdable := range c.Cursors.All() {
			add(text(name), flag(holdable))
		}
	}).session = true
	defineView(12013, "pg_catalog.pg_stat_activity", `datid oid, datname name, pid int4, leader_pid int4 = NULL, usesysid oid,
		usename name, application_name text, client_addr text, client_hostname text = NULL, client_port int4 = NULL,
		backend_start timestamptz, xact_start timestamptz = NULL, query_start timestamptz, state_change timestamptz = NULL,
		wait_event_type text = NULL, wait_event text = NULL, state text, backend_xid xid = NULL, backend_xmin xid = NULL,
		query_id int8 = NULL, query text, backend_type text = client backend`, activityRows).session = true

	defineFunction("PG_CANCEL_BACKEND", "integer", types.Bit, signal(func(log *activity.Log, session int) {
		log.KillRequests(func(r *activity.Request) bool { return r.Session == session })
	})).Does("Cancels the statement of a session. Only the administrator may for another login's.", "pg_cancel_backend(0)", "f").
		Varies(function.Volatile)
	defineFunction("PG_TERMINATE_BACKEND", "integer", types.Bit, signal(func(log *activity.Log, session int) {
		log.KillSession(session, anyDatabase)
	})).Does("Ends a session. Only the administrator may end another login's.", "pg_terminate_backend(0)", "f").
		Varies(function.Volatile)
}

func anyDatabase(schema.ID) bool { return true }

// controls reports whether the caller may see and stop a session. One who impersonates a user has no login's rights.
func (c *Context) controls(s activity.Session) bool {
	return c.IsAdmin || s.ID == c.Catalog.Session || c.Login != "" && collate.SameName(s.Login, c.Login)
}

func instant(t time.Time) types.Value {
	return types.Value{Number: types.Instant{UTC: t.UnixMicro() * calendar.Microsecond}.Wide()}
}

func activityRows(c *Context, add adder) {
	running := c.Activity.RunningRequests()
	for _, s := range c.Activity.Sessions(anyDatabase) {
		if s.Closed || !c.controls(s) {
			continue
		}
		state, started, query := "idle", null, null
		if r, ok := running[s.ID]; ok {
			state, started, query = "active", instant(r.Submitted), text(r.Command())
		} else if s.InTransaction {
			state = "idle in transaction"
		}
		login, _ := c.roleNamed(s.Login)
		add(number(s.Database.OID()), text(s.DatabaseName), number(s.ID), number(login.oid), text(s.Login),
			text(s.Application), text(s.Client), instant(s.Opened), started, text(state), query)
	}
}

func signal(act func(log *activity.Log, session int)) Answerer {
	return func(c *Context, args []types.Value) (types.Value, error) {
		for _, s := range c.Activity.Sessions(anyDatabase) {
			switch {
			case s.Closed || int64(s.ID) != args[0].Int():
			case !c.controls(s):
				return null, sqlerr.New(sqlerr.InsufficientPrivilege, "session %d belongs to another login", s.ID)
			default:
				act(c.Activity, s.ID)
				return flag(true), nil
			}
		}
		return flag(false), nil
	}
}
