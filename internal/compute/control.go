package compute

import (
	"time"

	"mppd/internal/data/vector"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/plan"
	"mppd/internal/store/blob"
)

// Control is what a node may ask of the control node while it runs a step.
type Control interface {
	function.Control
	blob.Numbers
	Streams
	// Output takes the rows that the query returns.
	Output() Output
	// Progress counts what a worker has just done of a task.
	Progress(step, task int, done Work)
	// Started says that the node has begun its tasks of a step.
	Started(step int, at time.Time)
	// Finished takes the report of a share that has succeeded.
	Finished(step int, report *Report)
}

// Streams opens the rows that are in no table: a client's input or a system view.
type Streams interface {
	// Open returns batches with all the node's columns, of which only those in need must be filled in.
	// It may leave out the rows with values that are not wanted.
	Open(n *plan.Stream, need expr.Set, wanted []plan.WantedValues) (vector.Stream, error)
}

// Work is rows that were sent on, and when. A time that has not come is zero.
type Work struct {
	Start, End time.Time
	Rows       int64
	// File is set in place of Rows if the work was reading for a load.
	File *FileWork
}

// FileWork is some more bytes that were read of a file.
type FileWork struct {
	Name        string
	Size, Bytes int64
	IsLast      bool
}

// Output takes the rows of a result.
type Output interface {
	// Encode returns the bytes to send for a batch. Workers call it side by side.
	// It may already keep the rows, as an export does, so a query cannot start again after it.
	Encode(scratch *vector.Arena, rows *vector.Batch) []byte
	// Deliver sends a batch, given what Encode made of it. It may block, and is never called concurrently.
	Deliver(scratch *vector.Arena, rows *vector.Batch, encoded []byte) error
}

// Send gives an output a batch, where no worker has to be freed in between.
func Send(to Output, scratch *vector.Arena, rows *vector.Batch) error {
	return to.Deliver(scratch, rows, to.Encode(scratch, rows))
}

// Receiver is an Output that takes batches as they are.
type Receiver func(scratch *vector.Arena, rows *vector.Batch) error

// Encode implements Output.
func (Receiver) Encode(*vector.Arena, *vector.Batch) []byte { return nil }

// Deliver implements Output.
func (receive Receiver) Deliver(scratch *vector.Arena, rows *vector.Batch, _ []byte) error {
	return receive(scratch, rows)
}

// Discard is the Output that fetches no rows.
var Discard Output = Receiver(func(*vector.Arena, *vector.Batch) error { return nil })
