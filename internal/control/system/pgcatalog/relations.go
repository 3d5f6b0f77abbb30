package pgcatalog

import (
	"strings"

	"mppd/internal/control/scripting"
	"mppd/internal/data/compound"
	"mppd/internal/data/list"
	"mppd/internal/data/pgtype"
	"mppd/internal/data/types"
	"mppd/internal/sql/dialect"
	"mppd/internal/sql/schema"
)

func init() {
	defineView(pgNamespaceOID, "pg_catalog.pg_namespace", "oid oid, nspname name, nspowner oid = 10, nspacl aclitem[]",
		func(c *Context, add adder) {
			for _, n := range c.model().namespaces {
				privileges := null
				if n.name == "public" { // or else pg_dump takes it that they were revoked
					privileges = c.accessList(ownerOID, "UC", "U")
				}
				add(number(n.oid), text(n.name), privileges)
			}
		})
	defineView(pgClassOID, "pg_catalog.pg_class", `oid oid, relname name, relnamespace oid, reltype oid = 0, reloftype oid = 0,
		relowner oid = 10, relam oid, relfilenode oid = 0, reltablespace oid = 0, relpages int4 = 0, reltuples float4,
		relallvisible int4 = 0, reltoastrelid oid = 0, relhasindex bool, relisshared bool = f, relpersistence "char",
		relkind "char", relnatts int2, relchecks int2, relhasrules bool = f, relhastriggers bool, relhassubclass bool = f,
		relrowsecurity bool = f, relforcerowsecurity bool = f, relispopulated bool = t, relreplident "char" = d,
		relispartition bool = f, relrewrite oid = 0, relfrozenxid xid = 0, relminmxid xid = 0, relacl aclitem[] = NULL,
		reloptions text[], relpartbound pg_node_tree = NULL`, classRows).withLive("reltuples")
	defineView(1249, "pg_catalog.pg_attribute", `attrelid oid, attname name, atttypid oid, attlen int2, attnum int2,
		attcacheoff int4 = -1, atttypmod int4, attndims int2 = 0, attbyval bool, attalign "char" = i, attstorage "char",
		attcompression "char" =, attnotnull bool, atthasdef bool, atthasmissing bool = f, attidentity "char",
		attgenerated "char" =, attisdropped bool = f, attislocal bool = t, attinhcount int2 = 0, attstattarget int2 = -1,
		attcollation oid, attacl aclitem[] = NULL, attoptions text[] = NULL, attfdwoptions text[] = NULL,
		attmissingval text[] = NULL`, attributeRows)
	defineView(pgAttrdefOID, "pg_catalog.pg_attrdef", "oid oid, adrelid oid, adnum int2, adbin pg_node_tree", func(c *Context, add adder) {
		for r := range c.each((*relation).isStored) {
			for i, column := range r.table.Columns {
				if column.Default != "" {
					add(number(column.DefaultID.OID()), number(r.oid), number(i+1), text(column.Default))
				}
			}
		}
	})
	defineView(12001, "pg_catalog.pg_tables", `schemaname name, tablename name, tableowner name, tablespace name = NULL,
		hasindexes bool, hasrules bool = f, hastriggers bool, rowsecurity bool = f`, func(c *Context, add adder) {
		for r := range c.ofKind(tableKind) {
			add(text(r.in.name), text(r.name), c.roleName(ownerOID), flag(r.indexes != nil), flag(r.related))
		}
	})
	defineView(12002, "pg_catalog.pg_views", "schemaname name, viewname name, viewowner name, definition text", func(c *Context, add adder) {
		for r := range c.ofKind(viewKind) {
			add(text(r.in.name), text(r.name), c.roleName(ownerOID), r.viewText())
		}
	})
	defineView(12009, "pg_catalog.pg_matviews", `schemaname name, matviewname name, matviewowner name, tablespace name = NULL,
		hasindexes bool = f, ispopulated bool = t, definition text`, func(c *Context, add adder) {
		for r := range c.ofKind(materializedKind) {
			add(text(r.in.name), text(r.name), c.roleName(ownerOID), r.viewText())
		}
	})
	const statistics = `relid oid, schemaname name, relname name, seq_scan int8 = NULL, last_seq_scan timestamptz = NULL,
		seq_tup_read int8 = NULL, idx_scan int8 = NULL, last_idx_scan timestamptz = NULL, idx_tup_fetch int8 = NULL,
		n_tup_ins int8 = NULL, n_tup_upd int8 = NULL, n_tup_del int8 = NULL, n_tup_hot_upd int8 = NULL,
		n_tup_newpage_upd int8 = NULL, n_live_tup int8, n_dead_tup int8 = NULL, n_mod_since_analyze int8 = 0,
		n_ins_since_vacuum int8 = NULL, last_vacuum timestamptz = NULL, last_autovacuum timestamptz = NULL,
		last_analyze timestamptz = NULL, last_autoanalyze timestamptz = NULL, vacuum_count int8 = 0, autovacuum_count int8 = 0,
		analyze_count int8 = 0, autoanalyze_count int8 = 0`
	for oid, name := range map[uint32]string{12003: "pg_stat_user_tables", 12004: "pg_stat_all_tables"} {
		defineView(oid, "pg_catalog."+name, statistics, func(c *Context, add adder) {
			for r := range c.each((*relation).isStored) {
				add(number(r.oid), text(r.in.name), text(r.name), number(c.rowCount(r)))
			}
		}).withLive("n_live_tup")
	}
}

// each yields the relations that pass a test.
func (c *Context) each(test func(*relation) bool) func(yield func(*relation) bool) {
	return func(yield func(*relation) bool) {
		for _, r := range c.model().relations {
			if test(r) && !yield(r) {
				return
			}
		}
	}
}

func (c *Context) ofKind(kind byte) func(yield func(*relation) bool) {
	return c.each(func(r *relation) bool { return r.kind == kind })
}

// rowCount is -1, as for a table that PostgreSQL has not analyzed, if the rows are not stored.
func (c *Context) rowCount(r *relation) int64 {
	if r.table == nil || r.table.System {
		return -1
	}
	return c.Catalog.Snapshot.Table(r.table.ID).Rows()
}

func (r *relation) viewText() types.Value {
	if r.view == nil || r.view.Text == "" {
		return null
	}
	if r.view.Columns != nil {
		return text(" SELECT * FROM (" + r.view.Text + ") AS " + quote(r.name) + " (" + strings.Join(list.Map(r.view.Columns, quote), ", ") + ");")
	}
	return text(" " + r.view.Text + ";")
}

func classRows(c *Context, add adder) {
	portable := c.model().key.portable
	for _, r := range c.model().relations {
		persistence, options, checks := byte('p'), null, 0
		if r.in.oid == temporaryOID {
			persistence = 't'
		}
		if option := r.option(portable); option != "" {
			options = compound.ArrayValue(types.Text, text(option))
		}
		if r.isStored() {
			checks = len(r.table.Checks)
		}
		rows := types.FloatValue(float64(float32(c.rowCount(r))))
		add(number(r.oid), text(r.name), number(r.in.oid), number(r.accessMethod(portable)), rows,
			flag(r.indexes != nil), char(persistence), char(r.kind), number(len(r.columns())), number(checks), flag(r.related), options)
	}
}

// option returns that of reloptions, if there is one. A portable catalog has only what a plain CREATE would not give.
func (r *relation) option(portable bool) string {
	switch t := r.table; {
	case !portable && r.isStored():
		return "distribution=" + distribution(t)
	case !portable:
	case r.view != nil && r.view.Dialect != dialect.Postgres:
		return "dialect=" + r.view.Dialect.String()
	case r.constraint != nil && !r.constraint.Enforced:
		return "not_enforced=on"
	case r.isStored() && t.External == nil:
		design, usual := scripting.Options(t, scripting.Distribution(t), t.Partitioning), &schema.Table{}
		if design != scripting.Options(usual, scripting.Distribution(usual), nil) {
			return "design=" + strings.TrimPrefix(strings.TrimSuffix(design, ")"), "WITH (")
		}
	}
	return ""
}

func distribution(t *schema.Table) string {
	method := strings.ToLower(string(t.Distribution.Method))
	if t.Distribution.Keys == nil {
		return method
	}
	return method + "(" + columnList(t, t.Distribution.Keys) + ")"
}

func (r *relation) accessMethod(portable bool) uint32 {
	switch {
	case r.kind == indexKind:
		return btreeOID
	case r.kind == viewKind || r.kind == sequenceKind:
		return 0
	case !portable && r.isStored() && r.table.Storage.Kind == schema.Columnstore:
		return columnstoreOID
	}
	return heapOID
}

func attributeRows(c *Context, add adder) {
	for _, r := range c.model().relations {
		for i, column := range r.columns() {
			t, identity := pgtype.Of(column.Type), ""
			if column.Identity != nil {
				identity = map[bool]string{false: "a", true: "d"}[column.Identity.TakesValues]
			}
			add(number(r.oid), text(column.Name), number(t.OID), number(t.Size), number(i+1), number(pgtype.Modifier(column.Type)),
				flag(isByValue(t)), storage(t), flag(column.NotNull), flag(column.Default != ""), text(identity),
				number(c.collationOID(column.Type)))
		}
	}
}

func isByValue(t pgtype.Type) bool { return 0 < t.Size && t.Size <= 8 }

func storage(t pgtype.Type) types.Value {
	if t.Size == -1 {
		return text("x")
	}
	return text("p")
}
