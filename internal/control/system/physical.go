package system

import (
	"fmt"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
	"mppd/internal/store/segment"
)

// The physical catalog shows each distribution of a table as a table of its own, as Azure SQL Data Warehouse stores it.

// A shard is one distribution of a table. A replicated table has one.
type shard struct {
	*Context
	table        *schema.Table
	distribution int
}

func (c *Context) shards(table *schema.Table) []shard {
	shards := make([]shard, c.Store.Distributions())
	if table.Distribution.Method == schema.Replicate {
		shards = shards[:1]
	}
	for d := range shards {
		shards[d] = shard{c, table, d}
	}
	return shards
}

// perShard makes a view of the rows for each shard, and ends each with the shard's placeColumns.
func perShard(rows func(s shard, add func(...types.Value))) maker {
	return perTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
		for _, s := range c.shards(table) {
			rows(s, func(row ...types.Value) { add(append(row, s.node(), integer(s.distribution+1))...) })
		}
	})
}

const placeColumns = ", pdw_node_id int NOT NULL, distribution_id int NOT NULL"

func (s shard) node() types.Value { return integer(s.Cluster.Owner(s.distribution) + 1) }

func (s shard) name() string { return fmt.Sprintf("Table_%032x_%d", s.table.ID, s.distribution+1) }

// id is apart from those of the logical catalog, so that a join that confuses the two finds nothing.
func (s shard) id() schema.ID {
	const first = 1 << 29
	return first + (s.table.ID*schema.ID(s.Store.Distributions())+schema.ID(s.distribution))%first
}

// object is the shard as a row of sys.objects.
func (s shard) object() object {
	o := object{Object: s.table.Object, kind: userTable, entry: &schema.Entry{Table: s.table}}
	o.ID, o.Name = s.id(), s.name()
	return o
}

// physicalName is what an index is called in every shard. A heap has no name.
func physicalName(table *schema.Table, x schema.Index) string {
	if x.Kind == schema.Heap {
		return ""
	}
	return fmt.Sprintf("Idx_%028x%04x", table.ID, x.Number)
}

func (s shard) parts() []manifest.Part {
	return s.Catalog.Snapshot.Table(s.table.ID).Parts(s.distribution)
}

// space is some rows, and the bytes that store them and their indexes.
type space struct{ rows, data, index int64 }

func (s *space) add(other space) {
	*s = space{s.rows + other.rows, s.data + other.data, s.index + other.index}
}

func pages(bytes int64) int64 {
	const pageBytes = 8 << 10
	return (bytes + pageBytes - 1) / pageBytes
}

// describe ends the statement if a segment's description cannot be read.
func (c *Context) describe(p manifest.Part) *segment.Description {
	d, err := c.Store.Cache().Describe(p.Segment)
	if err != nil {
		panic(sqlerr.From(err))
	}
	return d
}

func (c *Context) spaceOf(p manifest.Part) space {
	s, d := space{rows: int64(p.Live)}, c.describe(p)
	for i := range d.Indexes {
		s.index += int64(d.Indexes[i].Size())
	}
	s.data = int64(d.DataSize()) - s.index
	return s
}

// spaces returns the space that one index takes in each partition.
func (s shard) spaces(x schema.Index) []space {
	spaces := make([]space, s.table.Partitions())
	for _, p := range s.parts() {
		used, d := space{rows: int64(p.Live)}, s.describe(p)
		if x.Kind != schema.Nonclustered {
			used.data = s.spaceOf(p).data
		}
		for _, stored := range []*segment.Index{d.Index(x.Keys, true), d.Index(x.Keys, false)} {
			if stored != nil && (stored.Sparse && x.Kind != schema.Nonclustered || !stored.Sparse && (x.Unique || x.Kind == schema.Nonclustered)) {
				used.index += int64(stored.Size())
			}
		}
		spaces[p.Partition].add(used)
	}
	return spaces
}

const partitionColumns = `partition_id bigint NOT NULL, object_id int NOT NULL, index_id int NOT NULL, partition_number int NOT NULL,
	hobt_id bigint NOT NULL, [rows] bigint, data_compression tinyint NOT NULL, data_compression_desc nvarchar(60)`

func partitionID(table schema.ID, x schema.Index, partition int) types.Value {
	const indexBits, partitionBits = 10, 14
	return integer((int64(table)<<indexBits+int64(x.Number))<<partitionBits + int64(partition))
}

func partitionRow(table schema.ID, x schema.Index, partition int, rows int64) []types.Value {
	id, code, compression := partitionID(table, x, partition), 0, "NONE"
	if x.Kind == schema.Columnstore {
		code, compression = 3, "COLUMNSTORE"
	}
	return []types.Value{id, integer(table), integer(x.Number), integer(partition + 1), id, integer(rows), integer(code), text(compression)}
}

func init() {
	defineWithTempDB("sys.partitions", partitionColumns, perTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
		rows := make([]int64, table.Partitions())
		for _, p := range c.Catalog.Snapshot.Table(table.ID).All() {
			rows[p.Partition] += int64(p.Live)
		}
		for _, x := range table.AllIndexes() {
			for partition, count := range rows {
				add(partitionRow(table.ID, x, partition, count)...)
			}
		}
	}))
	defineTable("sys.pdw_nodes_partitions", partitionColumns+placeColumns, perShard(func(s shard, add func(...types.Value)) {
		for _, x := range s.table.AllIndexes() {
			for partition, used := range s.spaces(x) {
				add(partitionRow(s.id(), x, partition, used.rows)...)
			}
		}
	}))
	defineTable("sys.dm_pdw_nodes_db_partition_stats", `partition_id bigint, object_id int NOT NULL, index_id int NOT NULL,
		partition_number int NOT NULL, in_row_data_page_count bigint, in_row_used_page_count bigint, in_row_reserved_page_count bigint,
		lob_used_page_count bigint, lob_reserved_page_count bigint, row_overflow_used_page_count bigint,
		row_overflow_reserved_page_count bigint, used_page_count bigint, reserved_page_count bigint, row_count bigint`+placeColumns,
		perShard(func(s shard, add func(...types.Value)) {
			for _, x := range s.table.AllIndexes() {
				for partition, used := range s.spaces(x) {
					all, none := integer(pages(used.data)+pages(used.index)), integer(0)
					add(partitionID(s.id(), x, partition), integer(s.id()), integer(x.Number), integer(partition+1),
						integer(pages(used.data)), all, all, none, none, none, none, all, all, integer(used.rows))
				}
			}
		}))
	defineTable("sys.pdw_nodes_tables", tableColumns+placeColumns, perShard(func(s shard, add func(...types.Value)) {
		add(s.tableRow(s.object())...)
	}))
	defineTable("sys.pdw_nodes_columns", columnColumns+placeColumns, perShard(func(s shard, add func(...types.Value)) {
		o := s.object()
		for _, column := range s.table.Columns {
			add(columnRow(o, column)...)
		}
	}))
	defineTable("sys.pdw_nodes_indexes", indexColumns+placeColumns, perShard(func(s shard, add func(...types.Value)) {
		for _, x := range s.table.AllIndexes() {
			add(indexRow(s.id(), physicalName(s.table, x), s.table, x)...)
		}
	}))
	defineTable("sys.pdw_index_mappings", "object_id int NOT NULL, index_id int NOT NULL, physical_name nvarchar(36)",
		perTable(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			for _, x := range table.AllIndexes() {
				add(integer(table.ID), integer(x.Number), optionalText(physicalName(table, x)))
			}
		}))
	for _, name := range []string{"sys.pdw_table_mappings", "sys.pdw_permanent_table_mappings"} {
		defineTable(name, "physical_name nvarchar(128) NOT NULL, object_id int NOT NULL",
			perTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
				for _, s := range c.shards(table) {
					add(text(s.name()), integer(table.ID))
				}
			}))
	}
	defineTable("sys.pdw_replicated_table_cache_state", "object_id int NOT NULL, state nvarchar(40) NOT NULL",
		perTable(func(_ *Context, table *schema.Table, add func(...types.Value)) {
			if table.Distribution.Method == schema.Replicate {
				add(integer(table.ID), text("Ready"))
			}
		}))
	defineTable("sys.pdw_distributions", "distribution_id int NOT NULL, pdw_node_id int NOT NULL, name nvarchar(32) NOT NULL, position int NOT NULL",
		func(c *Context, add func(...types.Value)) error {
			owned := make([]int, c.Cluster.Nodes())
			for d := range c.Store.Distributions() {
				node := c.Cluster.Owner(d)
				owned[node]++
				add(integer(d+1), integer(node+1), text(fmt.Sprint(d+1)), integer(owned[node]))
			}
			return nil
		})
}

// Traffic is what has crossed between one node and those in other processes.
type Traffic struct {
	RowsReceived, BytesReceived int64
	RowsSent, BytesSent         int64
	// MessageBytes is all that is not rows, in both directions: steps, manifests, key filters and reports.
	MessageBytes int64
	TasksStolen  int64 // from a slower node
}

func init() {
	defineTable("sys.dm_pdw_nodes", `pdw_node_id int NOT NULL, type nvarchar(32) NOT NULL, name nvarchar(32) NOT NULL,
		address nvarchar(260), is_passive int NOT NULL, region nvarchar(32)`, func(c *Context, add func(...types.Value)) error {
		addresses := c.Cluster.Addresses()
		for node := range c.Cluster.Nodes() {
			address := types.Null
			if node < len(addresses) {
				address = text(addresses[node])
			}
			add(integer(node+1), text("COMPUTE"), text(fmt.Sprint("compute", node+1)), address, integer(0), text("PDW"))
		}
		add(c.ControlNode(), text("CONTROL"), text("control"), types.Null, integer(0), text("PDW"))
		return nil
	})
	defineTable("sys.dm_pdw_node_traffic", `pdw_node_id int NOT NULL, rows_received bigint NOT NULL, bytes_received bigint NOT NULL,
		rows_sent bigint NOT NULL, bytes_sent bigint NOT NULL, message_bytes bigint NOT NULL, tasks_stolen bigint NOT NULL`, func(c *Context, add func(...types.Value)) error {
		for node := range c.Cluster.Nodes() + 1 {
			t := c.Cluster.Traffic(node)
			add(integer(node+1), integer(t.RowsReceived), integer(t.BytesReceived), integer(t.RowsSent), integer(t.BytesSent), integer(t.MessageBytes), integer(t.TasksStolen))
		}
		return nil
	})
}
