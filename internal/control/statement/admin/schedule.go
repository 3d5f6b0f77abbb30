package admin

import (
	"fmt"
	"strings"
	"time"

	"mppd/internal/control/backup"
	"mppd/internal/control/catalog"
	"mppd/internal/control/schedule"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/control/txn"
	"mppd/internal/data/collate"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/schema"
)

func init() {
	statement.Register(statement.Handler[*ast.CreateSchedule]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.CreateSchedule](schema.Control),
		Run:       statement.As("CREATE SCHEDULE", createSchedule),
	})
	statement.Register(statement.Handler[*ast.AlterSchedule]{
		Access:    statement.WritesDatabase,
		Authorize: permit.Needs[*ast.AlterSchedule](schema.Control),
		Run: func(r statement.Request, s *ast.AlterSchedule) (statement.Completion, error) {
			if s.Action == ast.DropSchedule {
				return statement.Done("DROP SCHEDULE"), alterSchedule(r, s)
			}
			return statement.Done("ALTER SCHEDULE"), alterSchedule(r, s)
		},
	})
}

// findSchedule returns a schedule that the user may change, or nil if the name is free.
func findSchedule(r statement.Request, key string) (*schema.Schedule, error) {
	switch entry := r.Txn().View().Entry(key); {
	case entry == nil:
		return nil, nil
	case entry.Schedule.Backup != nil && !r.Catalog().Actor.IsAdministrator():
		return nil, permit.OnlyAdministrator()
	default:
		return entry.Schedule, nil
	}
}

func createSchedule(r statement.Request, s *ast.CreateSchedule) error {
	const mostKept = 1000
	if s.Keep/s.Every > mostKept {
		return sqlerr.New(sqlerr.InvalidParameter, "the schedule would keep %d at a time, and the most is %d", s.Keep/s.Every, mostKept).At(s.Name.Offset()).
			Hint("Use a frequent schedule that keeps them briefly, and a rare one that keeps them long.")
	}
	key := r.Catalog().ScheduleKey(s.Name.Text)
	if err := r.Lock(key, txn.Exclusive); err != nil {
		return err
	}
	old, err := findSchedule(r, key)
	if err != nil {
		return err
	}
	defined := &schema.Schedule{First: schedule.First(time.Now(), s.Every, s.At), Every: s.Every, Keep: s.Keep}
	switch {
	case old == nil:
		defined.Object = schema.Object{ID: r.Server().Store.NewID(), Name: s.Name.Text, Created: catalog.Now()}
	case s.Replace:
		defined.Object = old.Object
	default:
		return sqlerr.New(sqlerr.DuplicateObject, "schedule %q already exists", s.Name.Text).At(s.Name.Offset()).Hint("Use CREATE OR ALTER SCHEDULE.")
	}
	if s.Backup != nil {
		if defined.Backup, err = backupTarget(r, s.Backup); err != nil {
			return err
		}
	}
	return r.Txn().Apply(catalog.Define(key, &schema.Entry{Schedule: defined}))
}

// backupTarget checks now what it can, so that a mistake is not first seen in the night.
func backupTarget(r statement.Request, s *ast.Backup) (*schema.BackupTarget, error) {
	if !r.Catalog().Actor.IsAdministrator() {
		return nil, permit.OnlyAdministrator()
	}
	if strings.ContainsAny(s.Location, "?*") {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "the folder of a schedule cannot have a wildcard or a signature").At(s.Offset()).
			Hint("Put a signature in the credential of a DATA_SOURCE.")
	}
	place, err := openBackupFolder(r, s)
	if err != nil {
		return nil, err
	}
	defer func() { _ = place.Close() }() // nothing was written
	target := &schema.BackupTarget{Location: s.Location, DataSource: s.DataSource.Text, SourceID: dataSourceID(r, s.DataSource.Text)}
	return target, backup.Reach(r.Context(), place)
}

func dataSourceID(r statement.Request, name string) schema.ID {
	if entry := r.Txn().View().Entry(r.Catalog().ExternalKey(ast.DataSourceObject, name)); entry != nil {
		return entry.DataSource.ID
	}
	return 0
}

func alterSchedule(r statement.Request, s *ast.AlterSchedule) error {
	key := r.Catalog().ScheduleKey(s.Name.Text)
	if s.Action != ast.RunSchedule { // which changes no schedule, and may take long
		if err := r.Lock(key, txn.Exclusive); err != nil {
			return err
		}
	}
	found, err := findSchedule(r, key)
	switch {
	case err != nil:
		return err
	case found == nil:
		missing := sqlerr.New(sqlerr.UndefinedObject, "schedule %q does not exist", s.Name.Text).At(s.Name.Offset()).Hint("sys.schedules lists them.")
		return statement.SkipIf(r, missing, missing.Code, s.IfExists)
	case s.Action == ast.DropSchedule:
		return r.Txn().Apply(catalog.Define(key, nil))
	case s.Action == ast.RunSchedule && found.Backup != nil:
		return runBackup(r, found)
	case s.Action == ast.RunSchedule:
		return runRestorePoint(r, found)
	}
	changed := *found
	changed.Disabled = s.Action == ast.DisableSchedule
	return r.Txn().Apply(catalog.Define(key, &schema.Entry{Schedule: &changed}))
}

func runBackup(r statement.Request, s *schema.Schedule) error {
	started, made, target := time.Now(), "", s.Backup
	var err error = sqlerr.New(sqlerr.WrongState, "data source %q has been dropped or replaced since the schedule was made", target.DataSource).
		Hint("Confirm it with CREATE OR ALTER SCHEDULE.")
	if dataSourceID(r, target.DataSource) == target.SourceID {
		retention := backup.Retention{Series: fmt.Sprint(r.Database().ID, " ", collate.FoldName(s.Name)), Keep: s.Keep}
		var done backup.Summary
		done, err = writeBackup(r, &ast.Backup{Location: target.Location, DataSource: ast.Ident{Text: target.DataSource}}, retention)
		made = done.Name
	}
	r.Server().Outcomes.Note(s.ID, started, made, err)
	return err
}

func runRestorePoint(r statement.Request, s *schema.Schedule) error {
	started, outcomes := time.Now(), &r.Server().Outcomes
	name := fmt.Sprintf("%.100s_%s_%03d", s.Name, started.UTC().Format("20060102_150405"), started.Nanosecond()/1e6)
	err := addRestorePoint(r, ast.Ident{Text: name}, s.Name)
	if err == nil {
		err = expireRestorePoints(r, s, name)
	}
	if err != nil {
		outcomes.Note(s.ID, started, "", err)
		return err
	}
	r.Txn().OnEnd(func(committed bool) {
		if committed {
			outcomes.Note(s.ID, started, name, nil)
		}
	})
	return nil
}

// expireRestorePoints drops those that a schedule made too long ago, other than the newest.
func expireRestorePoints(r statement.Request, s *schema.Schedule, newest string) error {
	const tick = 100 * time.Nanosecond
	oldest := catalog.Now() - int64(s.Keep/tick)
	for _, entry := range r.Catalog().RestorePoints() {
		if point := entry.RestorePoint; collate.SameName(point.Schedule, s.Name) && point.Created < oldest && point.Name != newest {
			if _, err := dropRestorePoint(r, &ast.DropRestorePoint{Name: ast.Ident{Text: point.Name}, IfExists: true}); err != nil {
				return err
			}
		}
	}
	return nil
}
