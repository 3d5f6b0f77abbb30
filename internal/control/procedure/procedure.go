// Package procedure interprets procedural T-SQL: variables, control of flow, errors and stored procedures.
//
// The interpreter computes nothing itself. It hands each ordinary statement,
// and each expression as a query of one row, to its Host, which is the session.
// Functions never come here: the binder makes them part of the plan.
package procedure

import (
	"context"
	"time"

	"mppd/internal/data/calendar"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
)

// Host is the session, for the length of one of its client's statements.
type Host interface {
	// Run runs an ordinary statement and, outside a transaction, commits it.
	Run(step *ast.Step) error
	// Query returns the last row of a query, and how many it has.
	Query(q *ast.Query) (last []Datum, rows int64, err error)
	// Abort undoes what failed, before the script goes on.
	Abort(f *Failure)
	XactAbort() bool
	// Defer takes an error that the script goes on from, and that the client must still be told of.
	Defer(f *Failure)
	// FormatOnly says that statements give only the columns of their results. Every branch is then taken, once.
	FormatOnly() bool
	// Describe returns the columns of a query, and SendColumns gives the client a result with no rows.
	Describe(query *ast.Step) ([]plan.Field, error)
	SendColumns(fields []plan.Field) error
	Print(message string)
	Type(name ast.TypeName) (types.Type, error)
	Convert(d Datum, to types.Type) (types.Value, error)
	Parse(text string, d dialect.Dialect) ([]*ast.Step, error)
	Find(name ast.Name) (*Procedure, error)
	// Enter is called as a procedure or dynamic SQL starts, and what it returns as that ends.
	Enter() (leave func())
}

// State is what the interpreter keeps for a session. A copy of it does not change.
type State struct {
	Frame
	RowCount int64
	// LastError is the number of the last statement's error, or zero.
	LastError int
	// Caught is the error of the CATCH block that is running, or nil.
	Caught *Failure
	// Tries counts the TRY blocks that are running.
	Tries int
	// ReturnStatus is that of the last procedure to end.
	ReturnStatus int64
	handles      *handles
}

// Frame is the part of the state that each procedure has for itself.
type Frame struct {
	Variables Variables
	Routine   *schema.Routine // nil in a batch or dynamic SQL
	Dialect   dialect.Dialect
	Level     int
	status    int64 // what RETURN gave
}

// exit is how a statement ends, if not by going on to the next.
type exit uint8

const (
	onward exit = iota
	breaks
	continues
	returns
)

type interpreter struct {
	*State
	ctx  context.Context
	host Host
}

// Run runs a step of a client's script.
func (s *State) Run(ctx context.Context, host Host, step *ast.Step) error {
	_, err := (&interpreter{s, ctx, host}).step(step)
	return err
}

func (in *interpreter) steps(steps []*ast.Step) (exit, error) {
	for _, step := range steps {
		if how, err := in.step(step); how != onward || err != nil {
			return how, err
		}
	}
	return onward, nil
}

func (in *interpreter) step(step *ast.Step) (how exit, err error) {
	if err = in.ctx.Err(); err == nil {
		err = in.declare(step.Declared)
	}
	if err == nil {
		how, err = in.statement(step)
	}
	if err == nil {
		return how, nil
	}
	f := in.failure(err, step)
	if f.Reach != EndsStatement || in.Tries > 0 {
		return onward, f
	}
	if in.Level > 0 {
		f.Cause = f.Cause.Unplaced() // it points into the procedure's text
	}
	in.host.Abort(f)
	in.host.Defer(f)
	in.RowCount = 0
	return onward, nil
}

func (in *interpreter) statement(step *ast.Step) (exit, error) {
	if in.host.FormatOnly() {
		if steps, isReplaced := formatOnlySteps(step); isReplaced {
			return in.steps(steps)
		}
	}
	switch s := step.Statement.(type) {
	case *ast.Block:
		how, err := in.steps(s.Steps)
		if s.IsBatch {
			how = onward
		}
		return how, err
	case *ast.If:
		return in.branch(s)
	case *ast.While:
		return in.loop(s)
	case *ast.Break:
		if s.Continue {
			return continues, nil
		}
		return breaks, nil
	case *ast.Return:
		return returns, in.setStatus(s)
	case *ast.Try:
		return in.try(s)
	case *ast.Declare:
		for _, value := range s.Values {
			if err := in.assign(value); err != nil {
				return onward, err
			}
		}
		return onward, nil
	case *ast.SetVariables:
		return onward, in.assign(s)
	case *ast.Throw:
		return onward, in.throw(s)
	case *ast.RaiseError:
		return onward, in.raise(s)
	case *ast.Print:
		return onward, in.print(s)
	case *ast.WaitFor:
		return onward, in.wait(s)
	case *ast.Exec:
		return onward, in.exec(s)
	case *ast.ExecText:
		return onward, in.execText(s)
	}
	return onward, in.host.Run(step)
}

// Begin prepares for a step of a client's text.
func (s *State) Begin(step *ast.Step) {
	s.Dialect = step.Dialect
	if step.OpensBatch && step.Dialect.Has(dialect.VariablesEndWithBatch) {
		s.Variables = nil
	}
}

// Succeeded notes the end of a statement that touched so many rows.
func (s *State) Succeeded(rows int64) { s.RowCount, s.LastError = rows, 0 }

// values computes the expressions of a statement, and converts the first of them to some types.
func (in *interpreter) values(q *ast.Query, to ...types.Type) ([]Datum, error) {
	row, _, err := in.host.Query(q)
	for i := 0; i < len(to) && err == nil; i++ {
		row[i].Value, err = in.host.Convert(row[i], to[i])
	}
	return row, err
}

func (in *interpreter) holds(condition *ast.Query) (bool, error) {
	row, err := in.values(condition)
	if err != nil {
		return false, err
	}
	in.Succeeded(0)
	if row[0].Type != types.Bit && !row[0].Null {
		return false, sqlerr.New(sqlerr.TypeMismatch, "a condition must be boolean, not %s", row[0].Type).At(condition.Offset())
	}
	return !row[0].Null && row[0].Int() == 1, nil
}

func (in *interpreter) branch(s *ast.If) (exit, error) {
	switch holds, err := in.holds(s.Condition); {
	case holds:
		return in.step(s.Then)
	case err != nil || s.Else == nil:
		return onward, err
	}
	return in.step(s.Else)
}

func (in *interpreter) loop(s *ast.While) (exit, error) {
	for {
		if holds, err := in.holds(s.Condition); !holds {
			return onward, err
		}
		switch how, err := in.step(s.Body); {
		case how == returns:
			return returns, nil
		case how == breaks || err != nil:
			return onward, err
		}
	}
}

func (in *interpreter) setStatus(s *ast.Return) error {
	if s.Value == nil {
		return nil
	}
	row, err := in.values(s.Value, types.Int)
	if err == nil && !row[0].Null {
		in.status = row[0].Int()
	}
	return err
}

func (in *interpreter) assign(s *ast.SetVariables) error {
	for _, target := range s.Targets {
		if _, err := in.Variables.Type(target.Text); err != nil {
			return sqlerr.From(err).At(target.Offset())
		}
	}
	row, rows, err := in.host.Query(s.Query)
	if err != nil {
		return err
	}
	if rows > 1 && s.ReadsTargets {
		return bind.RowByRow(s)
	}
	for i, value := range row {
		if err := in.set(s.Targets[i], value); err != nil {
			return err
		}
	}
	in.Succeeded(rows)
	return nil
}

func (in *interpreter) print(s *ast.Print) error {
	row, err := in.values(s.Value, types.Text)
	if err == nil {
		in.host.Print(row[0].Bytes)
		in.Succeeded(0)
	}
	return err
}

func (in *interpreter) wait(s *ast.WaitFor) error {
	row, err := in.values(s.Value, types.Time)
	if err != nil || row[0].Null {
		return err
	}
	const tick = time.Second / time.Duration(calendar.Second)
	length := time.Duration(row[0].Int()) * tick
	now, day := time.Now(), 24*time.Hour
	if s.Until {
		length = (length - now.Sub(now.Truncate(day)) + day) % day
	}
	select {
	case <-time.After(length):
		in.Succeeded(0)
		return nil
	case <-in.ctx.Done():
		return in.ctx.Err()
	}
}
