package system

import (
	"fmt"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/data/vector"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

// Report is the result of a DBCC command or a system procedure.
type Report struct {
	*schema.Table
	rows tableMaker
}

// Rows passes the report on a table, or with nil on the database, to emit.
func (r *Report) Rows(c *Context, table *schema.Table, a *vector.Arena, emit func(*vector.Batch) error) error {
	return collect(c, r.Table, a, emit, func(c *Context, add func(...types.Value)) error {
		r.rows(c, table, add)
		return nil
	})
}

// ReportFor returns what a command reports, or nil if it has no result.
func ReportFor(s *ast.Inspect) *Report {
	switch {
	case s.Command == ast.ShowPartitionStats:
		return &partitionStats
	case s.Command != ast.ShowSpaceUsed:
		return nil
	case s.Table == nil:
		return &databaseSpace
	}
	return &tableSpace
}

const spaceColumns = "reserved_space bigint, data_space bigint, index_space bigint, unused_space bigint"

// kilobytes fills spaceColumns. Segments lie end to end, so no space is reserved and unused.
func (s space) kilobytes() []types.Value {
	const pageKilobytes = 8
	data, index := pageKilobytes*pages(s.data), pageKilobytes*pages(s.index)
	return []types.Value{integer(data + index), integer(data), integer(index), integer(0)}
}

func (s shard) space() (total space) {
	for _, p := range s.parts() {
		total.add(s.spaceOf(p))
	}
	return total
}

// places lists the node and distribution that a shard is shown in. A replicated table is on every node, in none.
func (s shard) places() (places [][]types.Value) {
	if s.table.Distribution.Method != schema.Replicate {
		return [][]types.Value{{s.node(), integer(s.distribution + 1)}}
	}
	for node := range s.Cluster.Nodes() {
		places = append(places, []types.Value{integer(node + 1), integer(-1)})
	}
	return places
}

var tableSpace = Report{newTable("dbcc.table", "[rows] bigint, "+spaceColumns+placeColumns),
	func(c *Context, table *schema.Table, add func(...types.Value)) {
		for _, s := range c.shards(table) {
			for _, place := range s.places() {
				used := s.space()
				add(slices.Concat([]types.Value{integer(used.rows)}, used.kilobytes(), place)...)
			}
		}
	}}

var databaseSpace = Report{newTable("dbcc.database", spaceColumns+", pdw_node_id int"),
	func(c *Context, _ *schema.Table, add func(...types.Value)) {
		nodes := make([]space, c.Cluster.Nodes())
		for o := range c.objects(userTable) {
			for _, s := range c.shards(o.entry.Table) {
				nodes[c.Cluster.Owner(s.distribution)].add(s.space())
			}
		}
		for node, used := range nodes {
			add(append(used.kilobytes(), integer(node+1))...)
		}
	}}

var partitionStats = Report{
	newTable("dbcc.partitions", "partition_number int, used_page_count bigint, reserved_page_count bigint, row_count bigint"+placeColumns),
	func(c *Context, table *schema.Table, add func(...types.Value)) {
		for _, s := range c.shards(table) {
			for partition, used := range s.spaces(table.Storage) {
				all := integer(pages(used.data) + pages(used.index))
				for _, place := range s.places() {
					add(append([]types.Value{integer(partition + 1), all, all, integer(used.rows)}, place...)...)
				}
			}
		}
	}}

const sizeColumns = "reserved varchar(18), data varchar(18), index_size varchar(18), unused varchar(18)"

func (c *Context) spaceOfTable(table *schema.Table) (total space) {
	for _, s := range c.shards(table) {
		total.add(s.space())
	}
	return total
}

// spelt fills sizeColumns.
func (s space) spelt() (sizes []types.Value) {
	for _, size := range s.kilobytes() {
		sizes = append(sizes, text(fmt.Sprint(size.Int(), " KB")))
	}
	return sizes
}

// TableSize is the result of sp_spaceused for a table.
var TableSize = Report{newTable("sp.table", "name sysname, [rows] bigint, "+sizeColumns),
	func(c *Context, table *schema.Table, add func(...types.Value)) {
		used := c.spaceOfTable(table)
		add(append([]types.Value{text(table.Name), integer(used.rows)}, used.spelt()...)...)
	}}

// DatabaseSize is the result of sp_spaceused for the database.
var DatabaseSize = Report{newTable("sp.database", "database_name sysname, "+sizeColumns),
	func(c *Context, _ *schema.Table, add func(...types.Value)) {
		var used space
		for o := range c.objects(userTable) {
			used.add(c.spaceOfTable(o.entry.Table))
		}
		add(append([]types.Value{text(c.Catalog.Of.Name)}, used.spelt()...)...)
	}}
