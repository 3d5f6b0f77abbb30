package session

import (
	"time"

	"mppd/internal/compute"
	"mppd/internal/control/advisor"
	"mppd/internal/control/catalog"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/planner"
	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	"mppd/internal/control/system"
	"mppd/internal/control/system/pgcatalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/function"
	"mppd/internal/sql/schema"
)

// Run implements statement.Request.
func (r *request) Run(p *planner.Plan, io dispatch.IO) (outcome dispatch.Outcome, err error) {
	r.server.Planners.Workload.Count(p.Recorded)
	if p.Purpose != planner.ForStatistics {
		r.server.Activity.Indexes.Count(p.Uses, time.Now(), func(id schema.ID) bool { return r.server.Store.Latest().Definition(id) != nil })
	}
	outcome, err = r.server.Dispatcher.Run(r.ctx, &dispatch.Job{
		IO: io, Plan: p, View: r.txn.View(), Session: r.functionSession(p.Purpose), Params: r.args.Values,
		System: r.System(), Files: &r.files, Queue: queue{r}, SpillLimit: r.Settings().SpillLimit,
	})
	for _, warning := range outcome.Warnings {
		r.client.Notice(statement.Notice, warning)
	}
	switch write := p.Steps.Write(); {
	case err != nil || write == nil:
	case len(write.Table.Views) > 0:
		err = statement.Maintainer(r).Apply(r.ctx, write.Table, outcome.Changes)
	default:
		err = r.txn.Write(r.ctx, outcome.Changes)
	}
	if p.Masked {
		err = sqlerr.WithoutValues(err)
	}
	return outcome, err
}

// Collect implements planner.Host.
func (r *request) Collect(p *planner.Plan, into compute.Receiver) error {
	_, err := r.Run(p, dispatch.IO{Output: into})
	return err
}

// Environment implements planner.Host.
func (r *request) Environment() *function.Environment {
	return &function.Environment{Session: r.functionSession(planner.ForClient), Control: planning{r.System()}}
}

// planning is the function.Control of a statement that is not yet running.
type planning struct{ *system.Context }

func (planning) TakeIdentities(int) (int64, error) {
	return 0, sqlerr.New(sqlerr.WrongState, "an IDENTITY value is taken only when a row is written")
}

func (r *request) functionSession(purpose planner.Purpose) function.Session {
	const nanosecondsPerTick = 100
	effect := r.Settings()
	if purpose == planner.ForView { // whose rows are the same whoever writes them
		effect = settings.Usual()
	}
	banner := r.server.Banner
	if r.statement.Dialect.Has(dialect.PosesAsPool) {
		banner = r.server.PoolBanner
	}
	return function.Session{
		Now: time.Now().UnixNano() / nanosecondsPerTick, Database: r.database.Name, User: r.identity.loginName(r.txn.View()),
		SessionID: r.id, Version: banner, Variables: r.procedural.Variables,
		DateFirst: effect.DateFirst, DateOrder: effect.DateOrder, DateOrderIsSet: effect.DateOrderIsSet, Zone: effect.Zone,
	}
}

// System returns the server as the statement's system views and functions see it.
func (r *request) System() *system.Context {
	server, c, isAdmin := r.server, r.Catalog(), r.identity.isAdministrator()
	return &system.Context{
		Catalog: c, Store: server.Store, Cluster: server.Dispatcher.Roster(), Settings: &r.settings, Version: server.Version,
		Procedural: r.procedural, Transaction: system.Transaction{Depth: r.depth, Failed: r.failed},
		Activity: &server.Activity, Governor: r.governor, Statistics: &server.Planners.Statistics, Advisor: adviser{r},
		Caller:  system.Caller{Session: r.id, IsAdmin: isAdmin, Context: r.context},
		Objects: new(system.ObjectIndex), Started: server.Started, Outcomes: &server.Outcomes, Spilled: server.Dispatcher.Spilled(),
		Counters: &server.Counters, Taken: &r.taken,
		Postgres: &pgcatalog.Context{
			Catalog: c, Settings: &r.settings, Cache: &server.Postgres,
			Cursors: &r.cursors, Activity: &server.Activity, Login: r.identity.ownLogin(), IsAdmin: isAdmin,
			Store: server.Store, Counters: &server.Counters, Txn: r.txn,
		},
	}
}

type adviser struct{ *request }

func (a adviser) Advise(c catalog.Catalog) ([]advisor.Recommendation, error) {
	return a.server.Planners.Advise(a.ctx, c, a.server.Dispatcher.Nodes())
}
