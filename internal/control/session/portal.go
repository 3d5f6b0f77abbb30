package session

import (
	"context"
	"errors"

	"mppd/internal/control/planner"
	"mppd/internal/control/statement"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/dml"
)

// Portal is the session's side of a statement that the client has bound, and may read a few rows at a time.
// Like a cursor, it ends with its transaction or savepoint, and gives no more rows once the user has lost the right to them.
type Portal struct {
	statement  *planner.Statement
	args       planner.Arguments
	savepoints int       // how many the session had made when it was bound
	work       *txn.Mark // the changes that its rows show, once it has been suspended
	hasResult  bool
	permitted  func() error // nil if its result needs no permission
}

// ErrPortalClosed cancels a query whose client wants no more rows. The query has not failed.
var ErrPortalClosed = errors.New("the portal was closed")

// Bind returns a portal for a statement.
func (s *Session) Bind(prepared *planner.Statement, args planner.Arguments) Portal {
	return Portal{statement: prepared, args: args, savepoints: s.savepointsMade}
}

// Execute runs the statement of a portal. It notes what Resume needs only if there is a row limit.
// After an error, the caller must call Abort. Outside a transaction, the next Sync commits.
func (s *Session) Execute(ctx context.Context, p *Portal, hasLimit bool, client statement.Client) error {
	r := s.newRequest(p.statement, p.args, client)
	if hasLimit {
		r.portal = p
	}
	done, err := r.executeTimed(ctx, r.execute)
	if err = s.lastError(err, client); err == nil {
		client.Complete(done)
	}
	return err
}

// Suspend notes that a portal has rows left for the client to ask for.
func (s *Session) Suspend(p *Portal) {
	if p.work == nil && s.txn != nil {
		p.work = new(s.txn.Mark())
	}
}

// Resume fails unless a suspended portal may send more rows.
func (s *Session) Resume(p *Portal) (err error) {
	defer sqlerr.Recover(&err)
	if s.failed {
		return errFailedTransaction()
	}
	if p.permitted == nil {
		return nil
	}
	return p.permitted()
}

// endsAt reports whether rolling back to a savepoint undoes the portal, or changes that its rows show.
func (p *Portal) endsAt(point savepoint) bool {
	return p.savepoints >= point.number || p.work != nil && !point.work.Includes(*p.work)
}

// Portals is those of a session's client.
type Portals interface {
	// ClosePortals closes the portals that pass a test.
	ClosePortals(test func(*Portal) bool)
}

// closePortals does nothing in a session that has no client attached.
func (s *Session) closePortals(test func(*Portal) bool) {
	if s.portals == nil {
		return
	}
	s.portals.ClosePortals(test)
}

// EveryPortal is the test that all portals pass.
func EveryPortal(*Portal) bool { return true }

// Recheck implements statement.Request. The rows of a procedure are guarded by the right to run it.
func (r *request) Recheck(q *ast.Query, p *planner.Plan) {
	if r.portal == nil {
		return
	}
	r.portal.hasResult = true
	if r.security.Routine == nil {
		r.portal.permitted = func() error { return r.stillPermits(q, p) }
	}
}

// stillPermits checks a query that has started against the permissions that hold now.
func (s *Session) stillPermits(q *ast.Query, c *planner.Plan) error {
	if s.identity.isAdministrator() {
		return nil
	}
	s.refresh()
	if s.security == c.Key.Security {
		return nil
	}
	now, err := dml.Statement(s.catalog(c.Dialect), q, c.Params)
	switch {
	case err != nil && sqlerr.From(err).Code == sqlerr.InsufficientPrivilege:
		return sqlerr.From(err).Unplaced()
	case s.security.User != c.Key.Security.User || err == nil && (now.Masked && !c.Masked || now.Filtered && !c.Filtered):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "the user or its permissions have changed since the query started")
	}
	return nil
}
