package system

import (
	"slices"
	"time"

	"mppd/internal/control/catalog"
	"mppd/internal/control/schedule"
	"mppd/internal/control/scripting"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// These views are mppd's own. Each answers in one row what takes many joins of Synapse's, and they include materialized views.

func init() {
	defineTable("sys.dm_server_status", `version nvarchar(128) NOT NULL, start_time datetime NOT NULL,
		query_memory_bytes bigint NOT NULL, query_memory_limit_bytes bigint NOT NULL, cache_bytes bigint NOT NULL,
		spilled_bytes bigint NOT NULL, data_bytes bigint NOT NULL, disk_free_bytes bigint NOT NULL, disk_bytes bigint NOT NULL,
		last_backup_time datetime, last_backup_name nvarchar(128), failed_backup_time datetime, failed_backup_error nvarchar(4000)`, statusRow)
	defineTable("sys.schedules", `name sysname NOT NULL, database_name sysname NOT NULL, kind nvarchar(16) NOT NULL,
		location nvarchar(4000), data_source sysname, every_seconds bigint NOT NULL, keep_seconds bigint NOT NULL, is_enabled bit NOT NULL,
		next_run_time datetime, last_run_time datetime, last_error nvarchar(4000), last_success_time datetime, last_made nvarchar(128)`, scheduleRows)
	defineTable("sys.table_designs", `object_id int NOT NULL, schema_name sysname NOT NULL, name sysname NOT NULL, kind nvarchar(32) NOT NULL,
		distribution nvarchar(max), storage nvarchar(32), partition_count int`, designRows)
	defineTable("sys.dm_table_distributions", `object_id int NOT NULL, row_count bigint NOT NULL, used_bytes bigint NOT NULL,
		row_groups int NOT NULL, open_row_groups int NOT NULL, deleted_rows bigint NOT NULL`+placeColumns, distributionRows)
	defineTable("sys.column_designs", `object_id int NOT NULL, ordinal int NOT NULL, name sysname NOT NULL, type_name nvarchar(128) NOT NULL,
		is_nullable bit NOT NULL, is_identity bit NOT NULL, is_masked bit NOT NULL, is_hash_key bit NOT NULL, is_partition_key bit NOT NULL`, columnDesignRows)
	defineTable("sys.dm_table_partitions", `object_id int NOT NULL, partition_number int NOT NULL, condition nvarchar(max) NOT NULL,
		row_count bigint NOT NULL, used_bytes bigint NOT NULL`, tablePartitionRows)
}

func statusRow(c *Context, add func(...types.Value)) error {
	var backup schedule.Outcome
	if c.Caller.IsAdmin {
		backup = c.Outcomes.Of(schedule.AnyBackup)
	}
	failed := types.Null
	if backup.Error != "" {
		failed = Moment(backup.Started)
	}
	memory, disk := c.Store.Memory(), c.Store.Blobs().Disk()
	add(text(c.Version), Moment(c.Started), integer(memory.InUse()), integer(memory.Limit()), integer(c.Store.Cache().Usage().Bytes),
		integer(c.Spilled), integer(c.Store.DataBytes()), integer(disk.Free), integer(disk.Total),
		Moment(backup.Succeeded), optionalText(backup.Made), failed, optionalText(backup.Error))
	return nil
}

// scheduleRows lists all schedules for the administrator, and for others those of their database's restore points.
func scheduleRows(c *Context, add func(...types.Value)) error {
	if !c.Catalog.Holds(schema.ViewDatabaseState, c.Catalog.Whole()) {
		return nil
	}
	for database, s := range catalog.AllSchedules(c.Catalog.Snapshot) {
		if !c.Oversees(database.ID) || s.Backup != nil && !c.Caller.IsAdmin {
			continue
		}
		last, kind, location, source, next := c.Outcomes.Of(s.ID), "RESTORE POINT", types.Null, types.Null, types.Null
		if s.Backup != nil {
			kind, location, source = "BACKUP", text(s.Backup.Location), optionalText(s.Backup.DataSource)
		}
		if !s.Disabled {
			next = Moment(schedule.Next(s, last))
		}
		add(text(s.Name), text(database.Name), text(kind), location, source, integer(s.Every/time.Second), integer(s.Keep/time.Second),
			types.BoolValue(!s.Disabled), next, Moment(last.Started), optionalText(last.Error), Moment(last.Succeeded), optionalText(last.Made))
	}
	return nil
}

func designRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable, userView) {
		stored, kind := o.entry.Stored(), "TABLE"
		switch {
		case stored == nil:
			kind = "VIEW"
		case stored.External != nil:
			stored, kind = nil, "EXTERNAL TABLE"
		case o.entry.View != nil:
			kind = "MATERIALIZED VIEW"
		}
		distribution, storage, partitions := types.Null, types.Null, types.Null
		if stored != nil {
			distribution, storage, partitions = text(scripting.Distribution(stored)), text(stored.Storage.Kind.String()), integer(stored.Partitions())
		}
		add(integer(o.ID), text(o.Schema), text(o.Name), text(kind), distribution, storage, partitions)
	}
	return nil
}

func distributionRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable, userView) {
		stored := o.entry.Stored()
		if stored == nil || stored.External != nil {
			continue
		}
		for _, s := range c.shards(stored) {
			used, groups := s.space(), s.rowGroups()
			open, deleted := 0, 0
			for _, g := range groups {
				deleted += g.deleted
				if g.open {
					open++
				}
			}
			add(integer(o.ID), integer(used.rows), integer(used.data+used.index), integer(len(groups)), integer(open), integer(deleted),
				s.node(), integer(s.distribution+1))
		}
	}
	return nil
}

func columnDesignRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable, userView) {
		table := o.entry.Table
		for i, column := range c.columnsOf(o) {
			isHashKey := table != nil && slices.Contains(table.Distribution.Keys, column.ID)
			isPartitionKey := table != nil && table.Partitioning != nil && table.Partitioning.Column == column.ID
			add(integer(o.ID), integer(i+1), text(column.Name), text(scripting.Type(column.Type)), types.BoolValue(!column.NotNull),
				types.BoolValue(column.Identity != nil), types.BoolValue(column.Mask != nil), types.BoolValue(isHashKey), types.BoolValue(isPartitionKey))
		}
	}
	return nil
}

func tablePartitionRows(c *Context, add func(...types.Value)) error {
	for o := range c.objects(userTable) {
		table := o.entry.Table
		if table.Partitioning == nil {
			continue
		}
		spaces := make([]space, table.Partitions())
		for _, part := range c.Catalog.Snapshot.Table(table.ID).All() {
			spaces[part.Partition].add(c.spaceOf(part))
		}
		for i, used := range spaces {
			add(integer(o.ID), integer(i+1), text(scripting.PartitionCondition(table, i)), integer(used.rows), integer(used.data+used.index))
		}
	}
	return nil
}
