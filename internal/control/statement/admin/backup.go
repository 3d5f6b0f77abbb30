package admin

import (
	"fmt"
	"time"

	"mppd/internal/control/backup"
	"mppd/internal/control/planner"
	"mppd/internal/control/schedule"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/ddl"
)

func init() {
	statement.Register(statement.Handler[*ast.Backup]{
		Access:    statement.ReadsDatabase,
		Authorize: permit.Administrator[*ast.Backup],
		Run:       takeBackup,
		Describe: func(r statement.Request, _ *ast.Backup) (planner.Description, error) {
			return planner.Description{Params: r.Args().Types, Fields: backupFields}, nil
		},
	})
}

var backupFields = statement.TextFields("backup", "files", "files_copied", "bytes_copied")

func takeBackup(r statement.Request, s *ast.Backup) (statement.Completion, error) {
	done, err := writeBackup(r, s, backup.Retention{})
	if err != nil {
		return statement.None, err
	}
	count := func(n int64) []string { return []string{fmt.Sprint(n)} }
	return statement.Done("BACKUP"), statement.SendText(r, backupFields, []string{done.Name}, count(done.Files), count(done.FilesCopied), count(done.BytesCopied))
}

// writeBackup makes one, and notes how that went.
func writeBackup(r statement.Request, s *ast.Backup, retention backup.Retention) (done backup.Summary, err error) {
	if r.Txn().HasChanges() {
		return done, sqlerr.New(sqlerr.ActiveTransaction, "a backup would leave out this transaction's changes").At(s.Offset()).
			Hint("COMMIT first.")
	}
	started := time.Now()
	defer func() { r.Server().Outcomes.Note(schedule.AnyBackup, started, done.Name, err) }()
	place, err := openBackupFolder(r, s)
	if err != nil {
		return done, err
	}
	defer func() { _ = place.Close() }() // each file has been closed
	written, err := backup.Write(r.Context(), r.Server().Store, place, retention)
	if err != nil {
		return done, err
	}
	return *written, nil
}

func openBackupFolder(r statement.Request, s *ast.Backup) (*location.Place, error) {
	to, err := ddl.BackupLocation(r.Catalog(), s)
	if err != nil {
		return nil, err
	}
	return r.Server().Places.Open(r.Context(), to)
}
