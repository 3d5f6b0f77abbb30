package advisor

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/zeebo/xxh3"

	"mppd/internal/data/collate"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// The workload keeps so many statements, each of at most so many operators.
const (
	rememberedStatements = 1000
	largestPlan          = 1000
)

// A Statement is an optimized plan, before any move is put in it. It stands for all that have its shape.
type Statement struct {
	query *plan.Query
	shape shape
	runs  atomic.Int64
}

// A shape is the same for statements that differ only in their constants, and handle about as many rows.
type shape struct {
	database schema.ID
	hash     uint64
}

// NewStatement copies an optimized plan, to be advised on by itself.
func NewStatement(q *plan.Query) *Statement {
	s := &Statement{query: plan.Copy(q)}
	s.runs.Store(1)
	// The estimates have been made, and constants may be large or private.
	for _, node := range plan.PostOrder(s.query.Root) {
		switch n := node.(type) {
		case *plan.Scan:
			n.Filters = nil
			if n.Files != nil { // whose locations have their credentials
				n.Files = &plan.Files{}
			}
		case *plan.Values:
			n.Tuples = nil
		case *plan.Stream:
			n.Hints = nil
		}
	}
	return s
}

// Workload is the statements that have lately run. Its zero value is ready, and any goroutine may use it.
type Workload struct {
	// Version is the server's. A saved workload is of no use to another.
	Version string

	mu         sync.Mutex
	statements *simplelru.LRU[shape, *Statement]
	counted    uint64 // runs
}

// latest returns the statements, whose lock is held.
func (w *Workload) latest() *simplelru.LRU[shape, *Statement] {
	if w.statements == nil {
		w.statements, _ = simplelru.NewLRU[shape, *Statement](rememberedStatements, nil) // the size is valid
	}
	return w.statements
}

// Recognize returns the Statement to Count for each run of an optimized plan, or nil if no distribution could spare it a move.
func (w *Workload) Recognize(database schema.ID, q *plan.Query) *Statement {
	hash, matters := shapeOf(q)
	if !matters {
		return nil
	}
	key := shape{database, hash}
	w.mu.Lock()
	defer w.mu.Unlock()
	s, known := w.latest().Get(key)
	if !known {
		s = NewStatement(q)
		s.shape = key
		s.runs.Store(0)
		w.statements.Add(key, s)
	}
	return s
}

// Count notes a run of a statement that was recognized, which may be nil.
func (w *Workload) Count(s *Statement) {
	if s == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	current, known := w.statements.Get(s.shape)
	if !known { // a session has kept its plan for longer than the workload did
		current = s
		w.statements.Add(s.shape, s)
	}
	current.runs.Add(1)
	w.counted++
}

// Statements lists those that have run in a database.
func (w *Workload) Statements(database schema.ID) []*Statement {
	return slices.DeleteFunc(w.all(), func(s *Statement) bool { return s.shape.database != database })
}

// all lists those that have run, the latest last.
func (w *Workload) all() []*Statement {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(w.latest().Values(), func(s *Statement) bool { return s.runs.Load() == 0 })
}

func shapeOf(q *plan.Query) (hash uint64, matters bool) {
	nodes := plan.PostOrder(q.Root)
	if len(nodes) > largestPlan || !slices.ContainsFunc(nodes, needsTogether) {
		return 0, false
	}
	var text []byte
	for _, node := range nodes {
		text = append(text, byte(len(node.Inputs())), byte(bits.Len64(uint64(min(node.Estimated().Rows, 1e18)))))
		switch n := node.(type) {
		case *plan.Scan:
			text, matters = append(text, nameOf(n.Table)...), true
		case *plan.Write:
			text = append(text, nameOf(n.Table)...)
		}
		for _, c := range keyColumns(node) {
			text = binary.AppendUvarint(append(text, c.Name...), uint64(c.ID))
		}
	}
	return xxh3.Hash(text), matters
}

// needsTogether is false for every operator of a plain copy, so that the advisor's own scripts do not sway it.
func needsTogether(node plan.Node) bool {
	_, joins := node.(*plan.Join)
	return joins || len(keyColumns(node)) > 0
}

// keyColumns lists the columns by which an operator needs its rows brought together.
func keyColumns(node plan.Node) []*expr.Column {
	switch n := node.(type) {
	case *plan.Join:
		return expr.Uses(n.On...)
	case *plan.Aggregate:
		return n.GroupBy
	case *plan.Window:
		return n.Partition
	case *plan.Sort:
		return n.Per
	}
	return nil
}

// nameOf identifies a table by name, so that the workload carries over to a copy that takes its place.
func nameOf(table *schema.Table) string { return collate.FoldName(table.Schema + "\x00" + table.Name) }
