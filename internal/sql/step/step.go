// Package step is a query as the compute nodes get it: a list of plan fragments, each followed by a move.
//
// Steps are plain data. They refer to neither catalog nor session, and to each other only by
// number, so one can be sent by itself. The same steps can be run any number of times, at once.
package step

import (
	"fmt"
	"slices"

	"mppd/internal/data/keys"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
)

// Location says where a step runs.
type Location uint8

// The locations.
const (
	Distributions Location = iota // once in each
	// Nodes is for replicated data. It runs on one node, whose rows all the others read.
	Nodes
	Control
)

func (l Location) String() string {
	return [...]string{"each distribution", "each node", "the control node"}[l]
}

// Step runs a fragment and moves its rows. If Root is a plan.Write, they move into the table.
type Step struct {
	Number   int // from 1, and greater than that of any step that it needs
	IsLast   bool
	Location Location
	Root     plan.Node
	Columns  []*expr.Column
	Move     Move
	Keys     []*expr.Column // of a shuffle or trim
	// Ranges, if set, makes a shuffle go by ranges of its key, in this order. They are cut from the sample of the step before.
	Ranges *keys.Order
	// Sampled, if set, is the column that the report must have a sample of.
	Sampled *expr.Column
	// KeyFilters are made from the moved rows, for later steps to use.
	KeyFilters []plan.KeyFilter

	// Outline describes the operators of Root, in the order of plan.All. That of a very large plan stops early.
	Outline []Operator
	// MoveText describes Move, with its keys.
	MoveText string

	Receives []*Receive // those in Root
	// Consults lists the earlier steps whose key filters or sample it uses.
	Consults []int
	// Needs lists those and the steps that it reads, once each. It can start when they have ended.
	Needs []int
	// IsNarrowed says that it leaves out rows which a later join would drop, so that a low count says nothing of its estimate.
	IsNarrowed bool
}

// Operator is what the activity views keep of one.
type Operator struct {
	Depth         int // below the root
	Text          string
	EstimatedRows float64
}

// Receive reads the rows that an earlier step moved.
type Receive struct {
	plan.Leaf
	From    int // the step
	Columns []*expr.Column
	// Positions has the place of each of Columns among those of the step, or -1 if no reader needs it.
	Positions []int
	// Shared says that every distribution reads the same rows.
	Shared bool
	// InTurn reads the rows of each distribution after those of the one before.
	InTurn bool
}

// Output implements plan.Node.
func (r *Receive) Output() expr.Set { return expr.SetOf(r.Columns...) }

// Position returns the place of a column among those that the sender moved.
func (r *Receive) Position(c *expr.Column) int { return r.Positions[slices.Index(r.Columns, c)] }

func (r *Receive) String() string { return fmt.Sprintf("Rows of step %d", r.From) }

// Plan is a whole statement.
type Plan struct {
	Steps      []*Step
	KeyFilters int // how many there are; they are numbered from 1
}

// Write returns what the plan changes, or nil.
func (p *Plan) Write() *plan.Write {
	write, _ := p.Steps[len(p.Steps)-1].Root.(*plan.Write)
	return write
}

// Returned lists the columns of any rows that the step gives to control.
func (s *Step) Returned() []*expr.Column {
	if write, ok := s.Root.(*plan.Write); ok {
		return write.Returned
	}
	return s.Columns
}

// IsCollected reports whether all the moved rows go to one partition, the first.
func (s *Step) IsCollected() bool {
	return s.Move == Broadcast || s.Move == Gather || s.Move == Keep && s.Location != Distributions
}

// Scans returns those in the step's fragment.
func (s *Step) Scans() (scans []*plan.Scan) {
	for node := range plan.All(s.Root) {
		if scan, ok := node.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
	}
	return scans
}
