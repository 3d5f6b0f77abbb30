// Package estimate guesses the rows of each node of a plan, and prices the ways to run it.
//
// It has the one cost model, by which joins are ordered, groupings are done early, and moves are chosen.
package estimate

import (
	"mppd/internal/data/kernel"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Statistics answers questions about values and data.
type Statistics interface {
	// Evaluate computes an expression of constants.
	Evaluate(e *expr.Expr) (types.Value, error)
	// ListFiles prepares for questions about a scan of external files, to which it gives a Table of its own.
	ListFiles(scan *plan.Scan)
	Rows(table *schema.Table) float64
	// Distinct estimates the number of values in a column.
	Distinct(table *schema.Table, column schema.ColumnID) float64
	// Range bounds the values of a column of integers. If it has none, lo is above hi.
	Range(table *schema.Table, column schema.ColumnID) (lo, hi int64)
	// Profile returns the histogram of a column, or nil. With build, it may take the time to make or refresh one.
	Profile(table *schema.Table, column schema.ColumnID, build bool) *schema.Profile
	// Note is given the finished plan, to learn which columns are worth statistics.
	Note(q *plan.Query)
	// Sample tries each filter of a scan on the same few rows of its table. It
	// returns how many those were and which passed, or nil for a filter that cannot be tried.
	Sample(scan *plan.Scan) (rows int, passed []kernel.Mask)
	// SampleHashes returns the hash of an expression over a scan for each of those rows, and where it is NULL. It may have none.
	SampleHashes(scan *plan.Scan, e *expr.Expr) (hashes []uint64, nulls kernel.Mask)
}

// Estimator follows the columns of one query.
type Estimator struct {
	Statistics
	// HasChoices says that estimates will choose something, and so are worth sampling for.
	HasChoices bool

	// domains estimates how many values each column draws from.
	domains  map[*expr.Column]float64
	lineages map[*expr.Column]lineage
	formulas map[*expr.Column]formula
	means    map[*expr.Column]float64   // of the totals of groups
	passed   map[*plan.Scan]kernel.Mask // the sampled rows that pass all the filters
}

// New returns an estimator that has seen no node.
func New(stats Statistics) *Estimator {
	return &Estimator{
		Statistics: stats, domains: map[*expr.Column]float64{}, lineages: map[*expr.Column]lineage{},
		formulas: map[*expr.Column]formula{}, means: map[*expr.Column]float64{}, passed: map[*plan.Scan]kernel.Mask{},
	}
}
