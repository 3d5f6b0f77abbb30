package monitor

import (
	"iter"
	"slices"
	"strings"

	"mppd/internal/control/activity"
	"mppd/internal/control/settings"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// A dedicated pool shows the SQL Server of each node through views named dm_pdw_nodes_. Here every node works for every session.

const nodeColumn, pageKilobytes = ", pdw_node_id int NOT NULL", 8

// onEachNode adds a row once for each node, and then for the control node.
func (c *reader) onEachNode(add func(...types.Value), row ...types.Value) {
	for node := range c.Cluster.Nodes() + 1 {
		add(append(slices.Clip(row), integer(node+1))...)
	}
}

func (c *reader) openSessions() []activity.Session {
	return slices.DeleteFunc(c.Activity.Sessions(c.Oversees), func(s activity.Session) bool { return s.Closed })
}

func (c *reader) openRequests() iter.Seq[activity.Request] {
	return slices.Values(slices.DeleteFunc(c.Activity.Requests(c.Oversees), func(r activity.Request) bool { return !r.Ended.IsZero() }))
}

func kilobytes(bytes int64) types.Value { return integer(bytes >> 10) }

// grantSize is a share of the memory for queries, in KB.
func (c *reader) grantSize(share schema.Percent) types.Value {
	return kilobytes(c.Store.Memory().Limit() / int64(schema.Whole) * int64(share))
}

func init() {
	defineTable("sys.dm_pdw_nodes_exec_sessions", `session_id int NOT NULL, login_time datetime NOT NULL, host_name nvarchar(128),
		program_name nvarchar(max), login_name nvarchar(128) NOT NULL, original_login_name nvarchar(128) NOT NULL, status nvarchar(30) NOT NULL,
		is_user_process bit NOT NULL, database_id int NOT NULL, open_transaction_count int NOT NULL, transaction_isolation_level smallint,
		memory_usage int, row_count bigint, cpu_time int`+nodeColumn, nodeSessionRows)
	defineTable("sys.dm_pdw_nodes_exec_connections", `session_id int NOT NULL, most_recent_session_id int NOT NULL, connect_time datetime NOT NULL,
		net_transport nvarchar(40) NOT NULL, auth_scheme nvarchar(40) NOT NULL, client_net_address varchar(48)`+nodeColumn,
		func(c *reader, add func(...types.Value)) error {
			for _, s := range c.openSessions() {
				c.onEachNode(add, integer(s.ID), integer(s.ID), moment(s.Opened), text("TCP"), text("SQL"), text(s.Client))
			}
			return nil
		})
	defineTable("sys.dm_pdw_nodes_exec_requests", `session_id int NOT NULL, request_id bigint NOT NULL, dist_statement_id nvarchar(32) NOT NULL,
		start_time datetime NOT NULL, status nvarchar(30) NOT NULL, command nvarchar(32) NOT NULL, database_id int NOT NULL,
		blocking_session_id int, wait_type nvarchar(60), wait_time int NOT NULL, total_elapsed_time int NOT NULL, cpu_time int,
		granted_query_memory bigint NOT NULL`+nodeColumn, nodeRequestRows)
	defineTable("sys.dm_pdw_nodes_tran_database_transactions", `transaction_id bigint NOT NULL, database_id int NOT NULL,
		database_transaction_next_undo_lsn numeric(25,0)`+nodeColumn, func(c *reader, add func(...types.Value)) error {
		for _, s := range c.openSessions() {
			if s.InTransaction {
				c.onEachNode(add, integer(s.ID), integer(s.Database), types.Null) // a rollback takes no time
			}
		}
		return nil
	})
	defineTable("sys.dm_pdw_nodes_exec_query_memory_grants", `session_id int NOT NULL, request_id bigint NOT NULL, request_time datetime,
		grant_time datetime, requested_memory_kb bigint, granted_memory_kb bigint, required_memory_kb bigint, used_memory_kb bigint,
		max_used_memory_kb bigint, ideal_memory_kb bigint, wait_time_ms bigint, group_id int`+nodeColumn, grantRows)
	defineTable("sys.dm_pdw_nodes_resource_governor_workload_groups", `group_id int NOT NULL, name sysname NOT NULL, importance sysname,
		pool_id int NOT NULL, total_request_count bigint NOT NULL, total_queued_request_count bigint NOT NULL,
		active_request_count int NOT NULL, queued_request_count int NOT NULL, request_max_memory_grant_percent int NOT NULL,
		max_request_grant_memory_kb bigint NOT NULL`+nodeColumn, groupRows)
	defineTable("sys.dm_pdw_nodes_os_performance_counters", `object_name nvarchar(128) NOT NULL, counter_name nvarchar(128) NOT NULL,
		instance_name nvarchar(128), cntr_value bigint NOT NULL, cntr_type int NOT NULL`+nodeColumn, counterRows)
}

var isolationNumbers = map[string]int{settings.ReadUncommitted: 1, settings.ReadCommitted: 2, settings.RepeatableRead: 5}

// nodeSessionRows knows the isolation of only the reader's own session, which is what drivers ask for.
func nodeSessionRows(c *reader, add func(...types.Value)) error {
	level, _ := c.Settings.Get("transaction_isolation") // which exists
	for _, s := range c.openSessions() {
		status := "sleeping"
		if s.Running > 0 {
			status = "running"
		}
		c.onEachNode(add, integer(s.ID), moment(s.Opened), types.Null, optionalText(s.Application), text(s.Login), text(s.Login), text(status),
			types.BoolValue(true), integer(s.Database), types.BoolValue(s.InTransaction),
			onlyIf(s.ID == c.Caller.Session, integer(isolationNumbers[level])), types.Null, types.Null, types.Null)
	}
	return nil
}

func nodeRequestRows(c *reader, add func(...types.Value)) error {
	for r := range c.openRequests() {
		status, wait, waited := "running", types.Null, integer(0)
		if r.Status == activity.Suspended {
			status, wait, waited = "suspended", text("RESOURCE_SEMAPHORE"), elapsed(r.Compiled, r.Started)
		}
		verb, _, _ := strings.Cut(strings.Join(strings.Fields(r.Command()), " "), " ")
		c.onEachNode(add, integer(r.Session), integer(r.ID), requestID(r.ID), moment(r.Submitted), text(status), text(strings.ToUpper(verb)),
			integer(r.Database), types.Null, wait, waited, elapsed(r.Submitted, r.Ended), types.Null, integer(c.grantSize(r.Grant).Int()/pageKilobytes))
	}
	return nil
}

// grantRows has a row for each request, on the control node, which makes the grants.
func grantRows(c *reader, add func(...types.Value)) error {
	for r := range c.openRequests() {
		if r.Class == nil {
			continue
		}
		least, isGranted := c.grantSize(r.Class.MinGrant), !r.Started.IsZero()
		add(integer(r.Session), integer(r.ID), moment(r.Compiled), moment(r.Started), least, onlyIf(isGranted, c.grantSize(r.Grant)), least,
			types.Null, types.Null, types.Null, onlyIf(!isGranted, elapsed(r.Compiled, r.Started)), integer(r.Class.ID), c.ControlNode())
	}
	return nil
}

func groupRows(c *reader, add func(...types.Value)) error {
	active, queued := map[int]int{}, map[int]int{}
	for r := range c.openRequests() {
		switch {
		case r.Class == nil || r.Database != c.Catalog.Of.ID:
		case r.Started.IsZero():
			queued[r.Class.ID]++
		default:
			active[r.Class.ID]++
		}
	}
	policy := c.policy()
	for i := range policy.Groups {
		g := policy.Effective(&policy.Groups[i])
		n := c.Governor.Counts(g.ID)
		add(integer(g.ID), text(g.Name), text(g.Importance.String()), integer(1), integer(n.Requests), integer(n.Queued),
			integer(active[g.ID]), integer(queued[g.ID]), integer(g.MaxGrant/100), c.grantSize(g.MaxGrant), c.ControlNode())
	}
	return nil
}

// counterRows has those of the control node's process, which embedded nodes share.
func counterRows(c *reader, add func(...types.Value)) error {
	const gauge = 65792 // the type of a counter that gives a present value
	counter := func(object, name string, value types.Value) {
		add(text("SQLServer:"+object), text(name), text(""), value, integer(gauge), c.ControlNode())
	}
	queries := c.Store.Memory()
	usage := c.Store.Cache().Usage()
	cached, limit := usage.Bytes, usage.Limit
	counter("Memory Manager", "Total Server Memory (KB)", kilobytes(cached+queries.Held()))
	counter("Memory Manager", "Target Server Memory (KB)", kilobytes(limit))
	counter("Memory Manager", "Database Cache Memory (KB)", kilobytes(cached))
	counter("Memory Manager", "Granted Workspace Memory (KB)", kilobytes(queries.InUse()))
	counter("Memory Manager", "Maximum Workspace Memory (KB)", kilobytes(queries.Limit()))
	counter("Databases", "Log File(s) Used Size (KB)", kilobytes(c.Store.LogSize()))
	counter("General Statistics", "User Connections", integer(len(c.openSessions())))
	return nil
}
