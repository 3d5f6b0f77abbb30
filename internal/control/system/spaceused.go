package system

import (
	"fmt"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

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
