package ast

// Statement is anything that a client can run.
type Statement interface {
	Node
	Hinted() *Hints
	isStatement()
}

// Start is embedded in each statement but Query, and gives its position and hints.
type Start struct {
	Pos
	Hints
}

func (Start) isStatement()  {}
func (*Query) isStatement() {}

// Insert is INSERT. Source is nil for DEFAULT VALUES.
type Insert struct {
	Start
	With    []CTE
	Table   Name
	Alias   Ident
	Columns []Ident
	Source  *Query
	// Overrides is OVERRIDING SYSTEM VALUE, which lets the statement give an identity its values.
	Overrides bool
	Conflict  *Conflict
	Returning Returning
}

// Conflict is ON CONFLICT. With neither Columns nor Constraint it is for every unique key, and with no Set it does nothing.
type Conflict struct {
	Pos
	Columns    []Ident
	Constraint Ident
	Set        []Assignment
	Where      Expr
}

// Returning is RETURNING or OUTPUT. With no Items, the statement has neither.
type Returning struct {
	Items []SelectItem
	// IsOutput says that the rows are named inserted and deleted, and not as the table is.
	IsOutput bool
}

// Change is UPDATE or, with no Set, DELETE.
type Change struct {
	Start
	With      []CTE
	Top       Limit
	Target    *Table
	Set       []Assignment
	From      Source
	Where     Expr
	Returning Returning
}

// Assignment is one item of SET.
type Assignment struct {
	Column Name
	Value  Expr
}

// Copy is COPY FROM STDIN, or COPY TO STDOUT of a table or query.
type Copy struct {
	Start
	In      bool
	Table   Name
	Columns []Ident
	Query   *Query
	Options []Option
	// Bulk marks INSERT BULK, in which a NULL stands for the default unless it has KeepsNulls.
	Bulk, KeepsNulls bool
}

// Option is a name, in lower case, with perhaps a value or a list of columns.
type Option struct {
	Pos
	Name     string
	Value    string
	HasValue bool
	Columns  []Ident
}

// Explain is EXPLAIN [ANALYZE].
type Explain struct {
	Start
	Analyze, Recommend, XML bool
	Statement               Statement
	Text                    string // of Statement
}
