// Package dump writes a database as a script that mppd sql loads, and its rows as Parquet files.
//
// The server writes the statements, as the rows of sys.database_script. One snapshot serves for them and for all the rows.
package dump

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"mppd/internal/client/render"
	"mppd/internal/control/scripting"
	"mppd/internal/data/collate"
)

// Options says what to dump.
type Options struct {
	// Schemas is empty for the whole database.
	Schemas []string
	// RowsFolder takes the Parquet files. If it is empty, rows are left out.
	RowsFolder string
	// Messages is told what the script could not keep.
	Messages io.Writer
}

type part struct {
	kind                                           scripting.Kind
	schema, dialect, script, warning, export, file string
}

// Database writes any files of rows, and returns the script.
func Database(ctx context.Context, conn *pgconn.PgConn, o Options) (string, error) {
	results, err := conn.Exec(ctx, `BEGIN TRANSACTION ISOLATION LEVEL REPEATABLE READ;
		SELECT name FROM sys.schemas;
		SELECT kind, schema_name, dialect, script, warning, export_script, file_name FROM sys.database_script ORDER BY ordinal`).ReadAll()
	if err != nil {
		return "", err
	}
	for _, name := range o.Schemas {
		if !slices.ContainsFunc(results[1].Rows, func(row [][]byte) bool { return collate.SameName(string(row[0]), name) }) {
			return "", fmt.Errorf("schema %q does not exist", name)
		}
	}
	var text writer
	for _, row := range results[2].Rows {
		p := part{scripting.Kind(row[0]), string(row[1]), string(row[2]), string(row[3]), string(row[4]), string(row[5]), string(row[6])}
		if !o.wants(p) {
			continue
		}
		if p.warning != "" {
			_, _ = fmt.Fprintln(o.Messages, "warning:", render.Printable(p.warning))
		}
		if p.kind == scripting.Rows {
			if err := export(ctx, conn, p, o.RowsFolder); err != nil {
				return "", fmt.Errorf("%s: %w", p.file, err)
			}
		}
		text.add(p)
	}
	return text.String(), conn.Exec(ctx, "ROLLBACK").Close()
}

func (o Options) wants(p part) bool {
	if p.kind == scripting.Rows && o.RowsFolder == "" {
		return false
	}
	isChosen := slices.ContainsFunc(o.Schemas, func(name string) bool { return collate.SameName(name, p.schema) })
	return len(o.Schemas) == 0 || p.kind == scripting.Shared || isChosen
}

func export(ctx context.Context, conn *pgconn.PgConn, p part, folder string) error {
	file, err := os.OpenFile(filepath.Join(folder, filepath.Base(p.file)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = conn.CopyTo(ctx, file, p.export)
	return errors.Join(err, file.Sync(), file.Close())
}

// A writer joins parts into batches.
type writer struct {
	strings.Builder
	dialect string
}

func (w *writer) add(p part) {
	if p.warning != "" {
		w.WriteString("-- " + render.Printable(strings.Join(strings.Fields(p.warning), " ")) + "\n\n")
		return
	}
	if p.dialect != w.dialect {
		w.dialect = p.dialect
		w.WriteString("SET dialect = " + p.dialect + ";\nGO\n\n")
	}
	w.WriteString(guardVariables(p) + "GO\n\n")
}

// guardVariables keeps mppd sql from taking a user's text for a $(variable). In a load, the last is the script's own.
func guardVariables(p part) string {
	own := len(p.script)
	if p.kind == scripting.Rows {
		own = strings.LastIndex(p.script, "FROM '$(")
	}
	if !strings.Contains(p.script[:own], "$(") {
		return p.script
	}
	return ":variables off\n" + strings.TrimSuffix(p.script[:own], "\n") + "\n:variables on\n" + p.script[own:]
}
