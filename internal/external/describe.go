package external

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Columns returns the columns of the first of some files, with types that hold the values of them all.
func (j *Job) Columns(ctx context.Context, files *plan.Files) (columns []schema.Column, _ error) {
	if !files.IsColumnar() {
		return nil, sqlerr.New(sqlerr.InvalidParameter, "only Parquet and ORC files give the names and types of their columns").
			Hint("Declare the columns.")
	}
	all, err := j.splits(ctx, files)
	if err != nil {
		return nil, err
	}
	source := j.Source(ctx, files)
	defer source.Close()
	var merged []format.Field
	for splits := range slices.Chunk(all, source.Concurrency(len(all))) {
		fields, errs := make([][]format.Field, len(splits)), make([]error, len(splits))
		var readers sync.WaitGroup
		for i := range splits {
			readers.Go(func() { fields[i], errs[i] = source.Fields(&splits[i]) })
		}
		readers.Wait()
		for i, split := range splits {
			if err := cmp.Or(ctx.Err(), errs[i], format.Merge(merged, fields[i], split.Name, files.Match)); err != nil {
				return nil, err
			}
			if merged == nil {
				merged = slices.Clone(fields[i])
			}
		}
	}
	if merged == nil {
		return nil, sqlerr.New(sqlerr.BadCopyFormat, "every file of %q is empty, and gives no columns", files.Locations[0]).Hint("Declare the columns.")
	}
	for _, field := range merged {
		columns = append(columns, field.Column)
	}
	return columns, nil
}
