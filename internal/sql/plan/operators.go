package plan

import (
	"slices"
	"strings"

	"mppd/internal/data/keys"
	"mppd/internal/sql/expr"
	"mppd/internal/sql/schema"
)

// Filter keeps the rows for which all of Predicates hold.
type Filter struct {
	Unary
	Predicates []*expr.Expr
}

// Where returns input under a Filter, if there are any predicates.
func Where(input Node, predicates ...*expr.Expr) Node {
	if len(predicates) == 0 {
		return input
	}
	return &Filter{Over(input), predicates}
}

// Exprs implements Node.
func (f *Filter) Exprs() []**expr.Expr { return places(f.Predicates) }

func (f *Filter) String() string { return clause("Filter ", f.Predicates) }

// Compute adds columns, each an expression over the input's.
type Compute struct {
	Unary
	Definitions []Definition
}

// Definition gives a column its value.
type Definition struct {
	Column *expr.Column
	Value  *expr.Expr
}

func (d Definition) String() string { return d.Column.Name + " = " + d.Value.String() }

// Define returns input under a Compute, if there are any definitions.
func Define(input Node, definitions ...Definition) Node {
	if len(definitions) == 0 {
		return input
	}
	return &Compute{Over(input), definitions}
}

// Materialize returns a column for each expression: its own if it is a column of input, or else a new one.
func Materialize(maker *expr.ColumnMaker, input Node, exprs ...*expr.Expr) (Node, []*expr.Column) {
	var definitions []Definition
	available, columns := input.Output(), make([]*expr.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = e.Column
		if e.Op != expr.OpColumn || !available.Has(e.Column) {
			columns[i] = maker.New(shortName(e), e.Type)
			definitions = append(definitions, Definition{columns[i], e})
		}
	}
	return Define(input, definitions...), columns
}

func shortName(e *expr.Expr) string {
	const readable = 4
	if e.Size() > readable {
		return "expr"
	}
	return e.String()
}

// Exprs implements Node.
func (c *Compute) Exprs() (out []**expr.Expr) {
	for i := range c.Definitions {
		out = append(out, &c.Definitions[i].Value)
	}
	return out
}

// Defined returns the columns that c adds.
func (c *Compute) Defined() expr.Set { return expr.SetOf(added(c)...) }

// Output implements Node.
func (c *Compute) Output() expr.Set { return outputOf(c) }

func (c *Compute) String() string { return "Compute " + expr.List(c.Definitions) }

// Aggregate gives a row for each group. With no GroupBy it gives exactly one.
type Aggregate struct {
	Unary
	GroupBy    []*expr.Column
	Aggregates []expr.Aggregate
	// Partial allows several rows for a group, which an Aggregate above merges.
	Partial bool
	// Identifier, if set, is a key that is expected to tell the groups apart by itself.
	Identifier *expr.Column
	// Spread, if set, is a key that is expected to deal the groups evenly over the distributions by itself.
	Spread *expr.Column
}

// Distinct returns one row for each value of some columns.
func Distinct(input Node, columns []*expr.Column) *Aggregate {
	return &Aggregate{Unary: Over(input), GroupBy: expr.SetOf(columns...)}
}

// Exprs implements Node.
func (a *Aggregate) Exprs() (out []**expr.Expr) {
	for i := range a.Aggregates {
		if a.Aggregates[i].Arg != nil {
			out = append(out, &a.Aggregates[i].Arg)
		}
	}
	return out
}

// Output implements Node.
func (a *Aggregate) Output() expr.Set {
	columns := slices.Clone(a.GroupBy)
	for _, aggregate := range a.Aggregates {
		columns = append(columns, aggregate.Result)
	}
	return expr.SetOf(columns...)
}

// Mergeable reports whether every aggregate's results for parts of a group can be merged.
func (a *Aggregate) Mergeable() bool {
	return !slices.ContainsFunc(a.Aggregates, func(x expr.Aggregate) bool { return x.Distinct || x.Function.Merge == nil })
}

// Splittable reports whether every aggregate can be computed in parts.
func (a *Aggregate) Splittable() bool {
	return !slices.ContainsFunc(a.Aggregates, func(x expr.Aggregate) bool {
		parts, _ := x.Function.Halves()
		return x.Distinct || parts == nil
	})
}

// SplitAggregates returns aggregates over parts of groups, and those that merge them into the results of whole.
func SplitAggregates(maker *expr.ColumnMaker, whole []expr.Aggregate) (parts, merges []expr.Aggregate) {
	for _, a := range whole {
		first, second := a.Function.Halves()
		state := maker.Like(a.Result)[0]
		if first != a.Function {
			state.Type = first.Result(nil)
		}
		parts = append(parts, expr.Aggregate{Function: first, Arg: a.Arg, Result: state})
		merges = append(merges, expr.Aggregate{Function: second, Arg: state.Ref(), Result: a.Result})
	}
	return parts, merges
}

func (a *Aggregate) String() string {
	text := "Aggregate"
	if a.Partial {
		text = "Partial aggregate"
	}
	return text + listed(" ", a.Aggregates) + listed(" by ", a.GroupBy)
}

func listed[T interface{ String() string }](lead string, items []T) string {
	if len(items) == 0 {
		return ""
	}
	return lead + expr.List(items)
}

// SortKey is a column to order by.
type SortKey struct {
	Column *expr.Column
	keys.Order
}

func (k SortKey) String() string {
	if k.Descending {
		return k.Column.Name + " DESC"
	}
	return k.Column.Name
}

// Sort orders its input by Keys, if there are any, and keeps some of it.
type Sort struct {
	Unary
	Keys              []SortKey
	Count, Skip       *expr.Expr // bigints, or nil; once optimized, they use no column
	Percent, WithTies bool       // with Percent, Count is a float
	// Per applies Count and Skip to each value of these columns by itself.
	Per []*expr.Column
	// Partial allows more rows, in any order: a Sort above finishes the job.
	Partial bool
	// Bound, if not zero, numbers a key filter: the values of the first key that can still make the top.
	Bound int
}

// Limits reports whether s may drop rows.
func (s *Sort) Limits() bool { return s.Count != nil || s.Skip != nil }

// Exprs implements Node.
func (s *Sort) Exprs() []**expr.Expr {
	return slices.DeleteFunc([]**expr.Expr{&s.Count, &s.Skip}, func(e **expr.Expr) bool { return *e == nil })
}

func (s *Sort) String() string {
	text := "Sort"
	if s.Count != nil {
		text = "Top " + s.Count.String()
	}
	if s.Percent {
		text += " percent"
	}
	if s.WithTies {
		text += " with ties"
	}
	if s.Skip != nil {
		text += " after " + s.Skip.String()
	}
	return text + listed(" per ", s.Per) + listed(" by ", s.Keys)
}

// Union gives the rows of all its branches.
type Union struct {
	Estimate
	Columns  []*expr.Column
	Branches []Branch
}

// Branch is an input of a Union, with its column for each of the Union's.
type Branch struct {
	Input   Node
	Columns []*expr.Column
}

// BranchColumns returns a branch's column for each of some of the Union's.
func (u *Union) BranchColumns(branch int, columns []*expr.Column) []*expr.Column {
	own := make([]*expr.Column, len(columns))
	for i, c := range columns {
		own[i] = u.Branches[branch].Columns[slices.Index(u.Columns, c)]
	}
	return own
}

// Inputs implements Node.
func (u *Union) Inputs() (out []*Node) {
	for i := range u.Branches {
		out = append(out, &u.Branches[i].Input)
	}
	return out
}

// Exprs implements Node.
func (*Union) Exprs() []**expr.Expr { return nil }

// Output implements Node.
func (u *Union) Output() expr.Set { return expr.SetOf(u.Columns...) }

func (*Union) String() string { return "Union all" }

// RowIDsOfSegment is how many row IDs each segment has. They start at a multiple of it.
const RowIDsOfSegment = 1 << 16

// Constraint is a CHECK constraint, with the column that says whether a row breaks it.
type Constraint struct {
	Name     string
	IsBroken *expr.Column
}

// Write changes a table. For each row of its input it deletes the row RowID,
// if set, and inserts Values, if set. Where several input rows have the same
// RowID, one counts.
type Write struct {
	Unary
	Table  *schema.Table
	RowID  *expr.Column
	Values []*expr.Column // one for each column of the table, and of its type

	// Merges allows a NULL RowID, for a row that is only inserted. DeleteOnly,
	// if set, marks those that are not inserted. With Once, a repeated RowID is an error.
	Merges, Once bool
	DeleteOnly   *expr.Column

	// Assigned, if it only updates rows, has in order the positions of the columns that may change.
	Assigned []int
	// Patches says that Values has only those columns, and that the rows of each segment come together and in order.
	Patches bool

	// Checks must hold for each row that is inserted. With no RowID and no Values, the Write only tests them.
	Checks []Constraint
	// Returned goes to the client, for each row that counts.
	Returned []*expr.Column
}

// Output implements Node.
func (w *Write) Output() expr.Set { return expr.SetOf(w.Returned...) }

func (w *Write) String() string {
	verb := "Update "
	if w.Merges {
		verb = "Merge into "
	} else if w.RowID == nil {
		verb = "Insert into "
	} else if w.Values == nil {
		verb = "Delete from "
	}
	if w.Patches {
		var names []string
		for _, position := range w.Assigned {
			names = append(names, w.Table.Columns[position].Name)
		}
		return verb + w.Table.QualifiedName() + " (" + strings.Join(names, ", ") + ")"
	}
	return verb + w.Table.QualifiedName()
}
