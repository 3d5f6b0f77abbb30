package console

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"mppd/internal/control/advisor"
	"mppd/internal/sql/schema"
)

// A table is a table or view, with its totals if it has rows of its own and the user may see them.
type table struct {
	ID                                        int64
	Schema, Name, Kind, Distribution, Storage string
	Partitions                                int64
	Distributions, Rows, Fullest, Bytes       int64
	Matches                                   int64 // counts the tables of all pages
}

func (t table) Title() string { return t.Schema + "." + t.Name }

// Skew is the rows of the fullest distribution over the mean, or zero where that says nothing.
func (t table) Skew() float64 {
	if !strings.HasPrefix(t.Distribution, string(schema.Hash)) || t.Rows == 0 {
		return 0
	}
	return advisor.SkewOf(t.Rows, t.Fullest, int(t.Distributions))
}

func (t table) IsSkewed() bool { return t.Skew() >= advisor.SkewLimit }

// selectTables starts a query of tables. Without the permission to see sizes, it gives them as zero.
func selectTables(withSizes bool) string {
	sizes := "SELECT 0 AS object_id, 0 AS shards, 0 AS total, 0 AS fullest, 0 AS bytes"
	if withSizes {
		sizes = `SELECT object_id, COUNT(*) AS shards, SUM(row_count) AS total, MAX(row_count) AS fullest, SUM(used_bytes) AS bytes
			FROM sys.dm_table_distributions GROUP BY object_id`
	}
	return `SELECT t.object_id, t.schema_name, t.name, LOWER(t.kind), COALESCE(t.distribution, ''), LOWER(COALESCE(t.storage, '')),
			COALESCE(t.partition_count, 0), COALESCE(s.shards, 0), COALESCE(s.total, 0), COALESCE(s.fullest, 0), COALESCE(s.bytes, 0), COUNT_BIG(*) OVER ()
		FROM sys.table_designs t LEFT JOIN (` + sizes + `) s ON s.object_id = t.object_id `
}

const byName = "t.schema_name, t.name, t.object_id"

var tableOrders = map[string]string{
	"":     byName,
	"rows": "COALESCE(s.total, -1) DESC, " + byName,
	"size": "COALESCE(s.bytes, -1) DESC, " + byName,
	"skew": "IIF(t.distribution LIKE 'HASH%' AND s.total > 0 AND s.total >= s.shards * " + strconv.Itoa(advisor.LeastMeanRows) +
		", 1e0 * s.fullest * s.shards / s.total, 0) DESC, " + byName,
}

type tableList struct {
	listing
	Rows      []table
	SeesSizes bool
}

func readTables(ctx context.Context, v *visit, r *http.Request) (tableList, error) {
	seesSizes, err := v.seesState(ctx)
	if err != nil {
		return tableList{}, err
	}
	return listTables(ctx, v, r, seesSizes)
}

// readObjects reads the schema browser of the query page.
func readObjects(ctx context.Context, v *visit, r *http.Request) (tableList, error) {
	return listTables(ctx, v, r, false)
}

func listTables(ctx context.Context, v *visit, r *http.Request, withSizes bool) (list tableList, err error) {
	list.Values, list.SeesSizes = r.URL.Query(), withSizes
	filter := "WHERE " + contains("CONCAT(t.schema_name, '.', t.name)") + " AND $2 IN ('', LOWER(t.kind))"
	list.Rows, err = query[table](ctx, v, selectTables(withSizes)+filter+list.orderBy(tableOrders), list.Search(), list.Get("kind"))
	if len(list.Rows) > 0 {
		list.Total = list.Rows[0].Matches
	}
	return list, err
}
