package console

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"
)

// query reads rows into the fields of T, in order. Its label keeps the console's own requests off the page.
func query[T any](ctx context.Context, v *visit, sql string, args ...any) ([]T, error) {
	rows, _ := v.conn.Query(ctx, sql+" OPTION (LABEL = 'mppd console')", args...) // the rows have the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

type request struct {
	ID, Status, Login, Label, Command, Failure string
	Milliseconds, Steps, Done                  int64
}

func (r request) Active() bool { return r.Status == "Running" || r.Status == "Suspended" }

const selectRequests = `SELECT TOP 200 r.request_id, r.status, COALESCE(s.login_name, ''), COALESCE(r.[label], ''),
		COALESCE(r.command, ''), COALESCE(e.details, ''), COALESCE(r.total_elapsed_time, 0), COALESCE(p.steps, 0), COALESCE(p.done, 0)
	FROM sys.dm_pdw_exec_requests r
	LEFT JOIN sys.dm_pdw_exec_sessions s ON s.session_id = r.session_id
	LEFT JOIN sys.dm_pdw_errors e ON e.error_id = r.error_id
	LEFT JOIN (SELECT request_id, COUNT(*) AS steps, SUM(IIF(status = 'Complete', 1, 0)) AS done
		FROM sys.dm_pdw_request_steps GROUP BY request_id) p ON p.request_id = r.request_id `

func readRequests(ctx context.Context, v *visit, _ string) ([]request, error) {
	return query[request](ctx, v, selectRequests+`WHERE r.session_id <> SESSION_ID() AND COALESCE(r.[label], '') <> 'mppd console'
		ORDER BY IIF(r.end_time IS NULL, 0, 1), LEN(r.request_id) DESC, r.request_id DESC`)
}

var requestID = regexp.MustCompile(`^QID\d+$`)

func cancelRequest(ctx context.Context, v *visit, id string) error {
	if !requestID.MatchString(id) {
		return fmt.Errorf("%q is not a request", id)
	}
	_, err := v.conn.Exec(ctx, "KILL '"+id+"'")
	return err
}

type step struct {
	Number                           int
	Move, Where, Status, Command     string
	Milliseconds, Rows, ExpectedRows int64
}

type plan struct {
	request
	List []step
}

func readPlan(ctx context.Context, v *visit, id string) (plan, error) {
	found, err := query[request](ctx, v, selectRequests+"WHERE r.request_id = $1", id)
	if err != nil {
		return plan{}, err
	}
	if len(found) == 0 {
		return plan{}, fmt.Errorf("there is no record of request %q", id)
	}
	steps, err := query[step](ctx, v, `SELECT step_index + 1, operation_type, distribution_type, status, COALESCE(command, ''),
			COALESCE(total_elapsed_time, 0), GREATEST(COALESCE(row_count, 0), 0), GREATEST(COALESCE(estimated_rows, 0), 0)
		FROM sys.dm_pdw_request_steps WHERE request_id = $1 ORDER BY step_index`, id)
	return plan{found[0], steps}, err
}

// A shard is one distribution of a table.
type shard struct {
	Table                            int64
	Name, Method                     string
	Distribution                     int
	Rows, Bytes, Groups, Open, Stale int64
}

type table struct {
	shard  // the totals
	Shards []shard
}

func (t table) Size() uint64 { return uint64(t.Bytes) }

func (t table) fullest() int64 {
	return max(slices.MaxFunc(t.Shards, func(a, b shard) int { return int(a.Rows - b.Rows) }).Rows, 1)
}

// Skew is the rows of the fullest distribution over the mean.
func (t table) Skew() float64 {
	if t.Rows == 0 {
		return 1
	}
	return float64(t.fullest()) * float64(len(t.Shards)) / float64(t.Rows)
}

// Heights gives each distribution's rows as a percentage of the fullest's.
func (t table) Heights() (heights []int64) {
	fullest := t.fullest()
	for _, s := range t.Shards {
		heights = append(heights, 100*s.Rows/fullest)
	}
	return heights
}

func readTables(ctx context.Context, v *visit, _ string) (tables []table, err error) {
	shards, err := query[shard](ctx, v, `SELECT t.object_id, CONCAT(SCHEMA_NAME(t.schema_id), '.', t.name), d.distribution_policy_desc,
			n.distribution_id, p.live, p.pages * 8192, COALESCE(g.total, 0), COALESCE(g.unsealed, 0), COALESCE(g.stale, 0)
		FROM sys.tables t
		JOIN sys.pdw_table_distribution_properties d ON d.object_id = t.object_id
		JOIN sys.pdw_table_mappings m ON m.object_id = t.object_id
		JOIN sys.pdw_nodes_tables n ON n.name = m.physical_name
		JOIN (SELECT object_id, SUM(IIF(index_id <= 1, row_count, 0)) AS live, SUM(used_page_count) AS pages
			FROM sys.dm_pdw_nodes_db_partition_stats GROUP BY object_id) p ON p.object_id = n.object_id
		LEFT JOIN (SELECT object_id, COUNT(*) AS total, SUM(IIF(state = 1, 1, 0)) AS unsealed, SUM(deleted_rows) AS stale
			FROM sys.pdw_nodes_column_store_row_groups GROUP BY object_id) g ON g.object_id = n.object_id
		ORDER BY 2, 1, 4`)
	for _, s := range shards {
		if len(tables) == 0 || tables[len(tables)-1].Table != s.Table {
			tables = append(tables, table{shard: shard{Table: s.Table, Name: s.Name, Method: s.Method}})
		}
		t := &tables[len(tables)-1]
		t.Shards, t.Rows, t.Bytes = append(t.Shards, s), t.Rows+s.Rows, t.Bytes+s.Bytes
		t.Groups, t.Open, t.Stale = t.Groups+s.Groups, t.Open+s.Open, t.Stale+s.Stale
	}
	return tables, err
}

type recommendation struct {
	Table, Kind, Current, Recommended, Evidence, Script string
	Saving                                              int64
}

func readAdvice(ctx context.Context, v *visit, _ string) ([]recommendation, error) {
	return query[recommendation](ctx, v, `SELECT CONCAT(schema_name, '.', table_name), kind, current_distribution,
		recommended_distribution, evidence, COALESCE(script, ''), estimated_saving FROM sys.recommendations ORDER BY recommendation_id`)
}
