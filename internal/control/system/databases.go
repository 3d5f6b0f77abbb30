package system

import (
	"cmp"

	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

const (
	defaultEdition   = "DataWarehouse"
	defaultObjective = "DW1000c"
	// compatibilityLevel is that of a dedicated pool.
	compatibilityLevel = 130
)

func (c *Context) databaseByName(name string) *schema.Database {
	if entry := c.Catalog.Snapshot.Entry(catalog.DatabaseKey(name)); entry != nil {
		return entry.Database
	}
	return nil
}

func init() {
	defineTable("sys.databases", `name sysname NOT NULL, database_id int NOT NULL, create_date datetime NOT NULL,
		collation_name sysname, is_read_only bit, state tinyint, state_desc nvarchar(60), is_auto_create_stats_on bit,
		is_auto_update_stats_on bit, is_read_committed_snapshot_on bit, is_result_set_caching_on bit, compatibility_level tinyint NOT NULL,
		is_encrypted bit NOT NULL, is_query_store_on bit NOT NULL, user_access tinyint, user_access_desc nvarchar(60), is_in_standby bit,
		snapshot_isolation_state tinyint, snapshot_isolation_state_desc nvarchar(60), recovery_model tinyint, recovery_model_desc nvarchar(60),
		is_auto_update_stats_async_on bit, source_database_id int, owner_sid varbinary(85)`,
		func(c *Context, add func(...types.Value)) error {
			no, yes := types.BoolValue(false), types.BoolValue(true)
			for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
				d := entry.Database
				add(text(d.Name), integer(d.ID), integer(d.Created), text(d.Collation.String()), types.BoolValue(d.ReadOnly), integer(0),
					text("ONLINE"), types.BoolValue(!d.NoAutoStatistics), yes, yes, types.BoolValue(d.CachesResults), integer(compatibilityLevel),
					no, no, integer(0), text("MULTI_USER"), no, integer(1), text("ON"), integer(3), text("SIMPLE"), no, types.Null, types.Null)
			}
			return nil
		})
	defineTable("sys.database_service_objectives", "database_id int NOT NULL, edition sysname, service_objective sysname, elastic_pool_name sysname",
		func(c *Context, add func(...types.Value)) error {
			for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
				d := entry.Database
				add(integer(d.ID), text(cmp.Or(d.Edition, defaultEdition)), text(cmp.Or(d.Objective, defaultObjective)), types.Null)
			}
			return nil
		})
	defineTable("sys.database_query_store_options", `desired_state smallint NOT NULL, desired_state_desc nvarchar(60),
		actual_state smallint NOT NULL, actual_state_desc nvarchar(60), readonly_reason int, current_storage_size_mb bigint,
		max_storage_size_mb bigint, query_capture_mode smallint NOT NULL, query_capture_mode_desc nvarchar(60)`,
		func(_ *Context, add func(...types.Value)) error {
			const capturesNone = 3
			zero, off := integer(0), text("OFF")
			add(zero, off, zero, off, zero, zero, zero, integer(capturesNone), text("NONE"))
			return nil
		})
}

func init() {
	defineTable("sys.pdw_loader_backup_runs", `run_id int NOT NULL, name nvarchar(255), submit_time datetime, start_time datetime,
		end_time datetime, total_elapsed_time int, operation_type nvarchar(16), mode nvarchar(16), database_name nvarchar(255),
		status nvarchar(16), progress int`, backupRuns)
}

// backupRuns lists the database's restore points, and the restore that made it. In master, the administrator sees those of all.
func backupRuns(c *Context, add func(...types.Value)) error {
	seesAll := c.Catalog.Of.Name == catalog.Master && c.Catalog.Holds(schema.Control, c.Catalog.Whole())
	for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
		d := entry.Database
		if d.ID != c.Catalog.Of.ID && !seesAll {
			continue
		}
		run := func(o schema.Object, name, operation, mode string) {
			at := integer(o.Created)
			add(integer(o.ID), text(name), at, at, at, integer(0), text(operation), text(mode), text(d.Name), text("COMPLETED"), integer(100))
		}
		if d.RestoredAt != "" {
			run(d.Object, d.RestoredAt, "RESTORE", "DATABASE")
		}
		for _, entry := range (catalog.Catalog{Snapshot: c.Catalog.Snapshot, Of: d}).RestorePoints() {
			run(entry.RestorePoint.Object, entry.RestorePoint.Name, "BACKUP", "FULL")
		}
	}
	return nil
}
