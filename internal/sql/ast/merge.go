package ast

// Merge is MERGE.
type Merge struct {
	Start
	With      []CTE
	Target    *Table
	Source    Source
	On        Expr
	Clauses   []MergeClause
	Returning Returning
}

// Match says which rows a clause of MERGE is for.
type Match uint8

// The kinds of row.
const (
	Matched    Match = iota
	SourceOnly       // NOT MATCHED [BY TARGET]
	TargetOnly       // NOT MATCHED BY SOURCE
)

// MergeAction is what a clause of MERGE does to a row.
type MergeAction uint8

// The actions.
const (
	DoNothing MergeAction = iota
	DoInsert
	DoUpdate
	DoDelete
)

// MergeClause is one WHEN of MERGE.
type MergeClause struct {
	Pos
	Match     Match
	Condition Expr
	Action    MergeAction
	Set       []Assignment
	Columns   []Ident
	Values    []Expr // nil for DEFAULT VALUES
}
