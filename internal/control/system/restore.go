package system

import (
	"mppd/internal/control/catalog"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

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
