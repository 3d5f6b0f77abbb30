package external

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/vector"
	"mppd/internal/external/filescan"
	"mppd/internal/external/format"
	"mppd/internal/external/location"
	"mppd/internal/external/table"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// fileBytes is the size past which an export starts another file.
const fileBytes = 1 << 30

// Export writes the result of a query to a folder. Each worker that has rows takes a file that no other is writing.
type Export struct {
	job    *Job
	layout format.Layout
	table  *newTable // nil for plain files
	to     plan.Location
	place  *location.Place
	ctx    context.Context
	abort  context.CancelFunc

	mu    sync.Mutex
	idle  []*output
	paths []string
	err   error
}

// An output is a file being written.
type output struct {
	file   io.WriteCloser
	buffer *bufio.Writer
	rows   format.Writer
	table.NewFile
}

// Export starts to write to a folder that has no files. The caller must close the result.
func (j *Job) Export(ctx context.Context, to plan.Location, layout format.Layout) (*Export, error) {
	place, err := j.Places.Open(ctx, to)
	if err != nil {
		return nil, err
	}
	if err := checkEmpty(ctx, place, layout.Format.Type); err != nil {
		return nil, cmp.Or(err, place.Close())
	}
	e := &Export{job: j, layout: layout, to: to, place: place}
	if kind := tableFormats[layout.Format.Type]; kind != nil {
		e.table, e.layout = startTable(kind, layout)
	}
	e.ctx, e.abort = context.WithCancel(ctx)
	return e, nil
}

func checkEmpty(ctx context.Context, place *location.Place, kind schema.FileType) error {
	if place.HasWildcard() {
		return sqlerr.New(sqlerr.InvalidParameter, "the folder of an export cannot hold a wildcard")
	}
	files, err := place.Find(ctx)
	if err == nil && len(files) == 0 && kind.IsTable() { // the log of a Delta table is hidden
		files, err = place.List(ctx, place.Beneath("_delta_log/"), location.IsHidden)
	}
	switch {
	case err != nil && sqlerr.From(err).Code != sqlerr.UndefinedFile:
		return err
	case len(files) > 0:
		return sqlerr.New(sqlerr.DuplicateFile, "%q already holds files", place.Name(place.Path)).
			Hint("Export to a new folder, or remove them. Dropping an external table leaves its files.")
	}
	return nil
}

// Encode implements compute.Output. It writes the rows, and leaves nothing to deliver.
func (e *Export) Encode(scratch *vector.Arena, rows *vector.Batch) []byte {
	columns := make([]*vector.Vector, len(e.layout.Columns))
	for i := range columns {
		columns[i] = rows.Flat(scratch, i)
	}
	out, err := e.take()
	if err == nil {
		err = e.write(scratch, out, columns)
	}
	if err == nil && out.Size > fileBytes {
		out, err = nil, out.finish()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.err = cmp.Or(e.err, err)
	if out != nil {
		e.idle = append(e.idle, out)
	}
	return nil
}

// Deliver implements compute.Output.
func (e *Export) Deliver(*vector.Arena, *vector.Batch, []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

// take returns a file to write to. If it fails after making the file, it returns that too.
func (e *Export) take() (*output, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err != nil {
		return nil, e.err
	}
	if last := len(e.idle) - 1; last >= 0 {
		out := e.idle[last]
		e.idle = e.idle[:last]
		return out, nil
	}
	kind := filescan.Formats[e.layout.Format.Type]
	stamp := e.job.Start.UTC().Format("20060102_150405")
	out := &output{}
	out.Name = fmt.Sprintf("%s_%s_%d%s", e.job.ID, stamp, len(e.paths), kind.Extension(e.layout.Format))
	if e.table != nil {
		e.table.add(&out.NewFile)
	}
	var err error
	if out.file, err = e.create(out.Name); err != nil {
		return nil, err
	}
	out.buffer = bufio.NewWriterSize(out, 256<<10)
	out.rows, err = kind.NewWriter(out.buffer, e.layout)
	return out, err
}

func (e *Export) create(name string) (io.WriteCloser, error) {
	path := e.place.Beneath(name)
	file, err := e.place.Create(e.ctx, path)
	if err == nil {
		e.paths = append(e.paths, path)
	}
	return file, err
}

func (o *output) Write(p []byte) (int, error) {
	o.Size += int64(len(p))
	return o.file.Write(p)
}

func (e *Export) write(scratch *vector.Arena, out *output, columns []*vector.Vector) (err error) {
	defer sqlerr.Recover(&err)
	if e.table != nil {
		if err := e.table.prepare(scratch, &out.NewFile, columns); err != nil {
			return err
		}
	}
	return out.rows.Write(scratch, columns)
}

func (o *output) finish() (err error) {
	defer func() { err = cmp.Or(err, o.file.Close()) }()
	defer sqlerr.Recover(&err)
	return cmp.Or(o.rows.Close(), o.buffer.Flush())
}

// Close finishes the files. If that or the query failed, it removes them instead.
func (e *Export) Close(failure error) (err error) {
	defer func() { err = cmp.Or(err, e.place.Close()) }()
	defer e.abort()
	err = cmp.Or(failure, e.err)
	if err == nil && e.paths == nil && e.table == nil { // a file with no rows still gives the columns
		var out *output
		if out, err = e.take(); out != nil {
			e.idle = append(e.idle, out)
		}
	}
	for _, out := range e.idle {
		if err == nil {
			err = out.finish()
		} else {
			e.abort()
			_ = out.file.Close() // which now discards it
		}
	}
	e.idle = nil // a transaction keeps the export, but need not keep its buffers
	if err == nil && e.table != nil {
		err = e.commitTable()
	}
	if err != nil {
		_ = e.Remove() // the first error is the one to report
	}
	return err
}

// Remove deletes the files of an export that has failed or been rolled back.
// It connects afresh, as the statement's own connections end with it.
func (e *Export) Remove() error {
	if e.paths == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(e.ctx), time.Minute)
	defer cancel()
	place, err := e.job.Places.Open(ctx, e.to)
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(e.paths) { // a table's metadata goes before its data
		if failure := place.Remove(ctx, path); failure != nil && sqlerr.From(failure).Code != sqlerr.UndefinedFile {
			err = errors.Join(err, failure)
		}
	}
	return errors.Join(err, place.Close())
}
