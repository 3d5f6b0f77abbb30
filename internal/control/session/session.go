// Package session runs the statements of one client.
//
// Each kind of statement is a handler in a file of its own. A handler runs in
// the session's transaction, which outside BEGIN lasts until the caller's next Sync.
package session

import (
	"context"
	"io"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.uber.org/zap"

	"mppd/internal/compute"
	"mppd/internal/control/catalog"
	"mppd/internal/control/settings"
	"mppd/internal/control/system/pgcatalog"
	"mppd/internal/control/txn"
	"mppd/internal/data/memory"
	"mppd/internal/data/sqlerr"
	"mppd/internal/dms/delimited"
	"mppd/internal/sql/ast"
	"mppd/internal/sql/parser"
	"mppd/internal/sql/plan"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
)

// Services is what all sessions share.
type Services struct {
	Store       *store.Store
	Locks       *txn.Locks
	Cluster     *compute.Cluster
	Memory      *memory.Pool
	Log         *zap.Logger
	Counters    catalog.Counters
	Version     string
	Unoptimized bool
	Redesign    func(*schema.Table)

	postgresModels pgcatalog.Cache
}

// Client is the other end of a session, for the length of one statement.
type Client interface {
	// Rows starts a result.
	Rows(fields []plan.Field) (compute.Client, error)
	// CopyOut starts the result of COPY TO.
	CopyOut(fields []plan.Field, format delimited.Format) (compute.Client, error)
	// CopyIn asks for the input of COPY FROM.
	CopyIn(columns int) (io.Reader, error)
	Notice(severity Severity, message *sqlerr.Error)
}

// Severity is how much a notice matters.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Session is the state of one connection. One goroutine uses it at a time.
type Session struct {
	*Services
	id       int
	login    *schema.Login
	database *schema.Database
	// seenCatalog is the version that database was read from.
	seenCatalog store.CatalogVersion
	presence    txn.Owner // holds a lock that keeps the database from being dropped
	settings    settings.Session
	clock       *time.Timer // of statement_timeout
	scripts     *simplelru.LRU[string, []*Statement]
	// actsOnCommit says that the session has made a temporary table with ON COMMIT.
	actsOnCommit bool
	standing
	transaction
}

// standing is what a session's plans depend on, beside the catalog and the settings.
type standing struct {
	identityInsert schema.ID // the table, if any
}

// Scripts are remembered by their text, which spares a repeated query its parsing and planning.
const (
	rememberedScripts = 128
	longestRemembered = 16 << 10
)

// Open starts a session in a database.
func Open(ctx context.Context, services *Services, id int, login *schema.Login, database string) (*Session, error) {
	scripts, err := simplelru.NewLRU[string, []*Statement](rememberedScripts, nil)
	if err != nil {
		return nil, err
	}
	s := &Session{Services: services, id: id, login: login, scripts: scripts}
	key := catalog.DatabaseKey(database)
	if err := s.Locks.Acquire(ctx, &s.presence, key, txn.Shared); err != nil {
		return nil, err
	}
	entry := s.Store.Latest().Entry(key)
	if entry == nil {
		s.Close()
		return nil, sqlerr.New(sqlerr.UndefinedDatabase, "database %q does not exist", database)
	}
	s.database = entry.Database
	return s, nil
}

// ID returns the session's number.
func (s *Session) ID() int { return s.id }

// Close ends the session, rolling back any transaction and dropping its temporary tables.
func (s *Session) Close() {
	s.rollback()
	if err := catalog.Discard(s.Store, catalog.Catalog{Snapshot: s.Store.Latest(), Session: s.id}.Temporaries()); err != nil {
		s.Log.Warn("temporary tables stay until the next start", zap.Error(err))
	}
	s.Locks.Release(&s.presence)
}

// Statement is a parsed statement, and the plan that it last ran with.
type Statement struct {
	node     ast.Statement
	compiled *compiled
}

// Parse returns the statements of a script.
func (s *Session) Parse(text string) ([]*Statement, error) {
	if statements, ok := s.scripts.Get(text); ok {
		return statements, nil
	}
	nodes, err := parser.Script(text)
	if err != nil {
		return nil, err
	}
	statements := make([]*Statement, len(nodes))
	for i, node := range nodes {
		statements[i] = &Statement{node: node}
	}
	if len(text) <= longestRemembered {
		s.scripts.Add(text, statements)
	}
	return statements, nil
}
