package system

import (
	"cmp"
	"iter"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

// columnsOf lists the columns of a table or view. A view whose tables are missing has none.
func (c *Context) columnsOf(o object) []schema.Column {
	switch {
	case o.parent != 0:
	case o.entry.Table != nil:
		return o.entry.Table.Columns
	case o.entry.View != nil:
		columns, _ := ddl.ViewColumns(c.Catalog, o.entry.View)
		return columns
	}
	return nil
}

// columns yields each column of the objects of some kinds.
func (c *Context) columns(kinds ...objectKind) iter.Seq2[object, schema.Column] {
	return func(yield func(object, schema.Column) bool) {
		for o := range c.objects(kinds...) {
			for _, column := range c.columnsOf(o) {
				if !yield(o, column) {
					return
				}
			}
		}
	}
}

// columnColumns is the columns of sys.columns, and columnRow fills them.
const columnColumns = `object_id int NOT NULL, name sysname, column_id int NOT NULL, system_type_id tinyint NOT NULL,
	user_type_id int NOT NULL, max_length smallint NOT NULL, precision tinyint NOT NULL, scale tinyint NOT NULL,
	collation_name sysname, is_nullable bit, is_identity bit NOT NULL, is_computed bit NOT NULL, is_sparse bit,
	is_hidden bit, default_object_id int NOT NULL, is_masked bit NOT NULL, is_ansi_padded bit NOT NULL, is_rowguidcol bit NOT NULL`

func columnRow(o object, column schema.Column, more ...types.Value) []types.Value {
	t, no := describeType(column.Type), types.BoolValue(false)
	return append([]types.Value{
		integer(o.ID), text(column.Name), integer(column.ID), integer(t.id),
		integer(t.id), integer(t.bytes), integer(t.precision), integer(t.scale),
		collationName(column.Type), types.BoolValue(!column.NotNull), types.BoolValue(column.Identity != nil), no, no,
		no, integer(column.DefaultID), types.BoolValue(column.Mask != nil),
		types.BoolValue(column.Type.IsText() || column.Type.IsBinary()), no,
	}, more...)
}

func collationName(t types.Type) types.Value {
	if !t.IsText() {
		return types.Null
	}
	return text(t.Collation.String())
}

var distributionPolicies = map[schema.Method]int{schema.Hash: 2, schema.Replicate: 3, schema.RoundRobin: 4}

func columnRows(c *Context, add func(...types.Value)) error {
	for o, column := range c.columns(userTable, userView) {
		add(columnRow(o, column)...)
	}
	return nil
}

func init() {
	defineWithTempDB("sys.columns", columnColumns, columnRows)
	defineTable("sys.identity_columns", columnColumns+", seed_value bigint, increment_value bigint", func(c *Context, add func(...types.Value)) error {
		for o, column := range c.columns(userTable) {
			if identity := column.Identity; identity != nil {
				add(columnRow(o, column, integer(identity.Seed), integer(identity.Step))...)
			}
		}
		return nil
	})
	defineTable("sys.masked_columns", columnColumns+", masking_function nvarchar(4000)", func(c *Context, add func(...types.Value)) error {
		for o, column := range c.columns(userTable) {
			if column.Mask != nil {
				add(columnRow(o, column, text(column.Mask.Text))...)
			}
		}
		return nil
	})
	defineTable("sys.pdw_table_distribution_properties", `object_id int NOT NULL, distribution_policy tinyint,
		distribution_policy_desc nvarchar(60)`, func(c *Context, add func(...types.Value)) error {
		for o := range c.objects(userTable) {
			if table := o.entry.Table; table.External == nil {
				method := cmp.Or(table.Distribution.Method, schema.RoundRobin)
				add(integer(o.ID), integer(distributionPolicies[method]), text(string(method)))
			}
		}
		return nil
	})
	defineTable("sys.pdw_column_distribution_properties", "object_id int NOT NULL, column_id int NOT NULL, distribution_ordinal tinyint",
		func(c *Context, add func(...types.Value)) error {
			for o, column := range c.columns(userTable) {
				add(integer(o.ID), integer(column.ID), integer(slices.Index(o.entry.Table.Distribution.Keys, column.ID)+1))
			}
			return nil
		})
}
