package plan

import (
	"fmt"
	"slices"
	"strings"

	"mppd/internal/data/keys"
	"mppd/internal/data/types"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/function"
	"mppd/internal/sql/schema"
)

// Scan reads the rows of a table for which all of Filters hold.
type Scan struct {
	Leaf
	Table *schema.Table
	// Files, if set, has the rows. Table then only describes their columns, and has no segments.
	Files   *Files
	Columns []*expr.Column // one for each column of the table
	RowID   *expr.Column   // if set, identifies the row to a Write
	Filters []*expr.Expr
	Access  Access
	// HidesRows says that a row filter applies. EXPLAIN shows estimates, so they must not come from the table's values.
	HidesRows bool
	// BestFirst, if set, asks for the segments that lead in this order first, so that a top-N soon has a good bound.
	BestFirst *SortKey
}

// Exprs implements Node.
func (s *Scan) Exprs() []**expr.Expr { return places(s.Filters) }

// Output implements Node.
func (s *Scan) Output() expr.Set {
	if s.RowID != nil {
		return expr.Set(s.Columns).With(s.RowID)
	}
	return s.Columns
}

// HashKeys returns the columns that the table is distributed on, if any.
func (s *Scan) HashKeys() (keys []*expr.Column) {
	for _, id := range s.Table.Distribution.Keys {
		keys = append(keys, s.Columns[s.Table.Position(id)])
	}
	return keys
}

func (s *Scan) String() string {
	if s.Files != nil {
		return "Read " + s.Files.String() + clause(" where ", s.Filters)
	}
	return "Scan " + s.Table.QualifiedName() + clause(" where ", s.Filters)
}

func clause(lead string, predicates []*expr.Expr) string {
	if len(predicates) == 0 {
		return ""
	}
	return lead + expr.And(predicates...).String()
}

// Values is rows of expressions that use no column.
type Values struct {
	Leaf
	Columns []*expr.Column
	Tuples  [][]*expr.Expr
}

// OneRow returns a row of no columns.
func OneRow() *Values { return &Values{Tuples: [][]*expr.Expr{nil}} }

// Exprs implements Node. It leaves out constants, which may be very many and which no rewrite changes.
func (v *Values) Exprs() (out []**expr.Expr) {
	for _, tuple := range v.Tuples {
		for i, e := range tuple {
			if e.Op != expr.OpConst {
				out = append(out, &tuple[i])
			}
		}
	}
	return out
}

// Output implements Node.
func (v *Values) Output() expr.Set { return expr.SetOf(v.Columns...) }

func (v *Values) String() string { return fmt.Sprintf("Values (%d)", len(v.Tuples)) }

// Stream reads rows that are not in a stored table. Whoever runs the plan opens its Source.
type Stream struct {
	Leaf
	Source  Source
	Columns []*expr.Column
	// Hints are predicates that some node above applies. The source may leave out rows that fail them.
	Hints []*expr.Expr
}

// Output implements Node.
func (s *Stream) Output() expr.Set { return expr.SetOf(s.Columns...) }

func (s *Stream) String() string { return "Read " + s.Source.String() }

// Source is plain data that says where the rows of a Stream come from.
type Source interface{ String() string }

// CopyInput is the rows that the client sends for COPY.
type CopyInput struct{}

func (CopyInput) String() string { return "from the client" }

// SystemView is the rows that the server makes up for a system table.
type SystemView struct {
	*schema.Table
	// Wanted has, when the view is opened, the values that its Hints leave to some columns.
	Wanted []WantedValues
}

// WantedValues is a set of values of the column at a position.
type WantedValues struct {
	Column int
	Set    []keys.Interval
}

// Filter returns a test of whether a row with a value in one of the named columns may be wanted, or nil if all are.
func (v SystemView) Filter(columns ...string) func(types.Value) bool {
	for _, w := range v.Wanted {
		if column := v.Columns[w.Column]; slices.Contains(columns, strings.ToLower(column.Name)) {
			return func(value types.Value) bool { return keys.Contains(w.Set, keys.CellOf(value), column.Type) }
		}
	}
	return nil
}

func (v SystemView) String() string { return v.QualifiedName() }

// CTE is a plan that is computed once, and read by any number of CTEScans.
type CTE struct {
	Name    string
	Root    Node
	Columns []*expr.Column
	Needed  expr.Set // those of Columns that some reader uses; set by pruning
}

// CTEScan reads a CTE.
type CTEScan struct {
	Leaf
	Source  *CTE
	Columns []*expr.Column // one for each column of the source
}

// Output implements Node.
func (s *CTEScan) Output() expr.Set { return expr.SetOf(s.Columns...) }

func (s *CTEScan) String() string { return "Shared " + s.Source.Name }

// TableFunction joins each row of its input with the rows that a table function gives for it.
type TableFunction struct {
	Unary
	Function *function.Table
	Args     []*expr.Expr
	Columns  []*expr.Column
}

// Exprs implements Node.
func (e *TableFunction) Exprs() []**expr.Expr { return places(e.Args) }

// Output implements Node.
func (e *TableFunction) Output() expr.Set { return outputOf(e) }

func (e *TableFunction) String() string {
	return fmt.Sprintf("Expand %s(%s)", e.Function.Name, expr.List(e.Args))
}
