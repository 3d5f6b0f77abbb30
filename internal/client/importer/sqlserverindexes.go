package importer

import (
	"slices"
	"strings"

	"mppd/internal/data/list"
)

// The types of sys.indexes.
const (
	heapIndex         = 0
	clusteredIndex    = 1
	nonclusteredIndex = 2
	columnstoreIndex  = 5
)

// readIndexes gives each table its storage, partitions, indexes and keys.
func (c *sqlServerCatalog) readIndexes() {
	columnsOf := c.grouped("SELECT *, COL_NAME(object_id, column_id) AS name FROM sys.index_columns", "object_id", "index_id")
	keyOf := c.grouped("SELECT *, parent_object_id AS table_id, unique_index_id AS index_id FROM sys.key_constraints", "table_id", "index_id")
	boundariesOf := c.grouped(`SELECT s.data_space_id, f.boundary_value_on_right, v.boundary_id,
			CASE WHEN CAST(SQL_VARIANT_PROPERTY(v.value, 'BaseType') AS varchar(20)) LIKE '%binary'
				THEN CONVERT(nvarchar(4000), CAST(v.value AS varbinary(2000)), 1)
				ELSE '''' + REPLACE(CONVERT(nvarchar(4000), v.value, 126), '''', '''''') + '''' END AS boundary
		FROM sys.partition_schemes AS s JOIN sys.partition_functions AS f ON f.function_id = s.function_id
		LEFT JOIN sys.partition_range_values AS v ON v.function_id = f.function_id ORDER BY v.boundary_id`, "data_space_id")
	for t, r := range c.ofTables("SELECT *, object_id AS table_id FROM sys.indexes WHERE is_hypothetical = 0 ORDER BY index_id") {
		columns := columnsOf(r)
		if r.number("index_id") <= 1 {
			t.Design = append(t.Design, c.storage(r, columns))
			t.partitionLike(ordered(columns, "partition_ordinal"), boundariesOf(r))
		}
		switch kind := r.number("type"); {
		case kind == heapIndex || kind == columnstoreIndex:
		case kind > nonclusteredIndex || r.is("has_filter") || r.is("is_disabled"):
			c.omit("index", t.String()+"."+r["name"], "it is filtered, disabled, or of a kind that the warehouse does not have")
		default:
			c.addIndex(t, r, columns, keyOf(r))
		}
	}
}

// storage is a pool's own, and otherwise a columnstore, since that is why one moves to a warehouse.
// A clustered index is added later, as it may be a key.
func (c *sqlServerCatalog) storage(index record, columns []record) string {
	order := ordered(columns, "column_store_order_ordinal")
	switch {
	case c.isPool && index.number("type") != columnstoreIndex:
		return "HEAP"
	case len(order) > 0:
		return "CLUSTERED COLUMNSTORE INDEX ORDER " + columnList(order)
	}
	return "CLUSTERED COLUMNSTORE INDEX"
}

func (t *Table) partitionLike(column, boundaries []record) {
	if len(column) == 0 || len(boundaries) == 0 {
		return
	}
	side := "LEFT"
	if boundaries[0].is("boundary_value_on_right") {
		side = "RIGHT"
	}
	values := list.Map(boundaries, func(r record) string { return r["boundary"] })
	t.partition(column[0]["name"], side, slices.DeleteFunc(values, func(v string) bool { return v == "" }))
}

func (c *sqlServerCatalog) addIndex(t *Table, index record, columns, key []record) {
	kind, keys := "NONCLUSTERED", columnList(ordered(columns, "key_ordinal"))
	if c.isPool && index.number("type") == clusteredIndex {
		kind = "CLUSTERED"
	}
	if len(key) == 0 {
		if included := slices.DeleteFunc(slices.Clone(columns), func(r record) bool { return !r.is("is_included_column") }); len(included) > 0 {
			keys += " INCLUDE " + columnList(included)
		}
		t.index(index["name"], index.is("is_unique"), kind, keys)
		return
	}
	constraint := "UNIQUE "
	if index.is("is_primary_key") {
		constraint = "PRIMARY KEY "
	}
	if enforced, isKnown := key[0]["is_enforced"]; isKnown && enforced == "f" || !isKnown && c.isPool {
		keys += " NOT ENFORCED"
	}
	t.alter("constraint", index["name"], addConstraint(key[0])+constraint+kind+" "+keys)
}

// ordered returns the columns of an index that have a place in some order.
func ordered(columns []record, ordinal string) []record {
	placed := slices.DeleteFunc(slices.Clone(columns), func(r record) bool { return r.number(ordinal) == 0 })
	slices.SortFunc(placed, func(a, b record) int { return a.number(ordinal) - b.number(ordinal) })
	return placed
}

func columnList(columns []record) string {
	return "(" + strings.Join(list.Map(columns, func(r record) string {
		if r.is("is_descending_key") {
			return quote(r["name"]) + " DESC"
		}
		return quote(r["name"])
	}), ", ") + ")"
}
