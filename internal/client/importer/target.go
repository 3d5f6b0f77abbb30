package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// A target is a session of the warehouse.
type target struct {
	conn   *pgconn.PgConn
	format Format
}

func (t *target) close() { _ = t.conn.Close(context.Background()) } // nothing is left to keep

func (t *target) run(ctx context.Context, sql string) error { return t.conn.Exec(ctx, sql).Close() }

func (t *target) finds(ctx context.Context, query string) (bool, error) {
	records, err := queryPostgres(ctx, t.conn, query)
	return len(records) > 0, err
}

func (t *target) createSchema(ctx context.Context, name string) error {
	if exists, err := t.finds(ctx, "SELECT 1 WHERE SCHEMA_ID("+literal(name)+") IS NOT NULL"); exists || err != nil {
		return err
	}
	return t.run(ctx, "CREATE SCHEMA "+quote(name))
}

func (t *target) has(ctx context.Context, o Object) (bool, error) {
	if o.Table == nil {
		return t.finds(ctx, "SELECT 1 WHERE OBJECT_ID("+literal(o.quoted())+") IS NOT NULL")
	}
	return t.finds(ctx, "SELECT 1 FROM sys.objects WHERE parent_object_id = OBJECT_ID("+literal(o.Table.quoted())+") AND name = "+literal(o.Object))
}

func (t *target) copyIn(ctx context.Context, table *Table, rows io.Reader) error {
	columns := table.join(func(c Column) string { return quote(c.Name) })
	_, err := t.conn.CopyFrom(ctx, rows, fmt.Sprintf("COPY %s (%s) FROM STDIN (FORMAT %s)", table.quoted(), columns, t.format.name))
	return err
}

func (t *target) copyOut(ctx context.Context, table *Table, to io.Writer) error {
	columns := table.join(func(c Column) string { return c.readBack })
	_, err := t.conn.CopyTo(ctx, to, fmt.Sprintf("COPY (SELECT %s FROM %s) TO STDOUT (FORMAT %s)", columns, table.quoted(), t.format.name))
	return err
}

// try runs a statement inside a transaction, which outlives its refusal. The error is for a session that is lost.
// Undoing it must be in the same batch, since in one dialect a failed transaction ends with that.
func (t *target) try(ctx context.Context, sql string) (refusal string, _ error) {
	records, err := queryPostgres(ctx, t.conn, "SAVE TRANSACTION part; BEGIN TRY EXEC ("+literal(sql)+") END TRY "+
		"BEGIN CATCH ROLLBACK TRANSACTION part; SELECT ERROR_MESSAGE() AS refusal END CATCH")
	if len(records) == 0 {
		return "", err
	}
	return records[0]["refusal"], err
}

// addParts goes on past those that are refused.
func (t *target) addParts(ctx context.Context, parts []Object) (omissions []Omission, _ error) {
	for _, part := range parts {
		refusal, err := t.try(ctx, part.SQL)
		if err != nil {
			return nil, err
		}
		if refusal != "" {
			omissions = append(omissions, part.omitted(refusal))
		}
	}
	return omissions, nil
}

// createAll goes over the objects until a pass makes none, so that each comes after those that it needs.
func (t *target) createAll(ctx context.Context, objects []Object) ([]Omission, error) {
	var ofParts []Omission
	for {
		var failed []Object
		var ofFailed []Omission
		for _, o := range objects {
			isThere, omissions, err := t.create(ctx, o)
			switch {
			case err != nil:
				return nil, fmt.Errorf("creating %s %s: %w", o.Kind, o.Name, err)
			case isThere:
				ofParts = append(ofParts, omissions...)
			default:
				failed, ofFailed = append(failed, o), append(ofFailed, omissions...)
			}
		}
		if len(failed) == len(objects) {
			return append(ofFailed, ofParts...), nil
		}
		objects = failed
	}
}

// create leaves alone an object that exists. What it omits is the object, or else some of its parts.
func (t *target) create(ctx context.Context, o Object) (isThere bool, _ []Omission, _ error) {
	if exists, err := t.has(ctx, o); exists || err != nil {
		return exists, nil, err
	}
	// The text of a module may leave out its schema.
	if err := t.run(ctx, "BEGIN TRANSACTION; SET LOCAL search_path = "+quote(o.Schema)+", dbo"); err != nil {
		return false, nil, err
	}
	refusal, err := t.try(ctx, o.SQL)
	if err != nil {
		return false, nil, err
	}
	switch isMade, err := t.has(ctx, o); {
	case err != nil:
		return false, nil, err
	case !isMade:
		return false, []Omission{o.omitted(cmp.Or(refusal, "its text creates an object of another name"))}, t.run(ctx, "ROLLBACK")
	}
	omissions, err := t.addParts(ctx, o.Parts)
	if err != nil {
		return false, nil, err
	}
	return true, omissions, t.run(ctx, "COMMIT")
}

// explain words an error for the summary.
func explain(err error) string {
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err.Error()
	}
	text := strings.Replace(err.Error(), e.Error(), e.Message, 1)
	if e.Where == "" {
		return text
	}
	return text + " (" + e.Where + ")"
}
