package pgcatalog

import (
	"slices"

	"mppd/internal/sql/plan"
)

// fewRelations is the most for which making a view's rows anew beats keeping those of all.
const fewRelations = 64

// narrowedTo returns a context that lists only the relations that a view's filters may let through, or nil if those are many.
func (c *Context) narrowedTo(view plan.SystemView) *Context {
	isWanted := wantedRelations(view)
	if isWanted == nil {
		return nil
	}
	all := c.model()
	m := &model{key: all.key, namespaces: all.namespaces, roles: all.roles, byOID: all.byOID, keysByOID: all.keysByOID, byName: all.byName}
	for _, r := range all.relations {
		if isWanted(r) || r.on != nil && isWanted(r.on) {
			m.relations = append(m.relations, r)
		}
		if len(m.relations) > fewRelations {
			return nil
		}
	}
	for _, key := range all.constraints {
		if slices.Contains(m.relations, key.on) || slices.Contains(m.relations, key.references) {
			m.constraints = append(m.constraints, key)
		}
	}
	narrow := &Context{
		Catalog: c.Catalog, Settings: c.Settings, Cursors: c.Cursors, Activity: c.Activity, Login: c.Login, IsAdmin: c.IsAdmin,
		Store: c.Store, Counters: c.Counters,
	}
	narrow.once.Do(func() { narrow.known = m })
	return narrow
}

// wantedRelations returns nil unless a view is filtered by a column that names the relation of each row.
func wantedRelations(view plan.SystemView) func(*relation) bool {
	oid := view.Filter("attrelid", "adrelid", "conrelid", "indrelid", "relid")
	if view.Name == "pg_class" {
		oid = view.Filter("oid")
	}
	switch name := view.Filter("table_name", "tablename", "viewname", "relname"); {
	case oid != nil && name != nil:
		return func(r *relation) bool { return oid(number(r.oid)) && name(text(r.name)) }
	case oid != nil:
		return func(r *relation) bool { return oid(number(r.oid)) }
	case name != nil:
		return func(r *relation) bool { return name(text(r.name)) }
	}
	return nil
}
