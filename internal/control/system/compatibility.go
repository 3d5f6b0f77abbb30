package system

import (
	"maps"
	"slices"

	"mppd/internal/data/types"
	"mppd/internal/sql/schema"
)

// The compatibility views are those of SQL Server 2000, which old scripts still test for objects with.

func init() {
	defineWithTempDB("sys.sysobjects", `name sysname NOT NULL, id int NOT NULL, xtype char(2) NOT NULL, uid int,
		parent_obj int NOT NULL, crdate datetime NOT NULL, type char(2), refdate datetime NOT NULL, category int`,
		func(c *Context, add func(...types.Value)) error {
			for o := range c.objects() {
				kind := o.kind.padded()
				if o.kind == keyKinds[schema.PrimaryKey] || o.kind == keyKinds[schema.UniqueKey] {
					kind = "K "
				}
				add(text(o.Name), integer(o.ID), text(o.kind.padded()), c.schemaOf(o), integer(o.parent), integer(o.Created),
					text(kind), integer(o.Created), integer(0))
			}
			return nil
		})
	defineWithTempDB("sys.syscolumns", `name sysname, id int NOT NULL, xtype tinyint NOT NULL, xusertype smallint,
		length smallint NOT NULL, xprec tinyint NOT NULL, xscale tinyint NOT NULL, colid smallint, cdefault int NOT NULL,
		colorder smallint, iscomputed int, isnullable int, [collation] sysname`,
		func(c *Context, add func(...types.Value)) error {
			for o, column := range c.columns(userTable, userView) {
				t := describeType(column.Type)
				add(text(column.Name), integer(o.ID), integer(t.id), integer(t.id), integer(t.bytes), integer(t.precision),
					integer(t.scale), integer(column.ID), integer(column.DefaultID), integer(column.ID), integer(0),
					types.BoolValue(!column.NotNull), collationName(column.Type))
			}
			return nil
		})
	defineTable("sys.systypes", `name sysname NOT NULL, xtype tinyint NOT NULL, xusertype smallint, length smallint NOT NULL,
		xprec tinyint NOT NULL, xscale tinyint NOT NULL`, func(c *Context, add func(...types.Value)) error {
		for _, name := range slices.Sorted(maps.Keys(typeIDs)) {
			_, t := widestType(name, c)
			add(text(name), integer(t.id), integer(typeIDs[name]), integer(t.bytes), integer(t.precision), integer(t.scale))
		}
		return nil
	})
}
