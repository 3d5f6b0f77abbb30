package monitor

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mppd/internal/control/activity"
	"mppd/internal/control/txn"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

func requestID(id int64) types.Value {
	if id == 0 {
		return types.Null
	}
	return text("QID" + strconv.FormatInt(id, 10))
}

// wantedRequests returns a test of whether the filters on the view may let through a row of a request.
func (c *reader) wantedRequests() func(id int64) bool {
	filter := c.Filter("request_id")
	return func(id int64) bool { return filter == nil || filter(requestID(id)) }
}

func errorID(r *activity.Request) types.Value {
	if r.Code == "" {
		return types.Null
	}
	return text("EID" + strconv.FormatInt(r.ID, 10))
}

// elapsed gives the milliseconds from start to end or, if that has not come, to now.
func elapsed(start, end time.Time) types.Value {
	if start.IsZero() {
		return integer(0)
	}
	return integer(min(cmp.Or(end, time.Now()).Sub(start).Milliseconds(), 1<<31-1))
}

func init() {
	defineTable("sys.dm_pdw_exec_requests", `request_id nvarchar(32) NOT NULL, session_id nvarchar(32) NOT NULL,
		status nvarchar(32) NOT NULL, submit_time datetime, start_time datetime, end_compile_time datetime, end_time datetime,
		total_elapsed_time int, label nvarchar(255), error_id nvarchar(36), database_id int, command nvarchar(4000),
		resource_class nvarchar(128), importance nvarchar(128), group_name sysname, classifier_name sysname,
		resource_allocation_percentage decimal(5,2), result_cache_hit int, client_correlation_id nvarchar(255), command2 nvarchar(max),
		dialect nvarchar(8) NOT NULL`,
		requestRows)
	defineTable("sys.dm_pdw_exec_sessions", `session_id nvarchar(32) NOT NULL, status nvarchar(10) NOT NULL, request_id nvarchar(32),
		security_id varbinary(85), login_name nvarchar(128), login_time datetime, query_count int, is_transactional bit,
		client_id nvarchar(255), app_name nvarchar(max), sql_spid int`, sessionRows)
	defineTable("sys.dm_pdw_errors", `error_id nvarchar(36) NOT NULL, source nvarchar(64), type nvarchar(4000), create_time datetime,
		pdw_node_id int, session_id nvarchar(32), request_id nvarchar(32), spid int, thread_id int, details nvarchar(4000)`,
		func(c *reader, add func(...types.Value)) error {
			for _, r := range c.Activity.Requests(c.Oversees) {
				if r.Code != "" {
					add(errorID(&r), text("Engine"), text(string(r.Code)), moment(r.Ended), c.ControlNode(), sessionID(r.Session),
						requestID(r.ID), integer(r.Session), types.Null, text(r.Failure()))
				}
			}
			return nil
		})
	defineTable("sys.dm_pdw_waits", waitColumns, func(c *reader, add func(...types.Value)) error {
		c.resourceWaits(func(row []types.Value, _ *activity.Request) { add(row...) })
		c.lockWaits(add)
		return nil
	})
	defineTable("sys.dm_pdw_resource_waits", waitColumns+", concurrency_slots_used int, resource_class nvarchar(128)",
		func(c *reader, add func(...types.Value)) error {
			slots := schema.Percent(c.policy().Slots)
			c.resourceWaits(func(row []types.Value, r *activity.Request) {
				if r.Class == nil {
					add(append(row, integer(0), types.Null)...)
				} else {
					add(append(row, integer(max((cmp.Or(r.Grant, r.Class.MinGrant)*slots+slots)/schema.Whole, 1)), text(r.Class.Name))...)
				}
			})
			return nil
		})
}

func requestRows(c *reader, add func(...types.Value)) error {
	const shown = 4000
	isWanted := c.wantedRequests()
	for _, r := range c.Activity.Requests(c.Oversees) {
		if !isWanted(r.ID) {
			continue
		}
		command, whole := r.Command(), types.Null
		if runes := []rune(command); len(runes) > shown {
			command, whole = string(runes[:shown]), text(command)
		}
		group, importance, classifier, grant := types.Null, types.Null, types.Null, types.Null
		if r.Class != nil {
			group, importance, classifier = text(r.Class.Name), text(r.Class.Importance.String()), optionalText(r.Class.Classifier)
		}
		if r.Class != nil && !r.Started.IsZero() {
			grant = integer(r.Grant)
		}
		cacheHit := types.Null
		if r.CacheHit != nil {
			cacheHit = integer(*r.CacheHit)
		}
		add(requestID(r.ID), sessionID(r.Session), text(string(r.Status)), moment(r.Submitted), moment(r.Started), moment(r.Compiled),
			moment(r.Ended), elapsed(r.Submitted, r.Ended), optionalText(r.Label), errorID(&r), integer(r.Database), text(command),
			group, importance, group, classifier, grant, cacheHit, types.Null, whole, text(r.Dialect.String()))
	}
	return nil
}

func sessionRows(c *reader, add func(...types.Value)) error {
	for _, s := range c.Activity.Sessions(c.Oversees) {
		status := "Idle"
		switch {
		case s.Killed:
			status = "Terminated"
		case s.Closed:
			status = "Closed"
		case s.Running > 0:
			status = "Active"
		}
		add(sessionID(s.ID), text(status), requestID(s.LastRequest), types.Null, text(s.Login), moment(s.Opened),
			integer(min(s.Requests, 1<<31-1)), types.BoolValue(s.InTransaction), text(s.Client), optionalText(s.Application), integer(s.ID))
	}
	return nil
}

const waitColumns = `wait_id bigint NOT NULL, session_id nvarchar(32), type nvarchar(255), object_type nvarchar(255),
	object_name nvarchar(386), request_id nvarchar(32), request_time datetime, acquire_time datetime, state nvarchar(50), priority int`

func waitState(granted time.Time) types.Value {
	if granted.IsZero() {
		return text("Queued")
	}
	return text("Granted")
}

// resourceWaits gives a row for each request that has not ended.
func (c *reader) resourceWaits(add func(row []types.Value, r *activity.Request)) {
	for _, r := range c.Activity.Requests(c.Oversees) {
		kind, priority := "LocalQueriesConcurrencyResourceType", schema.Normal
		if r.Class != nil {
			kind, priority = "UserConcurrencyResourceType", r.Class.Importance
		}
		if r.Ended.IsZero() {
			add([]types.Value{
				integer(r.ID), sessionID(r.Session), text(kind), text("SYSTEM"), types.Null, requestID(r.ID),
				moment(r.Compiled), moment(r.Started), waitState(r.Started), integer(priority),
			}, &r)
		}
	}
}

var (
	lockTypes   = map[txn.Mode]string{txn.Shared: "SharedUpdate", txn.Update: "ExclusiveUpdate", txn.Exclusive: "Exclusive"}
	lockObjects = map[string]string{"database": "DATABASE", "schema": "SCHEMA", "relation": "OBJECT", "temporary": "OBJECT"}
)

func (c *reader) lockWaits(add func(...types.Value)) {
	for _, s := range c.Activity.Sessions(c.Oversees) {
		for i, lock := range s.Locks {
			parts := strings.Split(strings.TrimSuffix(lock.Key, "\x00"), "\x00")
			name := strings.Join(append([]string{s.DatabaseName}, parts[min(len(parts), 2):]...), ".")
			if parts[0] == "database" {
				name = parts[1]
			}
			add(integer(s.ID<<40|i), sessionID(s.ID), text(lockTypes[lock.Mode]), text(cmp.Or(lockObjects[parts[0]], "SYSTEM")), text(name),
				requestID(lock.Request), moment(lock.Asked), moment(lock.Granted), waitState(lock.Granted), integer(schema.Normal))
		}
	}
}
