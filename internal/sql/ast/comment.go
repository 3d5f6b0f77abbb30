package ast

// Comment is COMMENT ON. An empty Text removes the comment.
type Comment struct {
	Start
	Kind ObjectKind
	Name Name
	// Table is that of a constraint.
	Table Name
	Text  string
}

// The parts of a table that can have a comment.
const (
	ColumnObject     ObjectKind = "COLUMN"
	IndexObject      ObjectKind = "INDEX"
	ConstraintObject ObjectKind = "CONSTRAINT"
)
