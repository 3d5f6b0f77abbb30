package system

import (
	"slices"

	"mppd/internal/data/collate"
	"mppd/internal/data/convert"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

// A tableMaker passes to add each row that a view has for one table.
type tableMaker func(c *Context, table *schema.Table, add func(...types.Value))

// perTable makes a view of the rows for each of the database's stored tables.
func perTable(rows tableMaker) maker {
	return perAnyTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
		if table.External == nil {
			rows(c, table, add)
		}
	})
}

// perAnyTable is perTable with the external tables too.
func perAnyTable(rows tableMaker) maker {
	return func(c *Context, add func(...types.Value)) error {
		for o := range c.objects(userTable) {
			rows(c, o.entry.Table, add)
		}
		return nil
	}
}

// perPartitioning is perTable for the tables that are partitioned. Each has a scheme and a function of its own.
func perPartitioning(rows tableMaker) maker {
	return perTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
		if table.Partitioning != nil {
			rows(c, table, add)
		}
	})
}

const primaryDataSpace = 1

func dataSpace(table *schema.Table) types.Value {
	const firstScheme = 65600
	if table.Partitioning == nil {
		return integer(primaryDataSpace)
	}
	return integer(firstScheme + table.ID)
}

func init() {
	no, yes := types.BoolValue(false), types.BoolValue(true)
	defineWithTempDB("sys.indexes", indexColumns, indexRows)
	defineWithTempDB("sys.index_columns", `object_id int NOT NULL, index_id int NOT NULL, index_column_id int NOT NULL,
		column_id int NOT NULL, key_ordinal tinyint NOT NULL, partition_ordinal tinyint NOT NULL, is_descending_key bit,
		is_included_column bit, column_store_order_ordinal tinyint NOT NULL`, perTable(indexColumnRows))
	defineTable("sys.key_constraints", objectColumns+", unique_index_id int, is_system_named bit NOT NULL, is_enforced bit",
		func(c *Context, add func(...types.Value)) error {
			for o := range c.objects(keyKinds[schema.PrimaryKey], keyKinds[schema.UniqueKey]) {
				key, index := o.entry.Table.ConstraintNamed(o.Name), types.Null
				if x, ok := c.indexNamed(o.entry.Table, o.Name); ok {
					index = integer(x.Number)
				}
				add(c.objectRow(o, index, types.BoolValue(key.SystemNamed), types.BoolValue(key.Enforced))...)
			}
			return nil
		})
	defineTable("sys.foreign_keys", objectColumns+`, referenced_object_id int, is_disabled bit NOT NULL, is_not_trusted bit NOT NULL,
		delete_referential_action tinyint, update_referential_action tinyint, is_system_named bit NOT NULL`,
		func(c *Context, add func(...types.Value)) error {
			for o := range c.objects(keyKinds[schema.ForeignKey]) {
				key := o.entry.Table.ConstraintNamed(o.Name)
				add(c.objectRow(o, integer(key.References), yes, yes, integer(0), integer(0), types.BoolValue(key.SystemNamed))...)
			}
			return nil
		})
	defineTable("sys.foreign_key_columns", `constraint_object_id int NOT NULL, constraint_column_id int NOT NULL,
		parent_object_id int NOT NULL, parent_column_id int NOT NULL, referenced_object_id int NOT NULL, referenced_column_id int NOT NULL`,
		perTable(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			for _, key := range table.Constraints {
				for i, referenced := range key.Referenced {
					add(integer(key.ID), integer(i+1), integer(table.ID), integer(key.Columns[i]), integer(key.References), integer(referenced))
				}
			}
		}))

	const dataSpaceColumns = "name sysname NOT NULL, data_space_id int NOT NULL, type char(2) NOT NULL, type_desc nvarchar(60), is_default bit"
	scheme := func(table *schema.Table) []types.Value {
		return []types.Value{namedAfter("PartitionScheme_", table), dataSpace(table), text("PS"), text("PARTITION_SCHEME"), no}
	}
	defineTable("sys.data_spaces", dataSpaceColumns, func(c *Context, add func(...types.Value)) error {
		add(text("PRIMARY"), integer(primaryDataSpace), text("FG"), text("ROWS_FILEGROUP"), yes)
		return perPartitioning(func(_ *Context, table *schema.Table, add func(...types.Value)) { add(scheme(table)...) })(c, add)
	})
	defineTable("sys.partition_schemes", dataSpaceColumns+", function_id int NOT NULL",
		perPartitioning(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			add(append(scheme(table), integer(table.ID))...)
		}))
	defineTable("sys.partition_functions", `name sysname NOT NULL, function_id int NOT NULL, type char(2) NOT NULL,
		type_desc nvarchar(60), fanout int NOT NULL, boundary_value_on_right bit NOT NULL`,
		perPartitioning(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			add(namedAfter("PartitionFunction_", table), integer(table.ID), text("R "), text("RANGE"),
				integer(table.Partitions()), types.BoolValue(table.Partitioning.Right))
		}))
	defineTable("sys.partition_range_values", "function_id int NOT NULL, boundary_id int NOT NULL, parameter_id int NOT NULL, value sql_variant",
		perPartitioning(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			t := table.Column(table.Partitioning.Column).Type
			for i, boundary := range table.Partitioning.Boundaries {
				add(integer(table.ID), integer(i+1), integer(1), convert.VariantOf(boundary.Value(), t))
			}
		}))
}

// indexColumns is the columns of sys.indexes, and indexRow fills them.
const indexColumns = `object_id int NOT NULL, name sysname, index_id int NOT NULL, type tinyint NOT NULL,
	type_desc nvarchar(60), is_unique bit, data_space_id int, ignore_dup_key bit, is_primary_key bit, is_unique_constraint bit,
	fill_factor tinyint NOT NULL, is_padded bit, is_disabled bit, is_hypothetical bit, allow_row_locks bit, allow_page_locks bit,
	has_filter bit, filter_definition nvarchar(max), auto_created bit`

// indexesOf lists those of a table. Tools look for a key's columns among them, so a dedicated pool lists one for every key.
func (c *Context) indexesOf(table *schema.Table) []schema.Index {
	indexes := slices.Clone(table.AllIndexes())
	if !c.Catalog.InDialect.Has(dialect.EveryKeyHasIndex) {
		return indexes
	}
	last := 1
	for _, x := range indexes {
		last = max(last, x.Number)
	}
	for _, key := range table.Constraints {
		if key.Enforced || key.Kind == schema.ForeignKey {
			continue
		}
		last++
		x := schema.Index{Name: key.Name, Number: last, Kind: schema.Nonclustered, Unique: true}
		for _, column := range key.Columns {
			x.Keys = append(x.Keys, schema.IndexKey{Column: column})
		}
		indexes = append(indexes, x)
	}
	return indexes
}

func (c *Context) indexNamed(table *schema.Table, name string) (schema.Index, bool) {
	for _, x := range c.indexesOf(table) {
		if collate.SameName(x.Name, name) {
			return x, true
		}
	}
	return schema.Index{}, false
}

// indexRow describes an index of a table, under the ID and name that a view gives them.
func indexRow(owner schema.ID, name string, table *schema.Table, x schema.Index) []types.Value {
	codes := [...]int{schema.Heap: 0, schema.Clustered: 1, schema.Nonclustered: 2, schema.Columnstore: 5}
	no := types.BoolValue(false)
	var enforces schema.ConstraintKind
	if key := table.ConstraintNamed(x.Name); key != nil {
		enforces = key.Kind
	}
	return []types.Value{
		integer(owner), optionalText(name), integer(x.Number), integer(codes[x.Kind]), text(x.Kind.String()),
		types.BoolValue(x.Unique), dataSpace(table), no, types.BoolValue(enforces == schema.PrimaryKey),
		types.BoolValue(enforces == schema.UniqueKey), integer(0), no, types.BoolValue(x.Disabled), no, no, no, no, types.Null, no,
	}
}

// indexRows includes the storage of materialized views, which is how scripts tell them from other views.
func indexRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable, userView) {
		table := o.entry.Stored()
		if table == nil || table.External != nil {
			continue
		}
		for _, x := range c.indexesOf(table) {
			if m := o.entry.Materialization(); m != nil {
				x.Disabled = m.Disabled
			}
			add(indexRow(o.ID, x.Name, table, x)...)
		}
	}
	return nil
}

// indexColumnRows lists each index's key, included columns and partition column. A columnstore has all columns and no key.
func indexColumnRows(c *Context, table *schema.Table, add func(...types.Value)) {
	for _, x := range c.indexesOf(table) {
		key := x.Columns()
		columns := slices.Concat(key, x.Included)
		if x.Kind == schema.Columnstore {
			columns = nil
			for _, column := range table.Columns {
				columns = append(columns, column.ID)
			}
		}
		p := table.Partitioning
		if p != nil && !slices.Contains(columns, p.Column) {
			columns = append(columns, p.Column)
		}
		for i, id := range columns {
			place := slices.Index(key, id)
			keyOrdinal, orderOrdinal := place+1, 0
			if x.Kind == schema.Columnstore {
				keyOrdinal, orderOrdinal = 0, place+1
			}
			included := x.Kind == schema.Columnstore || slices.Contains(x.Included, id)
			add(integer(table.ID), integer(x.Number), integer(i+1), integer(id), integer(keyOrdinal), types.BoolValue(p != nil && p.Column == id),
				types.BoolValue(place >= 0 && x.Keys[place].Descending), types.BoolValue(included), integer(orderOrdinal))
		}
	}
}

// namedAfter makes up a name for a part of a table.
func namedAfter(prefix string, table *schema.Table) types.Value {
	return text(schema.DerivedName(prefix+table.Name, ""))
}
