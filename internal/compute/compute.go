// Package compute is the contract between the control node and a compute node.
//
// Control gives each node its shares of a stage, which is as many of a query's steps as need
// nothing more from control, and usually all. A node starts a step once those that it needs have
// ended, and keeps the rows that it moved until their readers have them. Everything in a request
// or a report is plain data, but for the manifest, which crosses as patches to the node's copy.
//
// Package node is the one implementation. In one process it is called directly, and
// package remote puts a codec in between. Operators do not know which.
package compute

import (
	"context"
	"time"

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
	// Run does the node's shares of some steps. It may call control from several goroutines, until it returns.
	Run(ctx context.Context, request *Request, control Control) error
	// Fetch passes to receive, for a dms.Importer, the chunks that the node has for some partitions. It waits until they are all there.
	Fetch(ctx context.Context, wanted Partitions, receive func(distribution int, chunk []byte) error) error
	// Steal takes the first so many of some tasks from the node, which the caller must then run. Asking again gives the same.
	Steal(ctx context.Context, wanted Tasks) (count int, err error)
	// Release frees what the node holds for a query.
	Release(query QueryID)
	// Rewrite copies segments into new ones.
	Rewrite(ctx context.Context, job *Rewrite, numbers blob.Numbers) (writer.Result, error)
	// EmptyCache drops the decoded data that the node keeps in memory.
	EmptyCache(ctx context.Context) error
}

// QueryID tells the runs of plans apart.
type QueryID uint64

// Term is one stay of a node in a cluster. A node that has left and come back has lost the rows
// of the queries that were running, so it must refuse their later calls. Zero stands for any.
type Term uint64

// Peer is a node, as others reach it.
type Peer struct {
	Address string
	Term    Term
}

// Partitions is the rows that one step of a query moved to some distributions.
type Partitions struct {
	Query         QueryID
	Step          int
	Distributions kernel.Mask
}

// Tasks is the work of one step of a query in some distributions, the last first.
type Tasks struct {
	Query         QueryID
	Step          int
	Distributions []int
}

// Standby is the few distributions of one other node, the victim, whose tasks a node may steal once it has run its own.
// They stay the same from query to query, so that it can have their columns cached.
type Standby struct {
	Victim        Peer
	Distributions kernel.Mask
	// IsEager has the node steal before it runs its own tasks, however small or cold they are. Tests set it.
	IsEager bool
}

// Request is one node's part in a stage.
type Request struct {
	Query    QueryID
	Shares   []Share // in the order of their steps
	Manifest Manifest
	Grant    Grant
	Standby  Standby

	Session function.Session
	Params  []types.Value

	// KeyFilters has a place for each of the plan's, by number, and in it those that control has merged for these steps.
	KeyFilters []*hashtable.KeySet
	// Profiles asks for a measure of each operator, even if a step is so small that this would slow it.
	Profiles bool
	// KeepsRowIDs forbids an update to patch segments, which gives new IDs to the rows that it does not change.
	KeepsRowIDs bool
}

// Share is one node's part in a step: some tasks to run, some of the moved rows to pull, or both.
type Share struct {
	Step *step.Step
	// Tasks has the distributions to work on, or is nil. A step that runs only once has the task zero.
	Tasks kernel.Mask
	// IsStealable says that any node would make the same of a task, and that its rows need not lie where it ran.
	IsStealable bool
	Files       []*FileInput // for each scan of external files
	// Samples is those of the step before, for a shuffle by ranges, if control has gathered them.
	Samples [][]byte

	// Wanted has the partitions to pull from each of Sources.
	Wanted  kernel.Mask
	Sources []Peer
	// Readers counts the node's own steps that need this one, and Pullers the nodes that will pull from it.
	Readers, Pullers int
	Summary          Summary
}

// Summary says what becomes of a step's key filters and sample on one node.
type Summary uint8

// The kinds of Summary.
const (
	NoSummary Summary = iota
	// OwnSummary is for the node's later steps. It is made of the rows that they read, once those are all there.
	OwnSummary
	// ReportedSummary is of the node's own rows, for control to merge.
	ReportedSummary
)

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

// Report is what came of a share. Those of all the nodes merge. It is valid until the query is released.
type Report struct {
	Start, End time.Time // of the node's tasks and its pulling
	Rows       int64     // that were returned, or inserted, updated or deleted
	// KeyFilters has, for a ReportedSummary, one for each of the step's. It is nil if the keys were spilled.
	KeyFilters []*hashtable.KeySet
	Sample     []byte // in the layout of dms.Encode
	Written    writer.Result
	Warnings   []*sqlerr.Error // of the files that were read
	Operators  []step.Measure  // if the step was profiled
	Spilled    int64           // bytes
	Stolen     int64           // tasks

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
