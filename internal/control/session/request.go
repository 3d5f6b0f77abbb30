package session

import (
	"context"

	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/statement"
	"mppd/internal/control/txn"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external"
	"mppd/internal/sql/plan"
)

// A request is one run of a statement. It implements statement.Request and planner.Host.
type request struct {
	*Session
	ctx       context.Context
	statement *planner.Statement
	args      planner.Arguments
	client    statement.Client
	portal    *Portal // if the client may leave some of its rows for later
	record    *activity.Request
	files     dispatch.Files
	// nested says that the interpreter runs it, inside the statement that the client sent.
	nested bool
	// conceals says that its errors must not show values.
	conceals bool
}

func (s *Session) newRequest(prepared *planner.Statement, args planner.Arguments, client statement.Client) *request {
	r := &request{Session: s, ctx: context.Background(), statement: prepared, args: args, client: client}
	r.files.Places, r.files.Store = &s.server.Places, s.server.Store
	return r
}

// derive returns the request for a statement that runs as part of this one.
func (r *request) derive(inner *planner.Statement) *request {
	derived := r.newRequest(inner, r.args, r.client)
	derived.ctx, derived.portal, derived.record, derived.nested = r.ctx, r.portal, r.record, r.nested
	return derived
}

func (r *request) Context() context.Context       { return r.ctx }
func (r *request) Client() statement.Client       { return r.client }
func (r *request) Args() planner.Arguments        { return r.args }
func (r *request) IsNested() bool                 { return r.nested }
func (r *request) Txn() *txn.Txn                  { return r.txn }
func (r *request) Files() *dispatch.Files         { return &r.files }
func (r *request) FileJob() *external.Job         { return r.files.Job() }
func (r *request) Record() *activity.Request      { return r.record }
func (r *request) Variables() procedure.Variables { return r.procedural.Variables }
func (r *request) Conceal()                       { r.conceals = true }

// Catalog is the session's, able to look into files.
func (r *request) Catalog() catalog.Catalog {
	c := r.catalog(r.statement.Dialect)
	c.Files, c.Context = r, r.ctx
	return c
}

// FileColumns implements catalog.FileReader.
func (r *request) FileColumns(files *plan.Files) ([]plan.FileColumn, error) {
	return r.files.Job().Columns(r.ctx, files)
}

func (r *request) Planner() planner.Planner {
	return planner.Planner{Shared: &r.server.Planners, Host: r, Cache: r.plans, Statement: r.statement}
}

func (r *request) PlanKey() planner.Key {
	return planner.Key{Database: r.database.ID, Catalog: r.txn.View().CatalogVersion(), Semantics: r.Settings().Semantics, Security: r.security}
}

func (r *request) Lock(key string, mode txn.Mode) error {
	ctx := r.ctx
	if limit := r.settings.Effect().LockTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout"))
		defer cancel()
	}
	answered := r.entry.Ask(key, mode)
	err := r.txn.Lock(ctx, key, mode)
	answered(err == nil)
	if err == nil {
		r.refreshIdentity()
	}
	return sqlerr.WithCause(ctx, err)
}
