package statement

import (
	"mppd/internal/control/system"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/parser/token"
)

// Procedure is one of the server's own. It gets a value for each parameter, and checks its own permissions.
type Procedure struct {
	Access Access
	Params []ast.VariableDefinition
	Run    func(r Request, args []types.Value) error
	// Text, in place of all the above, is the CREATE PROCEDURE of one that is written in T-SQL.
	Text string
}

var procedures = map[string]*Procedure{}

// RegisterProcedure adds a system procedure, with parameters written as in CREATE PROCEDURE.
func RegisterProcedure(name, params string, a Access, run func(r Request, args []types.Value) error) {
	parsed, err := parser.Parameters(params)
	if err != nil {
		panic(err)
	}
	procedures[name] = &Procedure{Access: a, Params: parsed, Run: run}
	system.ListProcedure(name)
}

// RegisterWrittenProcedure adds a system procedure that is written in T-SQL. It runs as its caller.
func RegisterWrittenProcedure(name, text string) {
	procedures[name] = &Procedure{Text: text}
	system.ListProcedure(name)
}

// ProcedureNamed returns the system procedure with a folded name, or nil.
func ProcedureNamed(name string) *Procedure { return procedures[name] }

// ObjectName reads an argument that names an object.
func ObjectName(arg types.Value) (ast.Name, error) {
	if name := token.ObjectName(arg.Bytes); name != nil {
		return name, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameter, "%q is not the name of an object", arg.Bytes)
}
