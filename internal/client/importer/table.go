package importer

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A result is what came of one table.
type result struct {
	table *Table
	// isCopied is false if the table was there, and was only compared.
	isCopied  bool
	checksum  checksum
	omissions []Omission
	err       error
}

// bring has a session of its own, whose end rolls back whatever has failed.
func (im *Import) bring(ctx context.Context, t *Table, bar *bar) (r result) {
	r.table = t
	if t.Refusal != "" {
		r.err = errors.New(t.Refusal)
		return r
	}
	to, err := im.open(ctx)
	if err != nil {
		r.err = err
		return r
	}
	defer to.close()
	job := &tableJob{Import: im, to: to, bar: bar, result: r}
	job.err = job.run(ctx)
	return job.result
}

type tableJob struct {
	*Import
	result
	to  *target
	bar *bar
}

func (j *tableJob) run(ctx context.Context) error {
	t := j.table
	exists, err := j.to.has(ctx, Object{Name: t.Name})
	switch {
	case err != nil:
		return err
	case exists && !j.Refresh:
		if err := j.readSource(ctx, io.Discard); err != nil {
			return err
		}
		return j.compare(ctx, "; --refresh replaces its rows")
	case exists:
		err = j.load(ctx, "TRUNCATE TABLE "+t.quoted())
	default:
		err = j.create(ctx)
	}
	if err != nil {
		return err
	}
	j.isCopied = true
	return j.to.run(ctx, "COMMIT")
}

func (j *tableJob) create(ctx context.Context) (err error) {
	if err := j.load(ctx, j.table.definition()); err != nil {
		return err
	}
	j.bar.enter(indexing)
	j.omissions, err = j.to.addParts(ctx, j.table.Parts)
	return err
}

// load begins the transaction with a statement that leaves the table empty.
func (j *tableJob) load(ctx context.Context, first string) error {
	statements := "BEGIN TRANSACTION; " + first
	if j.table.hasIdentity {
		statements += "; SET IDENTITY_INSERT " + j.table.quoted() + " ON"
	}
	if err := j.to.run(ctx, statements); err != nil {
		return err
	}
	if err := j.copyRows(ctx); err != nil {
		return err
	}
	return j.compare(ctx, ", so it is not kept")
}

func (j *tableJob) copyRows(ctx context.Context) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	rows, sink := io.Pipe()
	var readErr error
	var reader sync.WaitGroup
	reader.Go(func() {
		readErr = j.readSource(reading, sink)
		if reading.Err() != nil { // the load failed first
			readErr = nil
		}
		sink.CloseWithError(cmp.Or(readErr, reading.Err()))
	})
	err := j.to.copyIn(ctx, j.table, rows)
	stop()
	rows.CloseWithError(context.Canceled)
	reader.Wait()
	return cmp.Or(readErr, err)
}

func (j *tableJob) readSource(ctx context.Context, to io.Writer) error {
	const pieceBytes = 256 << 10
	summer := j.to.format.newSummer(&j.bar.rows)
	out := bufio.NewWriterSize(io.MultiWriter(summer, to), pieceBytes)
	if err := j.Source.Read(ctx, j.table, out); err != nil {
		return fmt.Errorf("reading the source: %w", err)
	}
	err := out.Flush()
	j.checksum = summer.checksum
	return err
}

func (j *tableJob) compare(ctx context.Context, consequence string) error {
	j.bar.total.Store(j.checksum.rows)
	j.bar.enter(checking)
	summer := j.to.format.newSummer(&j.bar.rows)
	if err := j.to.copyOut(ctx, j.table, summer); err != nil {
		return err
	}
	if summer.checksum != j.checksum {
		return fmt.Errorf("the source has %s, but the warehouse %s%s", j.checksum, summer.checksum, consequence)
	}
	return nil
}
