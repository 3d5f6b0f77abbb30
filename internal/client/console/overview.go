package console

import (
	"context"
	"net/http"
	"time"
)

type overview struct {
	status
	Nodes     []node
	Schedules []schedule
	Queues    []queue
	// Active is the oldest of the requests that have not ended, and Loads all those that add rows to a table.
	Active, Loads   []request
	Running, Queued int64
}

type status struct {
	Version                                                   string
	Started                                                   time.Time
	Memory, MemoryLimit, Cache, Spilled, Data, DiskFree, Disk int64
	LastBackup, FailedBackup                                  *time.Time
	BackupName, BackupError                                   string
	IsAdmin                                                   bool
}

func (s status) DiskUsed() int64 { return s.Disk - s.DiskFree }

type node struct {
	Name, Type, Address string
	Distributions       int64
}

type schedule struct {
	Name, Database, Kind, Error string
	Next, Succeeded             *time.Time
}

// A queue is the active requests of one workload group.
type queue struct {
	Database, Group                    string
	Running, Queued, LongestQueuedTime int64
}

func readOverview(ctx context.Context, v *visit, _ *http.Request) (o overview, err error) {
	const mostActive = 10
	statuses, err := query[status](ctx, v, `SELECT version, start_time, query_memory_bytes, query_memory_limit_bytes, cache_bytes, spilled_bytes,
			data_bytes, disk_free_bytes, disk_bytes, last_backup_time, failed_backup_time, COALESCE(last_backup_name, ''),
			COALESCE(failed_backup_error, ''), (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = CURRENT_USER) IS TRUE
		FROM sys.dm_server_status`)
	if err != nil {
		return o, err
	}
	o.status = statuses[0]
	o.Nodes, err = query[node](ctx, v, `SELECT n.name, LOWER(n.type), COALESCE(n.address, ''), COUNT(d.distribution_id)
		FROM sys.dm_pdw_nodes n LEFT JOIN sys.pdw_distributions d ON d.pdw_node_id = n.pdw_node_id
		GROUP BY n.pdw_node_id, n.name, n.type, n.address ORDER BY n.type DESC, n.pdw_node_id`)
	if err != nil {
		return o, err
	}
	o.Schedules, err = query[schedule](ctx, v, `SELECT name, database_name, LOWER(kind), COALESCE(last_error, ''), next_run_time, last_success_time
		FROM sys.schedules ORDER BY database_name, name`)
	if err != nil {
		return o, err
	}
	active, err := selectedRequests(ctx, v, "WHERE r.end_time IS NULL ORDER BY r.submit_time")
	o.Active = active[:min(len(active), mostActive)]
	for _, r := range active {
		o.count(r)
	}
	return o, err
}

func (o *overview) count(r request) {
	if r.Progress.Target != "" {
		o.Loads = append(o.Loads, r)
	}
	q := o.queueOf(r)
	if r.Status == "Suspended" {
		o.Queued++
		q.Queued++
		q.LongestQueuedTime = max(q.LongestQueuedTime, r.QueuedMilliseconds)
	} else {
		o.Running++
		q.Running++
	}
}

func (o *overview) queueOf(r request) *queue {
	for i, q := range o.Queues {
		if q.Database == r.Database && q.Group == r.Group {
			return &o.Queues[i]
		}
	}
	o.Queues = append(o.Queues, queue{Database: r.Database, Group: r.Group})
	return &o.Queues[len(o.Queues)-1]
}
