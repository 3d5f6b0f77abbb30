package procedure

import (
	"strings"

	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
)

// The sp_prepare family gives a statement a handle, by which drivers then run it many times.

// BuiltIn names the system procedures that the interpreter runs itself.
var BuiltIn = []string{"sp_executesql", "sp_prepare", "sp_prepexec", "sp_execute", "sp_unprepare"}

const maxHandles = 10_000

// handles is the prepared statements of a session.
type handles struct {
	statements map[int64]*Procedure
	last       int64
}

// handleProcedure returns the member of the family with a name, or nil.
func (in *interpreter) handleProcedure(name string) func(ast.Name, []Argument) (Result, error) {
	switch {
	case name == "sp_prepare":
		return in.prepare
	case name == "sp_prepexec":
		return in.prepareAndExecute
	case name == "sp_execute":
		return in.execute
	case name == "sp_unprepare":
		return in.unprepare
	case strings.HasPrefix(name, "sp_cursor"), name == "sp_prepexecrpc":
		return func(name ast.Name, _ []Argument) (Result, error) {
			return Result{}, sqlerr.Unsupported("%s", name).At(name.Offset()).Hint("Ask the driver for a forward-only, read-only result.")
		}
	}
	return nil
}

// prepare takes a handle to fill in, the parameters, the statement, and options that may ask for the columns of its result.
func (in *interpreter) prepare(name ast.Name, args []Argument) (Result, error) {
	const wantsColumns = 1
	p, err := in.toPrepare(name, args)
	if err != nil {
		return Result{}, err
	}
	if len(args) > 3 && args[3].Int()&wantsColumns != 0 {
		w := in.newWalker(in.host)
		// As in SQL Server, a statement that does not bind fails only when it is run.
		if w.inside(p); w.err == nil && w.fields != nil {
			err = in.host.SendColumns(w.fields)
		}
	}
	if err != nil {
		return Result{}, err
	}
	return in.keep(p, args[0], Result{}), nil
}

// prepareAndExecute takes the statement's arguments in place of the options. A handle that it is given is given up.
func (in *interpreter) prepareAndExecute(name ast.Name, args []Argument) (Result, error) {
	p, err := in.toPrepare(name, args)
	if err != nil {
		return Result{}, err
	}
	result, err := in.call(p, name, args[3:])
	if err != nil {
		return Result{}, err
	}
	if !args[0].Null {
		delete(in.handles.statements, args[0].Int())
	}
	return in.keep(p, args[0], result), nil
}

func (in *interpreter) toPrepare(name ast.Name, args []Argument) (*Procedure, error) {
	isText := func(arg Argument) bool { return arg.Null || arg.Type.IsText() }
	if len(args) < 3 || !isText(args[1]) || !isText(args[2]) {
		return nil, Numbered(214, sqlerr.New(sqlerr.InvalidParameter, "%s takes a handle, then parameters and a statement as text", name))
	}
	if in.handles == nil {
		in.handles = &handles{statements: map[int64]*Procedure{}}
	}
	if len(in.handles.statements) >= maxHandles {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "a session has at most %d prepared statements", maxHandles)
	}
	return in.dynamic(args[2].Bytes, args[1].Bytes)
}

// keep gives a statement a handle, and adds that to the outputs of a result.
func (in *interpreter) keep(p *Procedure, handle Argument, result Result) Result {
	if handle.IsOutput {
		in.handles.last++
		in.handles.statements[in.handles.last] = p
		handle.Datum = Datum{types.Int, types.IntValue(in.handles.last)}
		result.Outputs = append([]Argument{handle}, result.Outputs...)
	}
	return result
}

func (in *interpreter) prepared(name ast.Name, args []Argument) (*Procedure, error) {
	if len(args) == 0 || !args[0].Type.IsInteger() || args[0].IsOutput {
		return nil, Numbered(214, sqlerr.New(sqlerr.InvalidParameter, "%s takes a handle first", name))
	}
	if in.handles == nil || in.handles.statements[args[0].Int()] == nil {
		return nil, Numbered(8179, sqlerr.New(sqlerr.UndefinedStatement, "there is no prepared statement with handle %d", args[0].Int()))
	}
	return in.handles.statements[args[0].Int()], nil
}

func (in *interpreter) execute(name ast.Name, args []Argument) (Result, error) {
	p, err := in.prepared(name, args)
	if err != nil {
		return Result{}, err
	}
	return in.call(p, name, args[1:])
}

func (in *interpreter) unprepare(name ast.Name, args []Argument) (Result, error) {
	_, err := in.prepared(name, args)
	if err == nil {
		delete(in.handles.statements, args[0].Int())
	}
	return Result{}, err
}
