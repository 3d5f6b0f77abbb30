package console

import (
	"context"
	"net/http"
)

type advice struct {
	Rows []recommendation
	// SeesAll says that no table or row filter kept the advisor from looking. Tables counts those that the user sees.
	SeesAll bool
	Tables  int64
}

type recommendation struct {
	TableID                                                                int64
	Table, Kind, Current, Recommended, Evidence, Script, MaterializedViews string
	Saving                                                                 int64
}

func readAdvice(ctx context.Context, v *visit, _ *http.Request) (a advice, err error) {
	a.Rows, err = query[recommendation](ctx, v, `SELECT object_id, CONCAT(schema_name, '.', table_name), LOWER(REPLACE(kind, '_', ' ')),
			current_distribution, recommended_distribution, evidence, COALESCE(script, ''), COALESCE(materialized_views, ''), estimated_saving
		FROM sys.recommendations ORDER BY recommendation_id`)
	if err != nil {
		return a, err
	}
	if a.Tables, err = queryValue[int64](ctx, v, "SELECT COUNT(*) FROM sys.table_designs WHERE kind = 'TABLE'"); err != nil {
		return a, err
	}
	a.SeesAll, err = queryValue[bool](ctx, v, "SELECT IS_ROLEMEMBER('db_owner') = 1 OR HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'CONTROL') = 1")
	return a, err
}
