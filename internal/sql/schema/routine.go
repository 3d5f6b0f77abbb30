package schema

import (
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
)

// RoutineKind is SQL Server's code for a kind of routine.
type RoutineKind string

// The kinds of routine.
const (
	Procedure      RoutineKind = "P"
	ScalarFunction RoutineKind = "FN"
	TableFunction  RoutineKind = "IF"
)

// Routine is a procedure or function. Like a view it is kept as text, here the whole statement that made it.
type Routine struct {
	Object
	Kind    RoutineKind
	Text    string
	Dialect dialect.Dialect `json:",omitempty"`
	Params  []Parameter     `json:",omitempty"`
	Returns types.Type      `json:",omitzero"`
}

// Parameter is one of a routine's.
type Parameter struct {
	Name   string
	Type   types.Type
	Output bool `json:",omitempty"`
}
