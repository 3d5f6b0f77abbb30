package system

import (
	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// tempDBID is the number by which views name the place of temporary data. No database has it.
var tempDBID = newObject("sys." + catalog.TempDB).ID

func init() {
	defineTable("sys.dm_pdw_nodes_db_session_space_usage", `session_id int NOT NULL, database_id int NOT NULL,
		user_objects_alloc_page_count bigint NOT NULL, user_objects_dealloc_page_count bigint NOT NULL,
		internal_objects_alloc_page_count bigint NOT NULL, internal_objects_dealloc_page_count bigint NOT NULL, pdw_node_id int NOT NULL`,
		sessionSpaceRows)
	const useColumns = `database_id int NOT NULL, object_id int NOT NULL, index_id int NOT NULL, user_seeks bigint NOT NULL,
		user_scans bigint NOT NULL, user_lookups bigint NOT NULL, user_updates bigint NOT NULL, last_user_seek datetime,
		last_user_scan datetime, last_user_lookup datetime, last_user_update datetime`
	defineTable("sys.dm_db_index_usage_stats", useColumns, perTable(func(c *Context, table *schema.Table, add func(...types.Value)) {
		c.useRows(table, table.ID, add)
	}))
	defineTable("sys.dm_pdw_nodes_db_index_usage_stats", useColumns+placeColumns, perShard(func(s shard, add func(...types.Value)) {
		s.useRows(s.table, s.id(), add)
	}))
}

// useRows counts statements, so each distribution of a table has the same figures.
func (c *Context) useRows(table *schema.Table, id schema.ID, add func(...types.Value)) {
	for _, x := range table.AllIndexes() {
		if tally, isUsed := c.Activity.Indexes.Of(activity.IndexID{Table: table.ID, Number: x.Number}); isUsed {
			seeks, scans, updates := tally[activity.Seek], tally[activity.Scan], tally[activity.Update]
			add(integer(c.Catalog.Of.ID), integer(id), integer(x.Number), integer(seeks.Count), integer(scans.Count), integer(0),
				integer(updates.Count), Moment(seeks.Last), Moment(scans.Last), types.Null, Moment(updates.Last))
		}
	}
}

// sessionSpaceRows counts temporary tables as users' objects, and spilled rows as internal ones. Those are all on the first node's row.
func sessionSpaceRows(c *Context, add func(...types.Value)) error {
	running := c.Activity.RunningRequests()
	for _, s := range c.Activity.Sessions(c.Oversees) {
		if s.Closed {
			continue
		}
		held, freed := running[s.ID].Progress.Spilled(), s.Spilled
		for node, tables := range c.temporaryBytes(s.ID) {
			add(integer(s.ID), integer(tempDBID), integer(pages(tables)), integer(0), integer(pages(held+freed)), integer(pages(freed)), integer(node+1))
			held, freed = 0, 0
		}
	}
	return nil
}

// temporaryBytes measures a session's temporary tables on each node.
func (c *Context) temporaryBytes(session int) []int64 {
	theirs, bytes := c.Catalog, make([]int64, c.Cluster.Nodes())
	theirs.Session = session
	for _, entry := range theirs.Temporaries() {
		if entry.Table == nil {
			continue
		}
		for _, s := range c.shards(entry.Table) {
			used := s.space()
			bytes[c.Cluster.Owner(s.distribution)] += used.data + used.index
		}
	}
	return bytes
}
