package console

import (
	"context"
	"net/http"
	"strconv"
)

// A tablePage is all that is shown of one table.
type tablePage struct {
	table
	SeesSizes bool
	Script    string
	Columns   []column
	Shards    []shard
	// Ranges is one page of the partitions.
	Ranges []partition
	Pager  listing

	RowGroups, OpenRowGroups, DeletedRows int64
}

type column struct {
	Name, Type                                             string
	Nullable, Identity, Masked, InHashKey, IsPartitionedOn bool
}

// A shard is one distribution of a table.
type shard struct {
	Distribution, Node                                 int
	Rows, Bytes, RowGroups, OpenRowGroups, DeletedRows int64
}

type partition struct {
	Number      int
	Range       string
	Rows, Bytes int64
}

// Height gives a shard's rows as a percentage of the fullest's.
func (t tablePage) Height(s shard) float64 { return 100 * float64(s.Rows) / float64(max(t.Fullest, 1)) }

var errNoTable = &problem{http.StatusNotFound, "There is no such table, or none that you may see. A table that is made again gets a new address."}

func tableID(r *http.Request) (int64, error) {
	id, err := strconv.ParseInt(r.PathValue("id"), 10, 32)
	if err != nil {
		return 0, errNoTable
	}
	return id, nil
}

func readColumns(ctx context.Context, v *visit, r *http.Request) ([]column, error) {
	id, err := tableID(r)
	if err != nil {
		return nil, err
	}
	return query[column](ctx, v, `SELECT name, type_name, is_nullable, is_identity, is_masked, is_hash_key, is_partition_key
		FROM sys.column_designs WHERE object_id = $1 ORDER BY ordinal`, id)
}

func readTable(ctx context.Context, v *visit, r *http.Request) (t tablePage, err error) {
	id, err := tableID(r)
	if err != nil {
		return t, err
	}
	found, err := query[table](ctx, v, selectTables(false)+"WHERE t.object_id = $1", id)
	if err != nil {
		return t, err
	}
	if len(found) == 0 {
		return t, errNoTable
	}
	t.table, t.Pager = found[0], listing{r.URL.Query(), found[0].Partitions}
	if t.Columns, err = readColumns(ctx, v, r); err != nil {
		return t, err
	}
	if t.Script, err = queryValue[string](ctx, v, "SELECT COALESCE(OBJECT_SCRIPT($1), '')", id); err != nil {
		return t, err
	}
	if t.SeesSizes, err = v.seesState(ctx); !t.SeesSizes {
		return t, err
	}
	err = t.readSizes(ctx, v)
	return t, err
}

func (t *tablePage) readSizes(ctx context.Context, v *visit) (err error) {
	t.Shards, err = query[shard](ctx, v, `SELECT distribution_id, pdw_node_id, row_count, used_bytes, row_groups, open_row_groups, deleted_rows
		FROM sys.dm_table_distributions WHERE object_id = $1 ORDER BY distribution_id`, t.ID)
	if err != nil {
		return err
	}
	for _, s := range t.Shards {
		t.Distributions++
		t.Rows += s.Rows
		t.Bytes += s.Bytes
		t.Fullest = max(t.Fullest, s.Rows)
		t.RowGroups += s.RowGroups
		t.OpenRowGroups += s.OpenRowGroups
		t.DeletedRows += s.DeletedRows
	}
	t.Ranges, err = query[partition](ctx, v, "SELECT partition_number, condition, row_count, used_bytes FROM sys.dm_table_partitions WHERE object_id = $1"+
		t.Pager.orderBy(map[string]string{"": "partition_number"}), t.ID)
	return err
}
