package ast

import "mppd/internal/sql/dialect"

// Step is a statement in its place in a script or routine.
type Step struct {
	Statement
	Text string
	Line int // from 1, in its batch
	// Declared is the variables of all the DECLAREs in an outermost step. As
	// in T-SQL they exist from its start, whether or not it reaches them.
	Declared []VariableDefinition
	Params   int // the highest $n up to its end
	Dialect  dialect.Dialect
	// OpensBatch marks the first step of a text, and the first after each GO.
	OpensBatch bool
}

// Variable is @name.
type Variable struct{ Ident }

func (*Variable) isExpr() {}

// VariableDefinition declares a variable or a parameter.
type VariableDefinition struct {
	Name    Ident
	Type    TypeName
	Default *Query
	Output  bool
}

// Argument is one of EXEC's. Its value is a column of Exec.Values.
type Argument struct {
	Pos
	Name      string // of the parameter, unless it goes by position
	IsDefault bool
	Output    *Variable
}

// Procedural is a statement that the interpreter runs. Each of its
// expressions is held as a query of one row, so that the engine computes it.
type Procedural interface {
	Statement
	isProcedural()
}

// Flow is embedded in each Procedural statement.
type Flow struct{ Start }

func (Flow) isProcedural() {}

type (
	// Block is BEGIN ... END.
	Block struct {
		Flow
		Steps []*Step
		// IsBatch marks the block that is put around a batch, for RETURN to leave.
		IsBatch bool
	}
	// Declare is DECLARE of variables. It has only to give them their first values.
	Declare struct {
		Flow
		Values []*SetVariables
	}
	// SetVariables is SET @v or SELECT @v =. Each target takes a column of the last row.
	SetVariables struct {
		Flow
		Targets []*Variable
		Query   *Query
		// ReadsTargets says that the query's select list uses a variable that it sets.
		ReadsTargets bool
	}
	// If is IF. Else may be nil.
	If struct {
		Flow
		Condition  *Query
		Then, Else *Step
	}
	// While is WHILE.
	While struct {
		Flow
		Condition *Query
		Body      *Step
	}
	// Break is BREAK or CONTINUE.
	Break struct {
		Flow
		Continue bool
	}
	// Return is RETURN. Value may be nil.
	Return struct {
		Flow
		Value *Query
	}
	// Try is TRY ... CATCH.
	Try struct {
		Flow
		Steps, Catch []*Step
	}
	// Throw is THROW number, message, state. Without Values it raises the caught error again.
	Throw struct {
		Flow
		Values *Query
	}
	// RaiseError is RAISERROR (format, severity, state, ...).
	RaiseError struct {
		Flow
		Values *Query
	}
	// Print is PRINT.
	Print struct {
		Flow
		Value *Query
	}
	// WaitFor is WAITFOR DELAY or, with Until, WAITFOR TIME.
	WaitFor struct {
		Flow
		Value *Query
		Until bool
	}
	// Exec calls a procedure, by Name or by the variable NamedBy.
	Exec struct {
		Flow
		Name            Name
		NamedBy, Status *Variable
		Args            []Argument
		Values          *Query
	}
	// ExecText is EXEC (text).
	ExecText struct {
		Flow
		Text *Query
	}
)

// The kinds of routine.
const (
	ProcedureObject ObjectKind = "PROCEDURE"
	FunctionObject  ObjectKind = "FUNCTION"
)

// CreateRoutine is CREATE [OR ALTER] or ALTER of a procedure or function.
type CreateRoutine struct {
	Start
	Kind               ObjectKind
	Name               Name
	Params             []VariableDefinition
	Replace, MustExist bool
	Text               string // the source of the whole statement

	Steps []*Step // of a procedure or scalar function
	// Returns is the type of a scalar function, and Query the body of a table function.
	Returns         TypeName
	Query           *Query
	NullOnNullInput bool
	// Loops and Reads say that the body has a WHILE, and a FROM.
	Loops, Reads bool
}

// OneRow returns the query that computes some expressions.
func OneRow(pos Pos, values ...Expr) *Query {
	body := &Select{Pos: pos}
	for _, value := range values {
		body.Items = append(body.Items, SelectItem{Expr: value})
	}
	return &Query{Pos: pos, Body: body}
}

// Scalars returns the expressions of a query such as OneRow makes, or nil for any other.
func (q *Query) Scalars() (values []Expr) {
	s, ok := q.Body.(*Select)
	if !ok || q.With != nil || q.Limit.Count != nil || s.Top.Count != nil || s.From != nil || s.Where != nil || s.Having != nil {
		return nil
	}
	for _, item := range s.Items {
		values = append(values, item.Expr)
	}
	return values
}
