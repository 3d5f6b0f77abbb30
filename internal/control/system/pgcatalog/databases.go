package pgcatalog

import (
	"mppd/internal/control/catalog"
	"mppd/internal/data/sqlerr"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

func init() {
	defineFunction("PG_DATABASE_SIZE", "database", types.BigInt, databaseSize).
		Does("Gives the bytes of the segments of a database that the user may connect to.", "pg_database_size('master')", "0")
	defineFunction("PG_TABLESPACE_SIZE", "oid", types.BigInt, tablespaceSize).
		Does("Gives an administrator the bytes of every database's segments.", "pg_tablespace_size(1663) >= 0", "t")
}

// databaseIn returns the database that an argument names or numbers, or nil.
func (c *Context) databaseIn(arg types.Value) *schema.Database {
	for key, entry := range catalog.Databases(c.Catalog.Snapshot) {
		if key == catalog.DatabaseKey(arg.Bytes) || int64(entry.Database.ID.OID()) == arg.Int() {
			return entry.Database
		}
	}
	return nil
}

// visit returns a database as the session would find it on connecting there, if it may.
func (c *Context) visit(database *schema.Database) (there catalog.Catalog, connects bool) {
	if database.ID == c.Catalog.Of.ID {
		return c.Catalog, true
	}
	there, login := catalog.Catalog{Snapshot: c.Catalog.Snapshot, Of: database}, c.Catalog.Actor.Session
	user := there.UserOf(login)
	if impersonates := c.Login == ""; impersonates || user == nil {
		return there, false
	}
	there.Actor = &catalog.Actor{Principal: user, Identities: there.Identities(user), Session: login}
	return there, there.MayConnect()
}

func (c *Context) databaseBytes(database *schema.Database) (size int) {
	for _, entry := range (catalog.Catalog{Snapshot: c.Catalog.Snapshot, Of: database}).Relations() {
		if table := entry.Stored(); table != nil {
			size += c.tableBytes(table)
		}
	}
	return size
}

func databaseSize(c *Context, args []types.Value) (types.Value, error) {
	database := c.databaseIn(args[0])
	if database == nil {
		return null, nil
	}
	if _, connects := c.visit(database); !connects {
		return null, sqlerr.New(sqlerr.InsufficientPrivilege, "the size of database %q needs CONNECT", database.Name)
	}
	return number(c.databaseBytes(database)), nil
}

func tablespaceSize(c *Context, args []types.Value) (types.Value, error) {
	switch {
	case oidIn(args[0]) != defaultTablespaceOID:
		return null, nil
	case !c.IsAdmin:
		return null, sqlerr.New(sqlerr.InsufficientPrivilege, "the size of the tablespace is only for administrators")
	}
	size := 0
	for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
		size += c.databaseBytes(entry.Database)
	}
	return number(size), nil
}
