// Package importer copies the schema and rows of a live database into a warehouse.
//
// A Source reads its own catalog, and words each object as a statement for the
// warehouse. Each table is then created, loaded, read back and compared in one
// transaction. So a table that exists is whole, and the warehouse itself is all
// the state that an interrupted import needs to go on.
//
// The checksum is the sum of a hash of each row, in the form in which COPY
// carries it. It is taken here for both sides, so it depends on no function of
// either server, nor on the order of the rows.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"
)

// Import is one run.
type Import struct {
	Source Source
	// Connect opens a session of the warehouse.
	Connect func(context.Context) (*pgconn.PgConn, error)
	// Jobs is how many tables are copied at once.
	Jobs int
	// Refresh replaces the rows of the tables that exist. Without it they are only compared.
	Refresh bool
	Display *Display
}

// Run copies some schemas, or all. It fails if any table does not end up the same as its source.
func (im *Import) Run(ctx context.Context, schemas []string) error {
	catalog, err := im.Source.Catalog(ctx, schemas)
	if err != nil {
		return fmt.Errorf("reading the source's catalog: %w", err)
	}
	for _, name := range schemas {
		if !slices.ContainsFunc(catalog.Schemas, func(s string) bool { return isChosen([]string{name}, s) }) {
			return fmt.Errorf("the source has no schema %q", name)
		}
	}
	catalog.refuseClashes()
	to, err := im.open(ctx)
	if err != nil {
		return err
	}
	defer to.close()
	for _, name := range catalog.Schemas {
		if err := to.createSchema(ctx, name); err != nil {
			return fmt.Errorf("creating schema %s: %w", name, err)
		}
	}
	refused, err := to.bringSequences(ctx, catalog.Sequences)
	if err != nil {
		return err
	}
	results, err := im.copyTables(ctx, catalog.Tables)
	if err != nil {
		return err
	}
	failed, err := to.createAll(ctx, catalog.Objects)
	if err != nil {
		return err
	}
	return im.Display.summarize(results, slices.Concat(catalog.Omissions, refused, failed))
}

func (im *Import) open(ctx context.Context) (*target, error) {
	conn, err := im.Connect(ctx)
	if err != nil {
		return nil, err
	}
	to := &target{conn, im.Source.Format()}
	if err := to.run(ctx, "SET statement_timeout = 0; SET idle_session_timeout = 0; SET dialect = "+to.format.dialect.String()); err != nil {
		to.close()
		return nil, err
	}
	return to, nil
}

// copyTables starts with the largest, so that the last to end is a small one.
func (im *Import) copyTables(ctx context.Context, tables []*Table) ([]result, error) {
	slices.SortStableFunc(tables, func(a, b *Table) int { return cmp.Compare(b.Rows, a.Rows) })
	results := make([]result, len(tables))
	var group errgroup.Group
	group.SetLimit(im.Jobs)
	stop := im.Display.start(len(tables))
	for i, t := range tables {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			bar := im.Display.add(t)
			results[i] = im.bring(ctx, t, bar)
			im.Display.finish(bar, results[i])
			return nil
		})
	}
	_ = group.Wait() // each result has its own error
	stop()
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	return results, nil
}

var errInterrupted = errors.New("interrupted; the same command goes on from the tables that are not yet copied")
