// Package deploy runs a folder of one-object files, as database projects keep them, in an order that their dependencies allow.
//
// All of it is one transaction. A dry run gives each statement a savepoint, so that it can go on after an error,
// and its session has the setting dry_run, so that no script can commit.
package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"mppd/internal/client"
	"mppd/internal/client/script"
	"mppd/internal/sql/ast"
)

// Statements counts what has been read. A batch that runs whole counts once.
func (d *Deployment) Statements() int { return len(d.units) }

// Run deploys everything or, after the first error, nothing.
func (d *Deployment) Run(ctx context.Context, c *client.Client) error {
	r := runner{Client: c}
	if err := r.exec(ctx, "BEGIN TRANSACTION"); err != nil {
		return err
	}
	for _, u := range d.ordered() {
		if err := r.run(ctx, u); err != nil {
			return err
		}
	}
	return r.exec(ctx, "COMMIT")
}

// DryRun reports each statement that would fail, and returns how many do.
func (d *Deployment) DryRun(ctx context.Context, c *client.Client) (failures int, err error) {
	r := runner{Client: c}
	if err := r.exec(ctx, "BEGIN TRANSACTION; SAVEPOINT dry_run"); err != nil {
		return 0, err
	}
	for _, u := range d.ordered() {
		if !canBeUndone(u.statement) {
			_, _ = fmt.Fprintf(c.Messages, "%s: not tried, as it could not be undone\n", u.PlaceOf(1))
			continue
		}
		next, err := "RELEASE dry_run; SAVEPOINT dry_run", r.run(ctx, u)
		if _, refused := errors.AsType[*client.Error](err); refused && ctx.Err() == nil && c.Conn.TxStatus() != 'I' {
			_, err = fmt.Fprintln(c.Messages, err)
			next, failures, r.isStale = "ROLLBACK TO dry_run", failures+1, true
		}
		if err != nil {
			return failures, err
		}
		if err := r.exec(ctx, next); err != nil {
			return failures, err
		}
	}
	return failures, r.exec(ctx, "ROLLBACK")
}

func canBeUndone(s ast.Statement) bool {
	switch s.(type) {
	case *ast.Backup, *ast.Kill, *ast.AlterSchedule:
		return false
	}
	return true
}

// A runner gives each unit the settings of its own file.
type runner struct {
	*client.Client
	settings []script.Batch
	// isStale says that a rollback may have undone some of them.
	isStale bool
}

func (r *runner) exec(ctx context.Context, sql string) error { return r.Conn.Exec(ctx, sql).Close() }

func (r *runner) run(ctx context.Context, u unit) error {
	batches := []script.Batch{u.Batch}
	if r.isStale || !slices.EqualFunc(r.settings, u.settings, func(a, b script.Batch) bool { return a.Text == b.Text }) {
		if err := r.exec(ctx, "RESET ALL"); err != nil {
			return err
		}
		batches, r.settings, r.isStale = slices.Concat(u.settings, batches), u.settings, false
	}
	for _, batch := range batches {
		batch.KeepGoing = false
		if err := r.Run(ctx, batch); err != nil {
			return err
		}
	}
	if r.Conn.TxStatus() == 'I' {
		return fmt.Errorf("%s: this ends the transaction of the deployment, so the rest is not run", u.PlaceOf(1))
	}
	return nil
}
