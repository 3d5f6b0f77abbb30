package session

import (
	"strings"

	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/data/convert"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/bind"
	"mppd/internal/sql/bind/typing"
	"mppd/internal/sql/dialect"
)

// A host is a request as the interpreter sees it. It implements procedure.Host.
type host struct{ *request }

func (h host) interpret() (statement.Completion, error) {
	command := statement.Block
	switch h.statement.Statement.(type) {
	case *ast.Declare:
		command = "DECLARE"
	case *ast.SetVariables:
		command = "SET"
	case *ast.Exec, *ast.ExecText:
		command = statement.Exec
	}
	return statement.Done(command), h.procedural.Run(h.ctx, h, h.statement.Step)
}

// inner returns the request for a statement inside the client's, with the plan that it last had.
func (h host) inner(step *ast.Step) *request {
	inner := h.derive(h.plans.Nested(step))
	inner.nested = true
	if h.procedural.Level > 0 {
		inner.args = planner.Arguments{}
	}
	return inner
}

func (h host) Run(step *ast.Step) error {
	inner := h.inner(step)
	return h.perform(inner, inner.execute)
}

// perform runs a statement inside the client's, and tells the client of its end if the script is to go on.
func (h host) perform(r *request, do func() (statement.Completion, error)) error {
	done, err := h.atomically(r, do)
	if err == nil || h.procedural.Tries > 0 && h.ctx.Err() == nil {
		done.Nested, done.InProcedure, done.Failed = true, h.procedural.Level > 0, err != nil
		h.client.Complete(done)
	}
	return err
}

// atomically does what a request is for, so that an error which is caught undoes nothing that came before it.
func (h host) atomically(r *request, do func() (statement.Completion, error)) (done statement.Completion, err error) {
	switch r.statement.Statement.(type) {
	case *ast.Begin, *ast.Commit, *ast.Rollback: // a script's ROLLBACK must not undo what a driver sent before it
		if err := h.autocommit(); err != nil {
			return statement.None, err
		}
	default:
		if h.pipelined && h.depth == 0 && h.procedural.Tries > 0 {
			before := h.newSavepoint("")
			defer func() {
				if err != nil {
					h.undoSince(before)
				}
			}()
		}
	}
	if err := h.settle(); err != nil {
		return statement.None, err
	}
	done, err = do()
	if err != nil {
		return done, err
	}
	return done, h.settle()
}

func (h host) Query(q *ast.Query) (last []procedure.Datum, rows int64, err error) {
	defer sqlerr.Recover(&err)
	if err := h.settle(); err != nil {
		return nil, 0, err
	}
	r := h.inner(&ast.Step{Statement: q, Dialect: h.procedural.Dialect})
	r.refresh()
	p, err := r.Planner().Compile(q)
	if err != nil {
		return nil, 0, err
	}
	if p.ReadsTable {
		r.BeginImplicit()
	}
	return statement.LastRow(r, p)
}

// settle commits what has run, unless it is part of a transaction or a pipeline.
func (h host) settle() error {
	if h.pipelined {
		return nil
	}
	return h.autocommit()
}

// Abort implements procedure.Host. In a pipeline, atomically or runHandler has already undone the statement that failed.
func (h host) Abort(f *procedure.Failure) {
	if !h.pipelined || h.depth > 0 {
		h.Session.Abort(f)
	}
}

func (h host) FormatOnly() bool { return h.Settings().FormatOnly }

func (h host) Defer(f *procedure.Failure) {
	h.client.Complete(statement.Completion{Nested: true, InProcedure: h.procedural.Level > 0, Failed: true})
	h.deferError(f, h.client)
}

func (h host) Print(message string) {
	h.client.Notice(statement.Notice, sqlerr.New(sqlerr.Success, "%s", message))
}

func (h host) Type(name ast.TypeName) (types.Type, error) {
	return h.typeNamed(name, h.procedural.Dialect)
}

func (s *Session) typeNamed(name ast.TypeName, d dialect.Dialect) (types.Type, error) {
	s.refresh()
	return bind.Type(s.catalog(d), name)
}

func (h host) Convert(d procedure.Datum, to types.Type) (types.Value, error) {
	switch {
	case d.Null || d.Type == to:
		return d.Value, nil
	case !types.Assignable(d.Type, to):
		return types.Null, sqlerr.New(sqlerr.TypeMismatch, "%s is not converted to %s without a CAST", d.Type, to)
	}
	rules := typing.RulesOf(h.procedural.Dialect).For(d.Type, to)
	return convert.Cast{From: d.Type, To: to, Mode: convert.Explicit, Rules: rules, Order: h.Settings().DateOrder, Zone: h.Settings().Zone}.Value(d.Value)
}

func (h host) Parse(text string, d dialect.Dialect) ([]*ast.Step, error) {
	statements, err := h.plans.Parse(h.ctx, text, d.Only())
	if chosen, ok := openingDialect(statements); ok {
		if statements, err = h.plans.Parse(h.ctx, text, chosen.Only()); err == nil {
			statements = statements[1:]
		}
	}
	steps := make([]*ast.Step, len(statements))
	for i, parsed := range statements {
		steps[i] = parsed.Step
	}
	return steps, err
}

func (h host) Enter() (leave func()) {
	options, revert := h.settings.Options(), h.identity.confine()
	return func() {
		h.settings.RestoreOptions(options)
		revert()
	}
}

// openingDialect returns the one that the first of several statements sets. Dynamic SQL that starts so leaves the session's alone.
func openingDialect(statements []*planner.Statement) (d dialect.Dialect, ok bool) {
	if len(statements) < 2 {
		return d, false
	}
	set, ok := statements[0].Statement.(*ast.Set)
	if !ok || len(set.Names) != 1 || !strings.EqualFold(set.Names[0].Text, "dialect") {
		return d, false
	}
	return dialect.Lookup(set.Value)
}
