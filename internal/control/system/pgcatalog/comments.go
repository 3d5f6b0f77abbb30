package pgcatalog

import (
	"slices"

	"mppd/internal/control/catalog"
	"mppd/internal/data/collate"
	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

func init() {
	defineView(2609, "pg_catalog.pg_description", "objoid oid, classoid oid, objsubid int4, description text", descriptionRows)
	defineView(2396, "pg_catalog.pg_shdescription", "objoid oid, classoid oid = 1262, description text", func(c *Context, add adder) {
		for _, entry := range catalog.Databases(c.Catalog.Snapshot) {
			if comment := c.comment(entry.Database.ID, schema.Part{}); !comment.Null {
				add(number(entry.Database.ID.OID()), comment)
			}
		}
	})
	defineLookup("OBJ_DESCRIPTION", "regclass, [text]", types.Text, func(c *Context, args []types.Value) types.Value {
		return c.objectComment(oidIn(args[0]))
	}).Does("Gives the comment on a relation, a constraint or a schema.", "obj_description('pg_class')", "NULL")
	defineLookup("SHOBJ_DESCRIPTION", "oid, text", types.Text, func(c *Context, args []types.Value) types.Value {
		if database := c.databaseIn(number(oidIn(args[0]))); database != nil && args[1].Bytes == "pg_database" {
			return c.comment(database.ID, schema.Part{})
		}
		return null
	}).Does("Gives the comment on a database.", "shobj_description(0, 'pg_database')", "NULL")
	defineLookup("COL_DESCRIPTION", "regclass, integer", types.Text, func(c *Context, args []types.Value) types.Value {
		if r, n := c.relation(args[0]), args[1].Int(); r != nil && isUsersTableOrView(r) && n >= 1 && n <= int64(len(r.columns())) {
			return c.columnComment(r, r.columns()[n-1])
		}
		return null
	}).Does("Gives the comment on a column.", "col_description('pg_class', 1)", "NULL")
}

func (c *Context) comment(on schema.ID, part schema.Part) types.Value {
	for _, p := range c.Catalog.Properties(on) {
		if collate.SameName(p.Part.Column.Name, part.Column.Name) {
			p.Part.Column.Name = part.Column.Name
		}
		if p.Part == part && collate.SameName(p.Name, schema.Description) {
			return text(p.Value)
		}
	}
	return null
}

func (c *Context) columnComment(r *relation, column schema.Column) types.Value {
	key := schema.ColumnKey{ID: column.ID}
	if r.view != nil {
		key = schema.ColumnKey{Name: column.Name}
	}
	return c.comment(r.object().ID, schema.Part{Column: key})
}

func (c *Context) objectComment(oid uint32) types.Value {
	m := c.model()
	switch r, key := m.byOID[oid], m.keysByOID[oid]; {
	case key != nil:
		return c.comment(key.on.table.ID, schema.Part{Constraint: key.ID})
	case r != nil && r.sequence != nil:
		return c.comment(r.sequence.ID, schema.Part{})
	case r != nil:
		return c.comment(r.object().ID, schema.Part{Index: r.index.Number})
	}
	if i := slices.IndexFunc(m.namespaces, func(n namespace) bool { return n.oid == oid }); i >= 0 {
		return c.comment(c.Catalog.SchemaSecurable(m.namespaces[i].name).ID, schema.Part{})
	}
	return null
}

func descriptionRows(c *Context, add adder) {
	note := func(oid, class uint32, column int, comment types.Value) {
		if !comment.Null {
			add(number(oid), number(class), number(column), comment)
		}
	}
	for _, n := range c.model().namespaces {
		note(n.oid, pgNamespaceOID, 0, c.objectComment(n.oid))
	}
	for r := range c.each(func(r *relation) bool { return r.isUsers() && c.Catalog.Properties(r.object().ID) != nil }) {
		note(r.oid, pgClassOID, 0, c.objectComment(r.oid))
		if isUsersTableOrView(r) {
			for i, column := range r.columns() {
				note(r.oid, pgClassOID, i+1, c.columnComment(r, column))
			}
		}
	}
	for _, key := range c.model().constraints {
		note(key.ID.OID(), pgConstraintOID, 0, c.objectComment(key.ID.OID()))
	}
}
