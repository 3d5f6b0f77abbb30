package ast

import "time"

// CreateRestorePoint is CREATE RESTORE POINT.
type CreateRestorePoint struct {
	Start
	Name Ident
}

// DropRestorePoint is DROP RESTORE POINT.
type DropRestorePoint struct {
	Start
	Name     Ident
	IfExists bool
}

// RestoreDatabase makes a new database from a restore point of another.
type RestoreDatabase struct {
	Start
	Name, From, Point Ident
}

// Backup copies the whole warehouse to a location, which lies within DataSource if that is given.
type Backup struct {
	Start
	Location   string
	DataSource Ident
}

// CreateSchedule is CREATE [OR ALTER] SCHEDULE. Without Backup, it is for restore points.
type CreateSchedule struct {
	Start
	Name        Ident
	Replace     bool
	Backup      *Backup
	Every, Keep time.Duration
	At          *time.Duration // after midnight, UTC
}

// AlterSchedule is ALTER SCHEDULE or DROP SCHEDULE.
type AlterSchedule struct {
	Start
	Name     Ident
	Action   ScheduleAction
	IfExists bool
}

// ScheduleAction is what is done with a schedule, as SQL spells it.
type ScheduleAction string

// The actions.
const (
	EnableSchedule  ScheduleAction = "ENABLE"
	DisableSchedule ScheduleAction = "DISABLE"
	RunSchedule     ScheduleAction = "RUN"
	DropSchedule    ScheduleAction = "DROP"
)
