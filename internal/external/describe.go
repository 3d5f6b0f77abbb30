package external

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mppd/internal/data/sqlerr"
	"mppd/internal/external/delimited"
	"mppd/internal/external/filescan"
	"mppd/internal/external/format"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Columns returns those of a table, or else those of some files and then of their folders.
func (j *Job) Columns(ctx context.Context, files *plan.Files) (columns []plan.FileColumn, _ error) {
	if files.Format.Type.IsTable() {
		l, err := j.list(ctx, files, files.Locations[0])
		if err != nil {
			return nil, err
		}
		for i, c := range l.Columns {
			columns = append(columns, plan.FileColumn{Column: c.Column, Field: i})
		}
		return columns, nil
	}
	all, err := j.listAll(ctx, files)
	if err != nil {
		return nil, err
	}
	source := j.Source(ctx, files)
	defer source.Close()
	switch {
	case files.IsColumnar():
		columns, err = mergeFooters(ctx, source, all, files.Match)
	case files.Format.Type == schema.DelimitedText:
		columns, err = inferText(source, all, files)
	default:
		err = sqlerr.New(sqlerr.InvalidParameter, "an RCFile does not give the names and types of its columns").Hint("Declare the columns.")
	}
	switch {
	case err != nil:
		return nil, err
	case columns == nil:
		return nil, sqlerr.New(sqlerr.BadCopyFormat, "every file of %q is empty, and gives no columns", files.Locations[0]).Hint("Declare the columns.")
	}
	return append(columns, folderColumns(all, columns)...), nil
}

// mergeFooters returns the columns of the first file, with types that hold the values of them all.
// If some files can be read, the others are for the scan to report, unless they are pruned.
func mergeFooters(ctx context.Context, source *filescan.Source, all []listedFile, match plan.Match) (columns []plan.FileColumn, damage error) {
	var merged []format.Field
	for some := range slices.Chunk(all, source.Concurrency(len(all))) {
		fields, errs := make([][]format.Field, len(some)), make([]error, len(some))
		var readers sync.WaitGroup
		for i := range some {
			readers.Go(func() { fields[i], errs[i] = source.Fields(some[i].split()) })
		}
		readers.Wait()
		for i, f := range some {
			if errs[i] != nil && sqlerr.From(errs[i]).Code == sqlerr.BadCopyFormat {
				damage, errs[i] = cmp.Or(damage, errs[i]), nil
			}
			if err := cmp.Or(ctx.Err(), errs[i], format.Merge(merged, fields[i], f.Name, match)); err != nil {
				return nil, err
			}
			if merged == nil {
				merged = slices.Clone(fields[i])
			}
		}
	}
	if merged == nil {
		return nil, damage
	}
	for i, field := range merged {
		columns = append(columns, plan.FileColumn{Column: field.Column, Field: i})
	}
	return columns, nil
}

// inferText works out the columns from the start of a few evenly spaced files.
func inferText(source *filescan.Source, all []listedFile, files *plan.Files) ([]plan.FileColumn, error) {
	const mostFiles = 16
	count := min(len(all), mostFiles)
	inference := delimited.NewInference(files, count)
	for i := range count {
		if err := source.Use(all[i*len(all)/count].split(), inference.Add); err != nil {
			return nil, err
		}
	}
	return inference.Columns()
}
