package catalog

import (
	"iter"

	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

const scheduleKind = "schedule"

// ScheduleKey returns the key of a schedule.
func (c Catalog) ScheduleKey(name string) string { return c.key(scheduleKind, name) }

// Schedules yields the database's schedules.
func (c Catalog) Schedules() iter.Seq2[string, *schema.Entry] {
	return c.Snapshot.Entries(c.key(scheduleKind))
}

// AllSchedules yields every schedule, with its database.
func AllSchedules(s *manifest.Snapshot) iter.Seq2[*schema.Database, *schema.Schedule] {
	return func(yield func(*schema.Database, *schema.Schedule) bool) {
		for _, database := range Databases(s) {
			for _, entry := range (Catalog{Snapshot: s, Of: database.Database}).Schedules() {
				if !yield(database.Database, entry.Schedule) {
					return
				}
			}
		}
	}
}

// DisableBackups returns the changes that disable every schedule of backups.
// A restored copy must not write to the original's folders until someone says so.
func DisableBackups(s *manifest.Snapshot) (changes []manifest.Change) {
	for database, schedule := range AllSchedules(s) {
		if schedule.Backup != nil {
			disabled := *schedule
			disabled.Disabled = true
			changes = append(changes, Define(Catalog{Of: database}.ScheduleKey(schedule.Name), &schema.Entry{Schedule: &disabled}))
		}
	}
	return changes
}
