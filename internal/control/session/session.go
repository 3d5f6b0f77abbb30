// Package session is a client's state, its transaction, and the loop that runs its batches.
//
// It is the same for every protocol: a statement.Client is told of results, notices and
// completions, and an error is a procedure.Failure, with its SQLSTATE, number and line.
//
// The statements that change a session are here. All others are registered by the packages under statement.
package session

import (
	"context"
	"iter"

	"go.uber.org/zap"

	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/control/cursor"
	"mppd/internal/control/planner"
	"mppd/internal/control/procedure"
	"mppd/internal/control/settings"
	"mppd/internal/control/statement"
	_ "mppd/internal/control/statement/admin" // each family registers its statements
	_ "mppd/internal/control/statement/dml"
	_ "mppd/internal/control/statement/query"
	"mppd/internal/control/system"
	"mppd/internal/control/txn"
	"mppd/internal/control/workload"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/internal/store/manifest"
)

// Session is the state of one connection. One goroutine uses it at a time.
type Session struct {
	server   *statement.Server
	id       int
	database *schema.Database
	// firstDatabase names the one that the client connected to.
	firstDatabase string
	// seenCatalog is the version that database was read from.
	seenCatalog manifest.CatalogVersion
	presence    *txn.Owner // holds a lock that keeps the database from being dropped
	entry       *activity.Session
	governor    *workload.Governor

	identity identity
	security planner.SecurityContext
	// authority is set while a snapshot is kept that has fallen behind: permissions are always the current ones.
	authority *manifest.Snapshot

	settings   settings.Session
	context    map[string]system.ContextValue
	procedural procedure.State
	plans      planner.Cache
	prepared   map[string]*prepared
	cursors    cursor.Set
	taken      catalog.Taken
	portals    Portals

	running running
	transaction
	// pipelined says that the statements up to the next Sync are one transaction, even those inside blocks and procedures.
	pipelined      bool
	savepointsMade int
	// deferred is the last error that the running batch has gone on from.
	deferred *procedure.Failure
}

// Open starts a session in a database.
func Open(ctx context.Context, server *statement.Server, id int, login *schema.Login, database string) (*Session, error) {
	s := &Session{server: server, id: id, identity: identity{login: login}, plans: planner.NewCache(), prepared: map[string]*prepared{}}
	if err := s.connect(ctx, database); err != nil {
		return nil, err
	}
	if login.Dialect != nil {
		s.settings.SetClientDialect(login.Dialect.Only())
	}
	s.firstDatabase, s.entry = database, server.Activity.Open(id, s.database, login.Name)
	return s, nil
}

// Attach tells the session its client's address, how KILL is to end the connection, and who holds the portals.
func (s *Session) Attach(client string, terminate func(cause error), portals Portals) {
	s.portals = portals
	s.entry.Attach(client, s.Settings().Application, terminate)
}

// ID returns the session's number.
func (s *Session) ID() int { return s.id }

// Server returns what the session shares with all others.
func (s *Session) Server() *statement.Server { return s.server }

// Database returns the one that the session is connected to.
func (s *Session) Database() *schema.Database { return s.database }

// Settings returns what the session's settings now mean.
func (s *Session) Settings() *settings.Effect { return s.settings.Effect() }

// ReturnStatus gives that of the last procedure to end.
func (s *Session) ReturnStatus() int64 { return s.procedural.ReturnStatus }

// Reported yields the settings that the client must be kept told of.
func (s *Session) Reported() iter.Seq2[*settings.Setting, string] { return s.settings.Reported() }

// Close ends the session, rolling back any transaction and dropping its temporary tables.
func (s *Session) Close() {
	defer s.entry.Close()
	s.cursors.CloseAll()
	s.rollback()
	temporaries := catalog.Catalog{Snapshot: s.server.Store.Latest(), Session: s.id}.Temporaries()
	if err := catalog.Discard(s.server.Store, temporaries); err != nil {
		s.server.Log.Warn("temporary tables stay until the next start", zap.Error(err))
	}
	s.server.Locks.Release(s.presence)
}

// refreshIdentity brings the session's permissions up to date.
func (s *Session) refreshIdentity() {
	authority := s.txn.View()
	s.authority = nil
	if s.txn.KeepsSnapshot && authority.CatalogVersion() != s.server.Store.Latest().CatalogVersion() {
		authority = s.txn.Current()
		s.authority = authority
	}
	s.identity.refresh(authority, s.database)
	s.security.User, s.security.Permissions, s.security.Routine = s.identity.actor.ID, s.identity.version, s.procedural.Routine
}

func (s *Session) catalog(d dialect.Dialect) catalog.Catalog {
	c := catalog.Catalog{
		Snapshot: s.txn.View(), Of: s.database, Session: s.id, Builtin: system.Lookup, InDialect: d, Secrets: s.server.Secrets,
		Actor: s.identity.actor, Authority: s.authority, IdentityInsert: s.security.IdentityInsert,
		Path: s.identity.searchPath(s.Settings().SearchPath), Variables: s.procedural.Variables, Dates: s.Settings().DateOrder,
		TimeZone: s.Settings().Zone,
	}
	if routine := s.security.Routine; routine != nil {
		c.Chain = c.ChainOf(routine.Object)
	}
	return c
}
