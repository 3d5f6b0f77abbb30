package pgcatalog

import (
	"time"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/function"
)

const (
	defaultTablespaceOID = 1663
	utf8Encoding         = 6
)

// oneRow is for a view whose columns are all constant.
func oneRow(_ *Context, add adder) { add() }

func init() {
	defineView(pgDatabaseOID, "pg_catalog.pg_database", `oid oid, datname name, datdba oid = 10, encoding int4 = 6,
		datlocprovider "char" = c, datistemplate bool = f, datallowconn bool = t, datconnlimit int4 = -1, datfrozenxid xid = 0,
		datminmxid xid = 0, dattablespace oid = 1663, datcollate text, datctype text = C, daticulocale text = NULL,
		daticurules text = NULL, datcollversion text = NULL, datacl aclitem[] = NULL`, func(c *Context, add adder) {
		for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
			add(number(entry.Database.ID.OID()), text(entry.Database.Name), text(entry.Database.Collation.String()))
		}
	})
	defineView(12006, "pg_catalog.pg_roles", `rolname name, rolsuper bool, rolinherit bool = t, rolcreaterole bool, rolcreatedb bool,
		rolcanlogin bool = t, rolreplication bool = f, rolconnlimit int4 = -1, rolpassword text = ********,
		rolvaliduntil timestamptz = NULL, rolbypassrls bool = f, rolconfig text[] = NULL, oid oid`, func(c *Context, add adder) {
		for _, r := range c.model().roles {
			isOwner := flag(r.oid == ownerOID)
			add(text(r.name), isOwner, isOwner, isOwner, number(r.oid))
		}
	})
	defineView(12007, "pg_catalog.pg_user", `usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool = f,
		usebypassrls bool = f, passwd text = ********, valuntil timestamptz = NULL, useconfig text[] = NULL`, func(c *Context, add adder) {
		for _, r := range c.model().roles {
			add(text(r.name), number(r.oid), flag(r.oid == ownerOID), flag(r.oid == ownerOID))
		}
	})
	defineView(1213, "pg_catalog.pg_tablespace",
		"oid oid = 1663, spcname name = pg_default, spcowner oid = 10, spcacl aclitem[] = NULL, spcoptions text[] = NULL", oneRow)
	defineView(2601, "pg_catalog.pg_am", `oid oid, amname name, amhandler regproc, amtype "char"`, func(_ *Context, add adder) {
		add(number(heapOID), text("heap"), unknownReference(0), char('t'))
		add(number(btreeOID), text("btree"), unknownReference(0), char('i'))
		add(number(columnstoreOID), text("columnstore"), unknownReference(0), char('t'))
	})
	defineView(12008, "pg_catalog.pg_settings", `name text, setting text, unit text = NULL, category text, short_desc text,
		extra_desc text = NULL, context text, vartype text = string, source text, min_val text = NULL, max_val text = NULL,
		enumvals text[] = NULL, boot_val text, reset_val text, sourcefile text = NULL, sourceline int4 = NULL,
		pending_restart bool = f`, settingRows).session = true

	started := time.Now()
	defineLookup("PG_POSTMASTER_START_TIME", "", types.DateTimeOffset, func(*Context, []types.Value) types.Value { return instant(started) }).
		Does("Gives the time at which the server started.", "pg_postmaster_start_time() <= now()", "t")
	defineLookup("TXID_CURRENT PG_CURRENT_XACT_ID", "", types.BigInt, func(c *Context, _ []types.Value) types.Value {
		if c.Txn == nil {
			return number(int64(c.Store.NewID()))
		}
		return number(int64(c.Txn.ID()))
	}).Does("Gives a number that only this transaction has.", "txid_current() > 0", "t").Varies(function.Volatile)
	defineLookup("PG_GET_USERBYID", "oid", types.Name, func(c *Context, args []types.Value) types.Value {
		return c.roleName(oidIn(args[0]))
	}).
		Does("Names a role.", "pg_get_userbyid(10)", "admin")
	defineLookup("PG_ENCODING_TO_CHAR", "integer", types.Name, func(_ *Context, args []types.Value) types.Value {
		if args[0].Int() == utf8Encoding {
			return text("UTF8")
		}
		return text("")
	}).Does("Names an encoding.", "pg_encoding_to_char(6)", "UTF8")
	defineLookup("PG_CHAR_TO_ENCODING", "text", types.Int, func(_ *Context, args []types.Value) types.Value {
		if collate.SameName(args[0].Bytes, "UTF8") || collate.SameName(args[0].Bytes, "UTF-8") {
			return number(utf8Encoding)
		}
		return number(-1)
	}).Does("Gives the number of the one encoding, or -1.", "pg_char_to_encoding('UTF8')", "6")
	defineLookup("GETDATABASEENCODING", "", types.Name, func(*Context, []types.Value) types.Value { return text("UTF8") }).
		Does("Names the encoding of all text.", "getdatabaseencoding()", "UTF8")
	defineLookup("PG_TABLESPACE_LOCATION", "oid", types.Text,
		func(_ *Context, args []types.Value) types.Value {
			return types.Value{Null: oidIn(args[0]) != defaultTablespaceOID}
		}).
		Does("Gives the empty string for the one tablespace.", "pg_tablespace_location(0)", "NULL")
}

func settingRows(c *Context, add adder) {
	for s, value := range c.Settings.All() {
		category, context, source := "PostgreSQL settings", "user", "default"
		if s.Option {
			category = "T-SQL options"
		}
		if s.ReadOnly() {
			context = "internal"
		}
		if value != s.Initial {
			source = "session"
		}
		add(text(s.Name), text(value), text(category), text(s.Doc), text(context), text(source), text(s.Initial), text(s.Initial))
	}
}

func (c *Context) roleName(oid uint32) types.Value {
	for _, r := range c.model().roles {
		if r.oid == oid {
			return text(r.name)
		}
	}
	return null
}

func (c *Context) roleNamed(name string) (role, bool) {
	for _, r := range c.model().roles {
		if collate.SameName(r.name, name) {
			return r, true
		}
	}
	return role{}, false
}
