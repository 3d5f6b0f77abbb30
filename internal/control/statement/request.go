package statement

import (
	"context"
	"time"

	"go.uber.org/zap"

	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/control/dispatch"
	"mppd/internal/control/materialized"
	"mppd/internal/control/planner"
	"mppd/internal/control/resultcache"
	"mppd/internal/control/schedule"
	"mppd/internal/control/secrets"
	"mppd/internal/control/settings"
	"mppd/internal/control/system"
	"mppd/internal/control/system/pgcatalog"
	"mppd/internal/control/txn"
	"mppd/internal/control/workload"
	"mppd/internal/data/sqlerr"
	"mppd/internal/external/location"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// Server is what all sessions share.
type Server struct {
	Store      *store.Store
	Locks      txn.Locks
	Counters   catalog.Counters
	Planners   planner.Shared
	Dispatcher dispatch.Dispatcher
	Results    *resultcache.Cache
	Places     location.Places
	Secrets    *secrets.Keeper
	Activity   activity.Log
	Outcomes   schedule.Outcomes
	Governors  workload.Governors
	Postgres   pgcatalog.Cache
	ViewSizes  materialized.Sizes
	Log        *zap.Logger
	Started    time.Time
	Version    string
	// Banner is what @@VERSION gives, and PoolBanner that in the synapse dialect.
	Banner, PoolBanner string
	// Redesign changes each new table that names no storage. Tests use it to check every kind of table.
	Redesign func(*schema.Table)
}

// Request is one run of a statement, as its handler sees it.
type Request interface {
	Context() context.Context
	Server() *Server
	Client() Client
	Args() planner.Arguments
	Settings() *settings.Effect
	Database() *schema.Database
	// IsNested reports whether the statement is inside a block or procedure.
	IsNested() bool

	// These need ReadsDatabase.
	Txn() *txn.Txn
	Catalog() catalog.Catalog
	System() *system.Context
	// Lock locks a catalog key for the transaction, and brings the catalog up to date. It heeds lock_timeout.
	Lock(key string, mode txn.Mode) error

	// BeginImplicit begins a transaction if IMPLICIT_TRANSACTIONS is on and none is open. One that writes need not call it.
	BeginImplicit()

	Planner() planner.Planner
	// Run runs a plan on the transaction's view, and applies what that writes.
	Run(p *planner.Plan, io dispatch.IO) (dispatch.Outcome, error)
	Files() *dispatch.Files
	// Execute runs another statement as part of this one, with its own permissions checked.
	Execute(s ast.Statement) error

	// FirstResult returns the columns of the first result of some dynamic SQL, or nil if it has none. It runs nothing.
	FirstResult(text, parameters string) ([]plan.Field, error)
	// UndeclaredParameters returns the variables that some dynamic SQL uses and is not given, each with the type that would suit it.
	UndeclaredParameters(text, parameters string) ([]schema.Parameter, error)

	// Record is the request as the activity views show it.
	Record() *activity.Request
	// Conceal keeps values out of the statement's error.
	Conceal()
	// Recheck has a query's permissions checked again whenever the client asks for more of its rows.
	Recheck(q *ast.Query, p *planner.Plan)
}

// SkipIf turns an error with a code into a notice, if IF [NOT] EXISTS was written.
func SkipIf(r Request, err error, code sqlerr.Code, skips bool) error {
	if e := sqlerr.From(err); skips && e.Code == code {
		r.Client().Notice(Notice, sqlerr.New(code, "%s, skipping", e.Message))
		return nil
	}
	return err
}

// Audit logs a statement about security. It is given no text, which may hold a password.
func Audit(r Request, action Command, on string) {
	c := r.Catalog()
	r.Server().Log.Info("security", zap.String("action", string(action)), zap.String("on", on),
		zap.String("login", c.Actor.Session.Name), zap.String("database", c.Of.Name), zap.Int("session", c.Session))
}
