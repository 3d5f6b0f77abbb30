// Package pgcatalog is pg_catalog and information_schema: the warehouse's catalog as PostgreSQL 16 would show it.
//
// A model arranges one version of one database's catalog by OID. A view is a
// function from the model to rows, which the ordinary engine reads. The model
// keeps each view's rows as vectors, so until the next DDL a query only scans them.
package pgcatalog

import (
	"context"
	"slices"
	"sync"

	"mppd/internal/control/activity"
	"mppd/internal/control/catalog"
	"mppd/internal/control/cursor"
	"mppd/internal/control/settings"
	"mppd/internal/control/txn"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
	"mppd/internal/store"
	"mppd/internal/store/manifest"
)

// Context is what views and functions may look at, for one statement. Several workers may use it at once.
type Context struct {
	Catalog  catalog.Catalog
	Settings *settings.Session
	Cache    *Cache
	Cursors  *cursor.Set
	Activity *activity.Log
	Store    *store.Store
	Counters *catalog.Counters
	Txn      *txn.Txn
	// Login is empty while the session impersonates someone.
	Login   string
	IsAdmin bool

	once  sync.Once
	known *model
}

func (c *Context) model() *model {
	c.once.Do(func() { c.known = c.Cache.model(c.Catalog) })
	return c.known
}

// Cache keeps the models that were used last. The zero Cache is ready for use.
type Cache struct {
	mu     sync.Mutex
	recent []*model
}

const cachedModels = 6

// A modelKey is all that a model depends on. Sessions with no temporary tables share one.
type modelKey struct {
	version  manifest.CatalogVersion
	database schema.ID
	session  int
	// The model has only what its user may see.
	user, login schema.ID
	permissions manifest.CatalogVersion
	// A session with an empty search path, such as pg_dump's, takes no default for granted. A portable
	// model describes each object as CREATE would have to be told of it in the dialect postgres.
	portable bool
	// exactText says that a new column has the collation C, so that counts as a default too.
	exactText bool
}

func (cache *Cache) model(c catalog.Catalog) *model {
	key := modelKey{version: c.Snapshot.CatalogVersion(), database: c.Of.ID, user: c.Actor.ID, login: c.Actor.Session.ID}
	c.Chain, key.portable = 0, c.DefaultSchema() == ""
	key.exactText = c.Dialect().Has(dialect.ExactText)
	if c.Context != nil { // the model outlives the statement, and binds views later
		c.Context = context.WithoutCancel(c.Context)
	}
	if c.Authority != nil {
		key.permissions = c.Authority.CatalogVersion()
	}
	for range c.Temporaries() {
		key.session = c.Session
		break
	}
	cache.mu.Lock()
	m := &model{key: key}
	if i := slices.IndexFunc(cache.recent, func(m *model) bool { return m.key == key }); i >= 0 {
		m = cache.recent[i]
		cache.recent = slices.Delete(cache.recent, i, i+1)
	}
	cache.recent = slices.Insert(cache.recent[:min(len(cache.recent), cachedModels-1)], 0, m)
	cache.mu.Unlock()
	m.loaded.Do(func() { m.load(c) })
	return m
}

var null = types.Null

func text(s string) types.Value { return types.Value{Bytes: s} }

func char(c byte) types.Value { return text(string(c)) }

func number[T ~int | ~int16 | ~int32 | ~int64 | ~uint32](n T) types.Value {
	return types.IntValue(int64(n))
}

func flag(b bool) types.Value { return types.BoolValue(b) }

// textOrNull takes the empty string for NULL.
func textOrNull(s string) types.Value { return types.Value{Null: s == "", Bytes: s} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
