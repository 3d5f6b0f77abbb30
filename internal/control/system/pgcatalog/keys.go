package pgcatalog

import (
	"slices"
	"strings"

	"mppd/internal/data/compound"
	"mppd/internal/data/types"
	"mppd/internal/sql/ddl"
	"mppd/internal/sql/schema"
)

func init() {
	defineView(2610, "pg_catalog.pg_index", `indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool,
		indnullsnotdistinct bool, indisprimary bool, indisexclusion bool = f, indimmediate bool = t, indisclustered bool,
		indisvalid bool, indcheckxmin bool = f, indisready bool = t, indislive bool = t, indisreplident bool = f,
		indkey int2vector, indcollation oidvector, indclass oidvector, indoption int2vector, indexprs pg_node_tree = NULL,
		indpred pg_node_tree = NULL`, indexRows)
	defineView(12005, "pg_catalog.pg_indexes", "schemaname name, tablename name, indexname name, tablespace name = NULL, indexdef text",
		func(c *Context, add adder) {
			for r := range c.ofKind(indexKind) {
				add(text(r.in.name), text(r.on.name), text(r.name), text(r.indexDefinition(r.on.qualifiedName())))
			}
		})
	defineView(pgConstraintOID, "pg_catalog.pg_constraint", `oid oid, conname name, connamespace oid, contype "char",
		condeferrable bool = f, condeferred bool = f, convalidated bool, conrelid oid, contypid oid = 0, conindid oid,
		conparentid oid = 0, confrelid oid, confupdtype "char", confdeltype "char", confmatchtype "char", conislocal bool = t,
		coninhcount int2 = 0, connoinherit bool, conkey int2[], confkey int2[], conpfeqop oid[] = NULL,
		conppeqop oid[] = NULL, conffeqop oid[] = NULL, confdelsetcols int2[] = NULL, conexclop oid[] = NULL,
		conbin pg_node_tree`, constraintRows)
	defineView(2608, "pg_catalog.pg_depend", `classid oid, objid oid, objsubid int4 = 0, refclassid oid, refobjid oid,
		refobjsubid int4, deptype "char"`, dependRows)

	defineLookup("PG_GET_INDEXDEF", "regclass, [integer], [bit]", types.Text,
		func(c *Context, args []types.Value) types.Value {
			r, n := c.relation(args[0]), int64(0)
			if len(args) > 1 {
				n = args[1].Int()
			}
			switch {
			case r == nil || r.kind != indexKind:
				return null
			case n == 0 && len(args) > 2 && args[2].Int() == 1:
				return text(r.indexDefinition(c.shortName(r.on)))
			case n == 0:
				return text(r.indexDefinition(r.on.qualifiedName()))
			case n < 0 || n > int64(len(r.index.Keys)):
				return text("")
			}
			return text(quote(r.columns()[n-1].Name))
		}).
		Does("Gives the definition of an index, or the name of its nth column.", "pg_get_indexdef(0)", "NULL")
	defineLookup("PG_GET_CONSTRAINTDEF", "oid, [bit]", types.Text, func(c *Context, args []types.Value) types.Value {
		if key := c.model().keysByOID[oidIn(args[0])]; key != nil {
			return text(c.constraintDefinition(key))
		}
		return null
	}).
		Does("Gives the definition of a key or a check.", "pg_get_constraintdef(0)", "NULL")
	defineLookup("PG_INDEX_COLUMN_HAS_PROPERTY", "regclass, integer, text", types.Bit,
		func(c *Context, args []types.Value) types.Value {
			r, n := c.relation(args[0]), args[1].Int()
			if r == nil || n < 1 || n > int64(len(r.index.Keys)) {
				return null
			}
			descending := r.index.Keys[n-1].Descending
			has, known := map[string]bool{
				"asc": !descending, "desc": descending, "nulls_first": !descending, "nulls_last": descending, "orderable": true,
			}[strings.ToLower(args[2].Bytes)]
			return types.Value{Null: !known, Number: flag(has).Number}
		}).
		Does("Says whether a column of an index is asc, desc and so on.", "pg_index_column_has_property(0, 1, 'asc')", "NULL")
}

// attributeNumbers returns the array of the numbers of some columns.
func attributeNumbers(t *schema.Table, columns []schema.ColumnID) types.Value {
	numbers := make([]types.Value, len(columns))
	for i, id := range columns {
		numbers[i] = number(t.Position(id) + 1)
	}
	return compound.ArrayValue(types.SmallInt, numbers...)
}

func indexRows(c *Context, add adder) {
	const descending = 3 // with NULLS FIRST, which clients take for the default of DESC
	for r := range c.ofKind(indexKind) {
		x, count := r.index, len(r.index.Keys)
		options, collations := slices.Repeat([]types.Value{number(0)}, count), make([]types.Value, count)
		classes := compound.ArrayValue(types.OID, options...)
		for i, key := range x.Keys {
			collations[i] = number(c.collationOID(r.table.Column(key.Column).Type))
			if key.Descending {
				options[i] = number(descending)
			}
		}
		add(number(r.oid), number(r.on.oid), number(count), number(count), flag(x.Unique), flag(r.holdsOneNull()),
			flag(r.constraint != nil && r.constraint.Kind == schema.PrimaryKey), flag(x.Kind == schema.Clustered), flag(!x.Disabled),
			attributeNumbers(r.table, x.Columns()), compound.ArrayValue(types.OID, collations...), classes,
			compound.ArrayValue(types.SmallInt, options...))
	}
}

func constraintRows(c *Context, add adder) {
	for _, key := range c.model().constraints {
		action, match, referenced := text(" "), text(" "), null
		if key.references != nil {
			action, match, referenced = text("a"), text("s"), attributeNumbers(key.references.table, key.Referenced)
		}
		condition, isValid := null, true
		if key.check != nil {
			condition, isValid = text(key.check.Text), !key.check.Unvalidated
		}
		add(number(key.ID.OID()), text(key.Name), number(key.on.in.oid), text(strings.ToLower(string(key.Kind[:1]))), flag(isValid),
			number(key.on.oid), number(oidOf(key.index)), number(oidOf(key.references)), action, action, match, flag(key.check == nil),
			attributeNumbers(key.on.table, key.Columns), referenced, condition)
	}
}

func dependRows(c *Context, add adder) {
	onColumns := func(class, oid uint32, r *relation, columns []schema.ColumnID, kind byte) {
		for _, id := range columns {
			add(number(class), number(oid), number(pgClassOID), number(r.oid), number(r.table.Position(id)+1), char(kind))
		}
	}
	sequenceDependRows(c, add)
	for r := range c.each(func(r *relation) bool { return r.view != nil && r.view.Text != "" }) {
		for _, id := range ddl.ViewSources(c.Catalog, r.view) {
			if source := c.model().byOID[id.OID()]; source != nil && source.isUsers() {
				add(number(pgClassOID), number(r.oid), number(pgClassOID), number(source.oid), number(0), char('n'))
			}
		}
	}
	for r := range c.ofKind(indexKind) {
		if r.constraint == nil {
			onColumns(pgClassOID, r.oid, r.on, r.index.Columns(), 'a')
		} else {
			add(number(pgClassOID), number(r.oid), number(pgConstraintOID), number(r.constraint.ID.OID()), number(0), char('i'))
		}
	}
	for _, key := range c.model().constraints {
		onColumns(pgConstraintOID, key.ID.OID(), key.on, key.Columns, 'a')
		if key.references == nil {
			continue
		}
		onColumns(pgConstraintOID, key.ID.OID(), key.references, key.Referenced, 'n')
		if key.index != nil {
			add(number(pgConstraintOID), number(key.ID.OID()), number(pgClassOID), number(key.index.oid), number(0), char('n'))
		}
	}
}

func columnList(t *schema.Table, columns []schema.ColumnID) string {
	names := make([]string, len(columns))
	for i, id := range columns {
		names[i] = quote(t.Column(id).Name)
	}
	return strings.Join(names, ", ")
}

func (r *relation) indexDefinition(table string) string {
	verb, keys := "CREATE INDEX ", make([]string, len(r.index.Keys))
	if r.index.Unique {
		verb = "CREATE UNIQUE INDEX "
	}
	for i, key := range r.index.Keys {
		keys[i] = quote(r.table.Column(key.Column).Name)
		if key.Descending {
			keys[i] += " DESC"
		}
	}
	definition := verb + quote(r.name) + " ON " + table + " USING btree (" + strings.Join(keys, ", ") + ")"
	if r.index.Included != nil {
		definition += " INCLUDE (" + columnList(r.table, r.index.Included) + ")"
	}
	if r.holdsOneNull() {
		definition += " NULLS NOT DISTINCT"
	}
	return definition
}

// holdsOneNull reports whether an index refuses a second NULL, as T-SQL's unique ones do.
func (r *relation) holdsOneNull() bool {
	isNullable := func(key schema.IndexKey) bool { return !r.table.Column(key.Column).NotNull }
	return r.index.Unique && !r.index.NullsDistinct && slices.ContainsFunc(r.index.Keys, isNullable)
}

func (c *Context) constraintDefinition(key *constraint) string {
	switch {
	case key.check != nil && key.check.Unvalidated:
		return "CHECK (" + key.check.Text + ") NOT VALID"
	case key.check != nil:
		return "CHECK (" + key.check.Text + ")"
	}
	definition := string(key.Kind) + " (" + columnList(key.on.table, key.Columns) + ")"
	if key.references != nil {
		definition += " REFERENCES " + c.shortName(key.references) + "(" + columnList(key.references.table, key.Referenced) + ")"
	}
	if !key.Enforced {
		definition += " NOT ENFORCED"
	}
	return definition
}
