package session

import (
	"cmp"
	"context"
	"errors"

	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/control/statement/permit"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dialect"
)

// register adds a kind of statement that changes the session itself, and so needs no permission.
func register[S ast.Statement](a statement.Access, run func(*request, S) (statement.Completion, error)) {
	statement.Register(statement.Handler[S]{Access: a, Authorize: permit.CheckedLater[S], Run: inSession(run)})
}

// registerDescribed is register for one that may have parameters or a result.
func registerDescribed[S ast.Statement](
	a statement.Access, run func(*request, S) (statement.Completion, error), describe func(*request, S) (planner.Description, error),
) {
	statement.Register(statement.Handler[S]{Access: a, Authorize: permit.CheckedLater[S], Run: inSession(run), Describe: inSession(describe)})
}

func inSession[S ast.Statement, T statement.Completion | planner.Description](f func(*request, S) (T, error)) func(statement.Request, S) (T, error) {
	return func(r statement.Request, s S) (T, error) { return f(requestOf(r), s) }
}

func requestOf(r statement.Request) *request {
	own, _ := r.(*request)
	return own
}

// executeTimed does what the client asked for, within statement_timeout. An error comes with its T-SQL number and its line.
func (r *request) executeTimed(ctx context.Context, do func() (statement.Completion, error)) (statement.Completion, error) {
	ctx, stop := r.running.start(ctx, r.Settings().StatementTimeout)
	defer stop()
	r.ctx = ctx
	r.procedural.Begin(r.statement.Step)
	done, err := do()
	if err == nil {
		return done, nil
	}
	failure := procedure.Classify(sqlerr.WithCause(ctx, err))
	if failure.Line == 0 {
		failure.Line, failure.Reach = r.statement.Line, failure.ReachIn(r.statement.Statement, r.XactAbort())
	}
	r.procedural.LastError = failure.Number
	return done, failure
}

func (r *request) execute() (statement.Completion, error) { return r.recorded(r.handle) }

// Execute implements statement.Request.
func (r *request) Execute(s ast.Statement) error {
	_, err := r.derive(&planner.Statement{Step: &ast.Step{Statement: s, Text: r.statement.Text, Dialect: r.statement.Dialect}}).execute()
	return err
}

// recorded runs a statement as a request that the activity views show, and KILL can cancel.
func (r *request) recorded(run func() (statement.Completion, error)) (statement.Completion, error) {
	r.ctx, r.record = r.entry.Begin(r.ctx, r.statement.Text, r.statement.Hinted().Label, r.statement.Dialect)
	done, err := run()
	err = sqlerr.WithCause(r.ctx, err)
	if r.statement.Dialect.Has(dialect.LimitsAreUnsupported) {
		err = sqlerr.LimitAsUnsupported(err)
	}
	if errors.Is(err, ErrPortalClosed) {
		err = nil
	}
	r.record.End(err, r.depth > 0, r.Settings().Application)
	return done, err
}

func (r *request) handle() (done statement.Completion, err error) {
	defer sqlerr.Recover(&err)
	node := r.statement.Statement
	if r.statement.IsScript() { // even in a failed transaction, so that it can look at XACT_STATE and roll back
		return host{r}.interpret()
	}
	h := statement.HandlerOf(node)
	if err := r.ready(h.Access); err != nil {
		return statement.None, err
	}
	switch _, isSet := node.(*ast.Set); {
	case isSet:
	case r.Settings().FormatOnly:
		return r.sendColumns(h)
	case r.Settings().AdvisesOnly:
		return r.showAdvisor(h)
	}
	if err := cmp.Or(r.ctx.Err(), statement.CheckWritable(r, h.Access), r.authorize(h)); err != nil {
		return statement.None, err
	}
	done, err = r.runHandler(h.Access, func() (statement.Completion, error) { return h.Run(r, node) })
	if r.conceals {
		err = sqlerr.WithoutValues(err)
	}
	if err == nil {
		r.procedural.Succeeded(done.Rows)
	}
	return done, err
}

// runHandler runs a statement that has passed its checks. If the transaction may outlive its error, it is undone by itself.
func (r *request) runHandler(a statement.Access, run func() (statement.Completion, error)) (_ statement.Completion, err error) {
	if a >= statement.WritesDatabase {
		r.BeginImplicit()
	}
	if a < statement.ReadsDatabase {
		return run()
	}
	var before *savepoint
	if !r.XactAbort() || r.failsAsPool() {
		before = new(r.newSavepoint(""))
	}
	defer func() {
		switch {
		case err == nil:
		case before == nil:
			r.halfDone = true
		default:
			r.undoSince(*before)
		}
	}()
	defer sqlerr.Recover(&err)
	return run()
}

// ready prepares the transaction for a statement. As in T-SQL, a script may still read in one that has failed.
func (r *request) ready(a statement.Access) error {
	if r.failed && a > statement.EndsTransaction && (!r.nested || a > statement.ReadsDatabase) {
		return errFailedTransaction()
	}
	if a >= statement.ReadsDatabase {
		if err := r.server.Store.CheckCurrent(r.ctx); err != nil {
			return err
		}
		r.refresh()
	}
	return nil
}

func errFailedTransaction() error {
	return sqlerr.New(sqlerr.FailedTransaction, "the transaction has failed, so statements are ignored until ROLLBACK")
}

// authorize checks that the user may run the statement.
func (r *request) authorize(h *statement.Handler[ast.Statement]) error {
	switch {
	case r.identity.isAdministrator():
		return nil
	case r.identity.actor.Principal == nobody && h.Access >= statement.ReadsDatabase:
		return sqlerr.New(sqlerr.InsufficientPrivilege, "the session's user or login has been dropped")
	}
	return h.Authorize(r, r.statement.Statement)
}
