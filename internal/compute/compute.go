// Package compute is the contract between the control node and a compute node.
//
// Control gives each step of a query to the nodes that own its distributions, and waits
// for all their reports before the next. A node keeps the rows that it moved until the
// step's readers have pulled them. Everything in a request or a report is plain data, but
// for the manifest, which crosses as patches to the node's copy.
//
// Package node is the one implementation. In one process it is called directly, and
// package remote puts a codec in between. Operators do not know which.
package compute

import (
	"context"

	"mppd/internal/compute/hashtable"
	"mppd/internal/data/kernel"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
	"mppd/internal/sql/schema"
	"mppd/internal/sql/step"
	"mppd/internal/store/blob"
	"mppd/internal/store/manifest"
	"mppd/internal/store/writer"
)

// Node runs steps.
type Node interface {
	// Run does the node's share of a step. It may call control from several goroutines, until it returns.
	Run(ctx context.Context, request *Request, control Control) (*Report, error)
	// Fetch passes to receive, for a dms.Importer, the chunks that the node has for some partitions.
	Fetch(ctx context.Context, wanted Partitions, receive func(distribution int, chunk []byte) error) error
	// Release frees what the node holds for a query.
	Release(query QueryID)
	// Rewrite copies segments into new ones.
	Rewrite(ctx context.Context, job *Rewrite, numbers blob.Numbers) (writer.Result, error)
	// EmptyCache drops the decoded data that the node keeps in memory.
	EmptyCache(ctx context.Context) error
}

// QueryID tells the runs of plans apart.
type QueryID uint64

// Partitions is the rows that one step of a query moved to some distributions.
type Partitions struct {
	Query         QueryID
	Step          int
	Distributions kernel.Mask
}

// Request is one node's share of a step.
type Request struct {
	Query QueryID
	Step  *step.Step
	// Tasks has the distributions to work on. A step that runs only once has the task zero.
	Tasks    kernel.Mask
	Manifest Manifest
	Files    []*FileInput // for each scan of external files
	Grant    Grant

	Session function.Session
	Params  []types.Value

	// Remote lists the earlier steps of which other nodes hold rows.
	Remote []RemoteInput
	// HasPeers says that other nodes run the step too. Until it has ended on all, they may pull rows from this one.
	HasPeers bool
	// KeyFilters has, by number, those that earlier steps made. One that is nil passes everything.
	KeyFilters []*hashtable.KeySet
	// Samples is those of the step before, for a shuffle by ranges.
	Samples [][]byte
	// Profiles asks for a measure of each operator, even if the step is so small that this would slow it.
	Profiles bool
	// KeepsRowIDs forbids an update to patch segments, which gives new IDs to the rows that it does not change.
	KeepsRowIDs bool
}

// Manifest has the segments of the tables that a step scans.
type Manifest interface {
	Table(id schema.ID) *manifest.Table
}

// Grant is a query's share of each node.
type Grant struct {
	// Memory is the part of the node's pool past which the query spills. One that Borrows spills only when the pool is short.
	Memory  float64
	Borrows bool
	// Spill is the most bytes that it may have on disk, or zero if only the node limits that.
	Spill int64
	// Weight is its share of a busy processor, as against 1 for a request of normal importance.
	Weight float64
}

// RemoteInput says where the rows of an earlier step lie.
type RemoteInput struct {
	Step      int
	Columns   []types.Type
	Addresses []string
}

// Report is what came of a request. Those of all the nodes merge. It is valid until the query is released.
type Report struct {
	Rows int64 // that were returned, or inserted, updated or deleted
	// KeyFilters has one for each of the step's. It is nil if the keys were spilled.
	KeyFilters []*hashtable.KeySet
	Sample     []byte // in the layout of dms.Encode
	Written    writer.Result
	Warnings   []*sqlerr.Error // of the files that were read
	Operators  []step.Measure  // if the step was profiled
	Spilled    int64           // bytes

	// The rest is what crossed between processes: rows from other nodes, rows to control, and all else to and from control.
	Pulled       []Transfer
	Returned     Transfer
	MessageBytes int64
}

// Transfer is the rows that one node has had from another.
type Transfer struct {
	From        string
	Rows, Bytes int64
}
